table_name: rival_promotions
description: One row per spell in which a rival promoted an offer at one price.
schema: main
sql: |
  SELECT site, name, category, started_at, ongoing, price, currency, claimed_discount, real_discount
  FROM promotions
  WHERE own IS NOT TRUE
main_dttm_col: started_at
columns:
  - {column_name: site, verbose_name: Shop, type: VARCHAR}
  - {column_name: name, verbose_name: Offer, type: VARCHAR}
  - {column_name: category, verbose_name: Category, type: VARCHAR}
  - column_name: started_at
    verbose_name: Since
    type: TIMESTAMP
    is_dttm: true
  - {column_name: ongoing, verbose_name: Ongoing, type: BOOLEAN}
  - {column_name: price, verbose_name: Price, type: 'DECIMAL(18,4)'}
  - {column_name: currency, verbose_name: Currency, type: VARCHAR}
  - {column_name: claimed_discount, verbose_name: Claimed, type: DOUBLE}
  - {column_name: real_discount, verbose_name: Real, type: DOUBLE}
metrics:
  - {metric_name: promotions, verbose_name: Promotions, expression: count(*)}
  - metric_name: running
    verbose_name: Running
    expression: count(CASE WHEN ongoing THEN 1 END)
uuid: af0836fa-7020-5ea5-93a5-6afdfdfe6108
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
