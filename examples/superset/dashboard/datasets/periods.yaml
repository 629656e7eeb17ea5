table_name: periods
description: The choices of the filter for movers.
schema: main
sql: |
  SELECT * FROM (VALUES (1), (7), (30), (90)) AS periods (period)
columns: [{column_name: period, verbose_name: Days, type: BIGINT}]
metrics: []
uuid: 05511167-6042-5a2b-b05c-73191cd70a3e
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
