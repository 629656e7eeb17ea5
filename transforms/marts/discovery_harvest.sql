CREATE TABLE discovery_harvest AS
SELECT run_id, requests, pages, relevant_pages, relevant_pages / pages AS harvest_rate, relevant_forms
FROM (SELECT run_id, unnest(progress, recursive := true) FROM raw_discovery_runs)
ORDER BY run_id, requests;

COMMENT ON TABLE discovery_harvest IS 'One row per checkpoint of a discovery run, with its running totals. A run has at most about a hundred.';
COMMENT ON COLUMN discovery_harvest.run_id IS 'The run, in discovery_runs.';
COMMENT ON COLUMN discovery_harvest.requests IS 'Requests sent so far.';
COMMENT ON COLUMN discovery_harvest.pages IS 'Pages read so far.';
COMMENT ON COLUMN discovery_harvest.relevant_pages IS 'Pages on the topic so far.';
COMMENT ON COLUMN discovery_harvest.harvest_rate IS 'The share of pages that were relevant.';
COMMENT ON COLUMN discovery_harvest.relevant_forms IS 'Search forms found so far on relevant sites.';
