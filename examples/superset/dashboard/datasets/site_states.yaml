table_name: site_states
description: One row per site. The state is that of the last build, but the age keeps counting.
schema: main
sql: |
  SELECT
    site, state, reason, offers, fresh_offers, doubtful_pages,
    (extract(EPOCH FROM now()) - extract(EPOCH FROM last_good_at)) / 3600 AS hours_old
  FROM site_health
columns:
  - {column_name: site, verbose_name: Shop, type: VARCHAR}
  - {column_name: state, verbose_name: State at last build, type: VARCHAR}
  - {column_name: reason, verbose_name: Reason, type: VARCHAR}
  - {column_name: offers, verbose_name: Offers, type: BIGINT}
  - {column_name: fresh_offers, verbose_name: Fresh, type: BIGINT}
  - {column_name: doubtful_pages, verbose_name: Doubtful, type: BIGINT}
  - {column_name: hours_old, verbose_name: Hours old, type: DOUBLE}
metrics:
  - metric_name: in_trouble
    verbose_name: Sites to look at
    expression: count(CASE WHEN state NOT IN ('ok', 'removed') THEN 1 END)
uuid: 256326d5-8599-543e-9cda-9bd3d2e1321f
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
