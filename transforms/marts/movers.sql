CREATE TABLE movers AS
WITH changes AS (
    SELECT
        product_id, as_of, price, currency,
        unnest([1, 7, 30, 90]) AS days,
        unnest([change_1d, change_7d, change_30d, change_90d]) AS change
    FROM product_trends
    WHERE NOT stale
)

SELECT
    days,
    row_number() OVER (PARTITION BY days ORDER BY abs(change) DESC, product_id) AS rank,
    product_id, p.name, p.category, change, c.price, c.currency, as_of
FROM changes c
JOIN products p USING (product_id)
WHERE change <> 0
ORDER BY days, rank;

COMMENT ON TABLE movers IS 'One row per period and product whose best price moved in it, the biggest move first. Stale products are left out.';
COMMENT ON COLUMN movers.days IS 'The period: 1, 7, 30 or 90 days.';
COMMENT ON COLUMN movers.rank IS 'Its place in the period by the size of change, up or down, from 1.';
COMMENT ON COLUMN movers.product_id IS 'The product.';
COMMENT ON COLUMN movers.name IS 'The product''s name.';
COMMENT ON COLUMN movers.category IS 'The product''s category.';
COMMENT ON COLUMN movers.change IS 'The change, as in product_trends.';
COMMENT ON COLUMN movers.price IS 'The best price at the end of as_of.';
COMMENT ON COLUMN movers.currency IS 'The currency.';
COMMENT ON COLUMN movers.as_of IS 'The UTC day on which the period ends.';
