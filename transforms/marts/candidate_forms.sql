CREATE TABLE candidate_forms AS
WITH forms AS (
    SELECT c.topic, host, unnest(found.search_forms, recursive := true)
    FROM candidates c
    JOIN raw_discovery_candidates found USING (run_id, host)
)

SELECT topic, host, action, method, field, page_url
FROM forms
ORDER BY topic, host, action, method;

COMMENT ON TABLE candidate_forms IS 'One row per search form of a candidate.';
COMMENT ON COLUMN candidate_forms.topic IS 'The candidate''s topic.';
COMMENT ON COLUMN candidate_forms.host IS 'The candidate.';
COMMENT ON COLUMN candidate_forms.action IS 'The URL that the form is sent to.';
COMMENT ON COLUMN candidate_forms.method IS 'GET or POST.';
COMMENT ON COLUMN candidate_forms.field IS 'The name of the query''s input, or NULL if it has no named text input.';
COMMENT ON COLUMN candidate_forms.page_url IS 'The first page that showed it.';
