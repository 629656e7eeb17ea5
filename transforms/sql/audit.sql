-- What must hold of a warehouse before it is published: one row per broken rule. The rows of
-- products that the build has not touched were audited before.
WITH new_offers AS MATERIALIZED (
    SELECT offer_id, status, price, base_price, currency, fresh, flag FROM offers SEMI JOIN touched USING (product_id)
),

new_history AS MATERIALIZED (
    SELECT offer_id, valid_from, valid_to, price, currency FROM price_history SEMI JOIN new_offers USING (offer_id)
),

rules (rule, faults) AS (
    VALUES
    ('every offer appears once', (
        SELECT abs(count(*) - (SELECT count(*) FROM offer_states)) + count(*) - count(DISTINCT offer_id)
        FROM offers
    )),
    ('every product appears once', (SELECT count(*) - count(DISTINCT product_id) FROM products)),
    ('every offer has its product', (SELECT count(*) FROM offers ANTI JOIN products USING (product_id))),
    ('every price is positive and has a currency', (
        SELECT count(*) FROM new_history WHERE price <= 0 OR (price IS NOT NULL AND currency IS NULL)
    )),
    ('spells of one offer do not overlap', (
        SELECT count(*)
        FROM (
            FROM new_history
            QUALIFY valid_to <= valid_from OR coalesce(valid_to, 'infinity')
                > lead(valid_from) OVER (PARTITION BY offer_id ORDER BY valid_from)
        )
    )),
    ('the open spell of an offer has its price', (
        SELECT count(*)
        FROM new_offers o
        LEFT JOIN new_history h ON h.offer_id = o.offer_id AND h.valid_to IS NULL
        WHERE h.price IS DISTINCT FROM if(o.status = 'listed', o.price, NULL)
    )),
    ('a best price is fresh, unflagged and in the product''s currency', (
        SELECT count(*)
        FROM products p
        JOIN new_offers o ON o.offer_id = p.best_offer_id
        WHERE NOT fresh OR flag IS NOT NULL
            OR best_price IS DISTINCT FROM if(p.currency = o.currency, price, base_price)
    )),
    ('every product has one trend', (
        SELECT abs(count(*) - (SELECT count(*) FROM products)) FROM product_trends
    )),
    ('every index is a number', (
        SELECT count(*) FROM price_index WHERE NOT (isfinite(value + geks) AND least(value, geks) >= 0)
    ))
)

SELECT rule, faults FROM rules WHERE faults > 0;
