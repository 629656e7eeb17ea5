-- One row: how many known offers changed currency, and the batch's main currency if it is new.
WITH changes AS (
    SELECT
        count(*) AS common,
        count(*) FILTER (currency <> old_currency) AS changed,
        changed / nullif(common, 0) AS changed_currency_share,
        mode(old_currency) FILTER (currency <> old_currency) AS was,
        mode(currency) FILTER (currency <> old_currency) AS now
    FROM pairs
),

currencies AS (
    SELECT mode(currency) FILTER (is_new) AS main, list(DISTINCT currency) FILTER (NOT is_new) AS earlier
    FROM sightings
    WHERE price IS NOT NULL
)

SELECT
    changes.*,
    if(NOT list_contains(earlier, main), main, NULL) AS new_currency,
    array_to_string(list_sort(earlier), ', ') AS known
FROM changes, currencies
