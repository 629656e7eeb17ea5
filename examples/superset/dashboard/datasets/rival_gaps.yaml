table_name: rival_gaps
description: One row per SKU of yours and rival that sells it.
schema: main
sql: |
  SELECT rival AS site, category, own_landed_price, rival_landed_price FROM rival_prices
columns:
  - {column_name: site, verbose_name: Shop, type: VARCHAR}
  - {column_name: category, verbose_name: Category, type: VARCHAR}
  - {column_name: own_landed_price, verbose_name: Yours, type: 'DECIMAL(18,4)'}
  - column_name: rival_landed_price
    verbose_name: Theirs
    type: DECIMAL(18,4)
metrics:
  - metric_name: own_cheaper
    verbose_name: You are cheaper
    expression: count(CASE WHEN own_landed_price < rival_landed_price THEN 1 END)
  - metric_name: same_price
    verbose_name: Tied
    expression: count(CASE WHEN own_landed_price = rival_landed_price THEN 1 END)
  - metric_name: rival_cheaper
    verbose_name: They are cheaper
    expression: count(CASE WHEN own_landed_price > rival_landed_price THEN 1 END)
uuid: fb676afd-dacc-5aee-b9ce-14ea8f9c48e7
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
