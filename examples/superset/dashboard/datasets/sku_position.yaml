table_name: sku_position
description: One row per SKU of yours. The category is the product's, as in the other datasets.
schema: main
sql: |
  SELECT
    s.sku, s.name, p.category, s.landed_price, s.currency, s.min_price, s.median_price,
    s.cheapest_site, s.cheapest_url, s.rank, s.rank || ' of ' || (s.rival_count + 1) AS place,
    s.market_index, s.index_change
  FROM price_position AS s
  LEFT JOIN products AS p ON p.product_id = s.product_id
columns:
  - {column_name: sku, verbose_name: SKU, type: VARCHAR}
  - {column_name: name, verbose_name: Product, type: VARCHAR}
  - {column_name: category, verbose_name: Category, type: VARCHAR}
  - {column_name: landed_price, verbose_name: Yours, type: 'DECIMAL(18,4)'}
  - {column_name: currency, verbose_name: Currency, type: VARCHAR}
  - {column_name: min_price, verbose_name: Lowest, type: 'DECIMAL(18,4)'}
  - {column_name: median_price, verbose_name: Median, type: 'DECIMAL(18,4)'}
  - {column_name: cheapest_site, verbose_name: Lowest at, type: VARCHAR}
  - {column_name: cheapest_url, verbose_name: Page, type: VARCHAR}
  - {column_name: rank, verbose_name: Rank number, type: BIGINT}
  - {column_name: place, verbose_name: Rank, type: VARCHAR}
  - {column_name: market_index, verbose_name: Index, type: DOUBLE}
  - {column_name: index_change, verbose_name: In a week, type: DOUBLE}
metrics:
  - metric_name: mean_index
    verbose_name: Your index
    expression: exp(avg(ln(nullif(market_index, 0))))
  - metric_name: compared
    verbose_name: SKUs compared
    expression: count(rank)
  - metric_name: cheapest
    verbose_name: Cheapest
    expression: count(CASE WHEN rank = 1 THEN 1 END)
uuid: 40f88872-6dbb-5c26-983c-8682a57fd4ac
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
