slice_name: Promotions running now
description: The claimed discount is from the list price, and the real one from the lowest price of the 30 days before.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [site, name, price, currency, claimed_discount, real_discount, started_at]
  order_by_cols: ['["started_at", false]', '["site", true]', '["name", true]']
  row_limit: 10000
  allow_render_html: false
  show_cell_bars: false
  column_config:
    price: {d3NumberFormat: ',.2f', d3SmallNumberFormat: .4f}
    claimed_discount: {d3NumberFormat: .0%}
    real_discount: {d3NumberFormat: .0%}
    started_at: {d3TimeFormat: '%Y-%m-%d', columnWidth: 85}
  adhoc_filters: [{clause: WHERE, expressionType: SQL, sqlExpression: ongoing}]
  conditional_formatting:
    - column: real_discount
      operator: '>'
      targetValue: 0
      colorScheme: '#F5A3A3'
uuid: 6b2070b0-0349-5c6a-ae78-2270f5e75a6f
dataset_uuid: af0836fa-7020-5ea5-93a5-6afdfdfe6108
version: 1.0.0
