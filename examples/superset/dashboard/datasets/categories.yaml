table_name: categories
description: The choices of the filter Category.
schema: main
sql: |
  SELECT DISTINCT category FROM products WHERE category IS NOT NULL
columns: [{column_name: category, verbose_name: Category, type: VARCHAR}]
metrics: []
uuid: 49160c21-b17b-584d-8510-2c76f7b3d1ee
database_uuid: 01814a6b-3aa0-5756-aa58-d2a614b17cbe
version: 1.0.0
