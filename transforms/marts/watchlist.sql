CREATE TABLE watchlist AS
WITH targets AS (
    SELECT target, product_id FROM work.watched
    UNION
    SELECT target, product_id FROM watches JOIN offers ON kind = 'barcode' AND gtin = target
    UNION
    SELECT target, product_id FROM watches JOIN products ON kind = 'barcode' AND gtin = target
    UNION
    SELECT target, coalesce(a.id, try_cast(target AS BIGINT))
    FROM watches
    LEFT JOIN product_aliases a ON a.old_id::VARCHAR = target
    WHERE kind = 'id'
)

SELECT
    target, w.kind, p.product_id, p.name, w.below, w.currency, w.drop_percent,
    make_timestamp(epoch_us(w.since)) AS since
FROM watches w
LEFT JOIN targets t USING (target)
LEFT JOIN products p USING (product_id)
ORDER BY target, p.product_id;

COMMENT ON TABLE watchlist IS 'One row per watch and product that it names. A watch that names none yet has a NULL product_id.';
COMMENT ON COLUMN watchlist.target IS 'What the user asked to watch: a product id, a barcode or some words.';
COMMENT ON COLUMN watchlist.kind IS 'Whether the target is an id, a barcode or words.';
COMMENT ON COLUMN watchlist.product_id IS 'A product that the target names.';
COMMENT ON COLUMN watchlist.name IS 'The name of that product.';
COMMENT ON COLUMN watchlist.below IS 'A best price below this raises an alert. It is NULL without a target price.';
COMMENT ON COLUMN watchlist.currency IS 'The currency of below, or NULL for that of the best price.';
COMMENT ON COLUMN watchlist.drop_percent IS 'A price that falls by at least this percentage raises an alert.';
COMMENT ON COLUMN watchlist.since IS 'When the watch was added, UTC. Earlier drops and restocks raise no alert.';
