table_name: product_moves
description: One row per period and product whose best price moved.
schema: main
sql: |
  SELECT days AS period, rank, name, category, change, price, currency FROM movers
columns:
  - {column_name: period, verbose_name: Days, type: BIGINT}
  - {column_name: rank, verbose_name: Rank, type: BIGINT}
  - {column_name: name, verbose_name: Product, type: VARCHAR}
  - {column_name: category, verbose_name: Category, type: VARCHAR}
  - {column_name: change, verbose_name: Change, type: DOUBLE}
  - {column_name: price, verbose_name: Price, type: 'DECIMAL(18,4)'}
  - {column_name: currency, verbose_name: Currency, type: VARCHAR}
metrics: []
uuid: f02d3b2d-06a2-52a1-a357-b493c2273bef
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
