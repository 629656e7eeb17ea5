CREATE TABLE discovery_harvest AS
WITH points AS (
    SELECT run_id, unnest(progress, recursive := true) FROM raw_discovery_runs
)

SELECT run_id, requests, pages, relevant_pages, relevant_pages / pages AS harvest_rate, relevant_forms
FROM points
ORDER BY run_id, requests;

COMMENT ON TABLE discovery_harvest IS 'One row per run of discovery and point in it, about a hundred at most: its running totals.';
COMMENT ON COLUMN discovery_harvest.run_id IS 'The run, in discovery_runs.';
COMMENT ON COLUMN discovery_harvest.requests IS 'Requests sent so far.';
COMMENT ON COLUMN discovery_harvest.pages IS 'Pages read so far.';
COMMENT ON COLUMN discovery_harvest.relevant_pages IS 'Those of them on the topic.';
COMMENT ON COLUMN discovery_harvest.harvest_rate IS 'relevant_pages over pages.';
COMMENT ON COLUMN discovery_harvest.relevant_forms IS 'Search forms found so far on relevant sites.';
