-- One row per product page that counting through numbered URLs found, and no link or sitemap since.
CREATE TABLE guessed_pages AS
SELECT site, url
FROM (
    SELECT site, url, fetched_at, referrer IS NULL AS is_guessed
    FROM fetches
    WHERE outcome = 'product' AND (referrer IS NOT NULL OR detail = getvariable('guessed'))
    UNION ALL
    SELECT site, url, '-infinity'::TIMESTAMP, true FROM old_guessed_pages
)
GROUP BY site, url
HAVING arg_max(is_guessed, (fetched_at, NOT is_guessed));
