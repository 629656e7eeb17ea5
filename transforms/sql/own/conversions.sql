-- depends_on: sql/own/costs, sql/prices/site_terms

-- To say nothing is mostly to include tax, so that is no match for a net price, and gives no margin. Only
-- where no site includes tax or has a rate, as in the United States, is a silent catalogue taken to be net.
SET VARIABLE has_tax = (
    SELECT count(*) > 0
    FROM (FROM tax_bases SEMI JOIN offer_states USING (site)) o
    LEFT JOIN site_terms USING (site)
    WHERE o.tax_included OR tax_rate IS NOT NULL
);

-- One row per site, pair of currencies and UTC day: what turns a price into the own catalogue's
-- currency and tax basis, or the reason why nothing does. The own site has rows too.
CREATE TABLE work.conversions AS
WITH sites AS (
    SELECT site, tax_included, tax_rate, coalesce(is_readable, true) AS is_readable
    FROM (FROM tax_bases SEMI JOIN offer_states USING (site) WHERE getvariable('own_site') IS NOT NULL)
    LEFT JOIN (SELECT * EXCLUDE (tax_included) FROM site_terms) USING (site)
),

taxed AS (
    SELECT
        r.site,
        (r.tax_included IS false) <> (own.tax_included IS false)
            AND (own.tax_included IS NOT NULL OR getvariable('has_tax')) AS differs,
        1 + if(r.tax_included, coalesce(r.tax_rate, own.tax_rate), coalesce(own.tax_rate, r.tax_rate))::DOUBLE / 100
            AS gross,
        CASE
            WHEN NOT (r.is_readable AND own.is_readable) THEN 'bad site file'
            WHEN differs AND (r.tax_included IS NULL OR own.tax_included IS NULL) THEN 'no tax basis'
            WHEN differs AND gross IS NULL THEN 'no tax rate'
        END AS reason,
        CASE WHEN NOT differs THEN 1 WHEN r.tax_included THEN 1 / gross ELSE gross END AS tax
    FROM sites r
    JOIN sites own ON own.site = getvariable('own_site')
),

quoted AS (
    SELECT site, currency, min(valid_from)::DATE AS first_day
    FROM spans
    WHERE currency IS NOT NULL AND getvariable('own_site') IS NOT NULL
    GROUP BY site, currency
),

days AS (
    SELECT site, currency, own_currency, first_day + n::INTEGER AS day
    FROM
        quoted,
        (
            SELECT currency FROM own_currencies
            UNION SELECT currency FROM quoted WHERE site = getvariable('own_site')
        ) AS own (own_currency),
        unnest(range(getvariable('as_of')::DATE - first_day + 1)) AS numbers (n)
),

exchanged AS (
    SELECT
        d.*,
        if(
            d.currency = own_currency,
            1,
            if(d.currency = getvariable('base_currency'), 1, theirs.rate)
                / if(own_currency = getvariable('base_currency'), 1, ours.rate)
        ) AS exchange
    FROM days d
    LEFT JOIN day_rates theirs ON theirs.currency = d.currency AND theirs.day = d.day
    LEFT JOIN day_rates ours ON ours.currency = own_currency AND ours.day = d.day
)

SELECT
    site, currency, own_currency, day,
    if(t.reason IS NULL, tax * exchange, NULL) AS factor,
    coalesce(t.reason, if(exchange IS NULL, 'no exchange rate', NULL)) AS reason,
    flat, free_over
FROM exchanged
JOIN taxed t USING (site)
LEFT JOIN shipping_rules USING (site, currency)
ORDER BY ALL;
