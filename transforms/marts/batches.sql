CREATE TABLE batches AS
SELECT
    batch_id, site, kind, scope, status, reason, complete, observed_from, observed_to,
    counts['observations'] AS observations,
    quarantined,
    coalesce(counts['product'], 0) AS product_pages,
    coalesce(counts['listing'], 0) AS listing_pages,
    coalesce(counts['gone'], 0) AS gone_pages,
    coalesce(counts['blocked'], 0) AS blocked_pages,
    coalesce(counts['failed'], 0) AS failed_pages,
    product_pages + listing_pages + gone_pages + blocked_pages + failed_pages
        + coalesce(counts['sitemap'], 0) + coalesce(counts['redirect'], 0)
        + coalesce(counts['other'], 0) AS requests,
    nullif(array_to_string(notes, '; '), '') AS notes
FROM manifests
ORDER BY batch_id;

COMMENT ON TABLE batches IS 'One row per crawl or import of one site.';
COMMENT ON COLUMN batches.batch_id IS 'The batch. Ids sort by start time.';
COMMENT ON COLUMN batches.site IS 'The shop.';
COMMENT ON COLUMN batches.kind IS 'Whether it is a crawl, an import or the removal of its site.';
COMMENT ON COLUMN batches.scope IS 'What the batch set out to see.';
COMMENT ON COLUMN batches.status IS 'It is published, held, failed, superseded, retracted or misdated (by a clock that was ahead). Only published batches feed other tables.';
COMMENT ON COLUMN batches.reason IS 'Why it has that status, or why it was held before a user accepted it.';
COMMENT ON COLUMN batches.complete IS 'Whether it saw all of its scope, and so delists what it lacks.';
COMMENT ON COLUMN batches.observed_from IS 'Its earliest observation or request, UTC.';
COMMENT ON COLUMN batches.observed_to IS 'Its latest observation or request, UTC.';
COMMENT ON COLUMN batches.observations IS 'All its rows, including quarantined ones.';
COMMENT ON COLUMN batches.quarantined IS 'Rows that validation rejected.';
COMMENT ON COLUMN batches.product_pages IS 'Replies that were product pages.';
COMMENT ON COLUMN batches.listing_pages IS 'Replies that were listings.';
COMMENT ON COLUMN batches.gone_pages IS 'Replies that were a 404, a 410 or a soft 404.';
COMMENT ON COLUMN batches.blocked_pages IS 'Replies that were bot walls or refusals.';
COMMENT ON COLUMN batches.failed_pages IS 'Requests that ended in an error.';
COMMENT ON COLUMN batches.requests IS 'Requests in the batch''s fetch log.';
COMMENT ON COLUMN batches.notes IS 'Remarks, such as why a crawl was not complete.';
