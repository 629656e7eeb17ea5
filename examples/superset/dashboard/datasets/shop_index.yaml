table_name: shop_index
description: One row per shop, category and day. A row with no category is the whole shop.
schema: main
sql: |
  SELECT site, category, day, geks FROM price_index
main_dttm_col: day
columns:
  - {column_name: site, verbose_name: Shop, type: VARCHAR}
  - {column_name: category, verbose_name: Category, type: VARCHAR}
  - {column_name: day, verbose_name: Day, type: DATE, is_dttm: true}
  - {column_name: geks, verbose_name: GEKS index, type: DOUBLE}
metrics:
  - metric_name: price_index
    verbose_name: Price index
    expression: |
      coalesce(
        max(CASE WHEN category IS NULL THEN geks END),
        CASE WHEN count(*) = 1 THEN max(geks) END
      )
uuid: 2e6cb408-fc8c-5522-a7b1-89dcb0ea0d26
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
