-- replaces: site IN (FROM index_sites)
-- depends_on: index_levels
CREATE TABLE price_index AS
SELECT
    site, category, day,
    round(100 * exp(chained), 8) AS value,
    round(100 * exp(geks), 8) AS geks,
    offers
FROM index_levels
ORDER BY site, category NULLS FIRST, day;

COMMENT ON TABLE price_index IS 'One row per site, category and UTC day with prices. Each offer counts equally, in its own currency, unless it is sold out or its price is flagged.';
COMMENT ON COLUMN price_index.site IS 'The shop.';
COMMENT ON COLUMN price_index.category IS 'The category, as in products, or NULL for the whole site.';
COMMENT ON COLUMN price_index.day IS 'The UTC day. Prices are those at its end.';
COMMENT ON COLUMN price_index.value IS 'The chained Jevons index, starting at 100. It drifts when offers come and go.';
COMMENT ON COLUMN price_index.geks IS 'The GEKS-Jevons index, starting at 100. It resists that drift, but new days may revise its last 60 rows.';
COMMENT ON COLUMN price_index.offers IS 'How many offers were priced on this day and, except on the first, in the previous row. With 0, value is only carried over.';
