-- One row: the products that the batch prices or doubts, and how many it would doubt if nothing had
-- changed. A page counts once, whatever its variants and cards. One that was read before is expected
-- to be as it last was, and a new one to be like the others. `expected` is NULL with no page to go by.
WITH redirects AS (
    SELECT page_key(url) AS page, any_value(page_key(detail)) AS target
    FROM fetches
    WHERE outcome = 'redirect'
    GROUP BY ALL
),

located AS (
    SELECT
        *,
        fault IS NOT DISTINCT FROM getvariable('doubtful_price') AS is_doubtful,
        -- A bulk interface gives many products in one reply.
        kind = 'page' AND source NOT IN (SELECT url FROM fetches WHERE outcome = 'listing') AS is_page
    FROM observations
    WHERE batch_id IN (SELECT unnest($batch_ids)) AND (price IS NOT NULL OR is_doubtful)
),

readings AS (
    SELECT
        batch_id = $batch_id AS is_new, observed_at, source, is_page, is_doubtful,
        coalesce(if(is_page, NULL, r.target), own_page, name) AS page
    FROM (
        SELECT o.*, coalesce(k.page, if(is_page, source, o.url)) AS own_page
        FROM located o
        LEFT JOIN page_keys k ON k.url = if(is_page, source, o.url)
    )
    LEFT JOIN redirects r ON r.page = own_page
),

known AS (
    SELECT page, arg_max(is_doubtful::INTEGER, (observed_at, is_doubtful)) AS was_doubtful
    FROM readings
    WHERE is_page AND NOT is_new
    GROUP BY page
),

products AS (
    SELECT page, bool_or(is_page) AS is_opened, min(source) FILTER (is_doubtful) AS doubtful_url
    FROM readings
    WHERE is_new
    GROUP BY page
)

SELECT
    count(*),
    count(doubtful_url),
    sum(coalesce(was_doubtful, (SELECT avg(was_doubtful) FROM known))) FILTER (is_opened) AS expected,
    arg_min(doubtful_url, (was_doubtful IS NOT DISTINCT FROM 1, doubtful_url))
FROM products
LEFT JOIN known USING (page)
