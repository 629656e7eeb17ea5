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

COMMENT ON TABLE candidates IS 'One row per topic and site that discovery has read, from the latest run that read it.';
COMMENT ON COLUMN candidates.topic IS 'What was looked for.';
COMMENT ON COLUMN candidates.rank IS 'Its place within the topic, by score.';
COMMENT ON COLUMN candidates.host IS 'Its host and port, without www. `pricelake track` takes this.';
COMMENT ON COLUMN candidates.url IS 'Its home page, or the seed.';
COMMENT ON COLUMN candidates.title IS 'The title of the first page read.';
COMMENT ON COLUMN candidates.score IS 'The content score, reduced by up to half if the site lacks a search form, links, usage and change.';
COMMENT ON COLUMN candidates.relevant IS 'Whether it was judged to be on the topic.';
COMMENT ON COLUMN candidates.content IS 'How near its best three pages are to the topic, from 0 to 1.';
COMMENT ON COLUMN candidates.links IS 'How much other sites on the topic link to it, from 0 to 1.';
COMMENT ON COLUMN candidates.usage IS 'How near its best page is to the watchlist and logged searches, from 0 to 1.';
COMMENT ON COLUMN candidates.change_rate IS 'The share of re-read pages whose text had changed, or NULL if none was re-read.';
COMMENT ON COLUMN candidates.pages IS 'How many of its pages the run read.';
COMMENT ON COLUMN candidates.search_forms IS 'How many rows it has in candidate_forms.';
COMMENT ON COLUMN candidates.run_id IS 'The run, in discovery_runs.';
