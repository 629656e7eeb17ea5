-- A site's indices hold while this digest of its runs does.
CREATE TEMP TABLE index_digests AS
SELECT site, hash(sum(hash(hash(r)))) AS digest FROM work.index_runs r GROUP BY site;

CREATE TEMP TABLE index_sites AS
SELECT site
FROM index_digests now
FULL JOIN base_index_digests before USING (site)
WHERE now.digest IS DISTINCT FROM before.digest;

-- What price_index.py reads. An item is an offer in one currency, and its prices stay in that
-- currency, so exchange rates move nothing.
CREATE TEMP TABLE site_runs AS
SELECT
    site, category,
    hash(offer_id, currency) AS item,
    ln(price::DOUBLE) AS log_price,
    first_day,
    least(seen_day, last_close) AS seen_day,
    last_close
FROM work.index_runs
WHERE first_day <= last_close AND site IN (FROM index_sites)
ORDER BY site, category, offer_id, currency, first_day;

CREATE TEMP TABLE index_levels (site VARCHAR, category VARCHAR, day DATE, chained DOUBLE, geks DOUBLE, offers BIGINT);
