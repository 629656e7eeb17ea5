slice_name: Your position, dearest first
description: Landed prices, in your currency and on your tax basis. An index of 110 is 10% over the rivals' median.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns:
    - sku
    - name
    - market_index
    - index_change
    - place
    - landed_price
    - min_price
    - median_price
    - currency
    - cheapest_site
    - cheapest_url
  order_by_cols: ['["market_index", false]', '["sku", true]']
  row_limit: 10000
  allow_render_html: false
  show_cell_bars: false
  column_config:
    place: {horizontalAlign: right}
    market_index: {d3NumberFormat: .1f}
    index_change: {d3NumberFormat: +.1f}
    landed_price: {d3NumberFormat: ',.2f', d3SmallNumberFormat: .4f}
    min_price: {d3NumberFormat: ',.2f', d3SmallNumberFormat: .4f}
    median_price: {d3NumberFormat: ',.2f', d3SmallNumberFormat: .4f}
    cheapest_url: {truncateLongCells: true, columnWidth: 200}
  include_search: true
  adhoc_filters:
    - clause: WHERE
      expressionType: SQL
      sqlExpression: market_index IS NOT NULL
  conditional_formatting:
    - column: market_index
      operator: '>'
      targetValue: 100
      colorScheme: '#F5A3A3'
    - column: market_index
      operator: <
      targetValue: 100
      colorScheme: '#9BD9B4'
uuid: 3164996f-bbe2-515a-ab7a-9d5f91a689a3
dataset_uuid: 40f88872-6dbb-5c26-983c-8682a57fd4ac
version: 1.0.0
