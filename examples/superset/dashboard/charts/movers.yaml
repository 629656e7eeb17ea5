slice_name: Biggest movers
description: Products by the change in their best price, up or down, over the chosen days.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [name, period, change, price, currency]
  order_by_cols: ['["rank", true]']
  row_limit: 10000
  allow_render_html: false
  show_cell_bars: false
  column_config:
    change: {d3NumberFormat: +.1%}
    price: {d3NumberFormat: ',.2f', d3SmallNumberFormat: .4f}
  conditional_formatting:
    - {column: change, operator: <, targetValue: 0, colorScheme: '#F5A3A3'}
    - {column: change, operator: '>', targetValue: 0, colorScheme: '#9BD9B4'}
uuid: 65b323da-df0c-5e7b-9459-bf244fcf6593
dataset_uuid: f02d3b2d-06a2-52a1-a357-b493c2273bef
version: 1.0.0
