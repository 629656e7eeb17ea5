CREATE TABLE candidates AS
WITH latest AS (
    SELECT r.topic, c.*
    FROM raw_discovery_candidates c
    JOIN discovery_runs r USING (run_id)
    QUALIFY run_id = max(run_id) OVER (PARTITION BY r.topic, c.host)
)

SELECT
    topic, row_number() OVER (PARTITION BY topic ORDER BY score DESC, host) AS rank,
    host, url, title, score, relevant, content, links, usage, change_rate, pages,
    len(search_forms) AS search_forms, run_id
FROM latest
ORDER BY topic, rank;

COMMENT ON TABLE candidates IS 'One row per topic and site that discovery has read, as the latest run to read it found it.';
COMMENT ON COLUMN candidates.topic IS 'What was looked for.';
COMMENT ON COLUMN candidates.rank IS 'Its place within the topic, by score.';
COMMENT ON COLUMN candidates.host IS 'Its host and port, without www. `pricelake track` takes this.';
COMMENT ON COLUMN candidates.url IS 'Its home page, or the seed.';
COMMENT ON COLUMN candidates.title IS 'The title of the first page read.';
COMMENT ON COLUMN candidates.score IS '0 to 1: content, less up to half for lacking a search form, links, usage and change.';
COMMENT ON COLUMN candidates.relevant IS 'Whether it was judged to be on the topic.';
COMMENT ON COLUMN candidates.content IS '0 to 1: how near its best three pages are to the topic.';
COMMENT ON COLUMN candidates.links IS '0 to 1: links to it from other sites on the topic.';
COMMENT ON COLUMN candidates.usage IS '0 to 1: how near its best page is to the watchlist and to logged searches.';
COMMENT ON COLUMN candidates.change_rate IS 'The share of re-readings of its pages that showed other text. NULL: none was read twice.';
COMMENT ON COLUMN candidates.pages IS 'How many of its pages the run read.';
COMMENT ON COLUMN candidates.search_forms IS 'How many rows it has in candidate_forms.';
COMMENT ON COLUMN candidates.run_id IS 'The run, in discovery_runs.';
