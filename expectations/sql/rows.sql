-- What the row suite looks at, for each observation of `chunk`.
SELECT
    "row", source, currency, availability, condition, price_condition, url, gtin,
    if(regexp_full_match(gtin, '[0-9]{14}'), gtin, '0')::BIGINT AS gtin_number,
    nullif(fault, $negative) AS fault,
    if(kind = 'page', raw, NULL) AS raw,
    nullif(trim(name), '') AS name,
    price::DOUBLE AS price,
    price_max::DOUBLE AS price_max,
    least(if(chunk.fault = $negative, (chunk.raw ->> 'price')::DOUBLE, price), price_max, list_price, conditional_price, shipping)::DOUBLE AS lowest_amount,
    greatest(price, price_max, list_price, conditional_price, shipping)::DOUBLE AS highest_amount,
    -- A house in rupiah or dong runs to eleven digits. In these currencies that is a barcode.
    CASE
        WHEN currency IN ('USD', 'EUR', 'GBP', 'CHF', 'CAD', 'AUD', 'NZD', 'SGD') THEN 1e8
        ELSE 1e12
    END AS ceiling,
    CASE WHEN currency IS NULL THEN coalesce(price, price_max, conditional_price)::DOUBLE END
        AS price_without_currency,
    epoch(observed_at) AS epoch,
    observed_at::TIMESTAMP AS observed_at,
    conflicts.prices::DOUBLE AS prices_at_once
FROM chunk
LEFT JOIN conflicts USING ("row")
ORDER BY "row"
