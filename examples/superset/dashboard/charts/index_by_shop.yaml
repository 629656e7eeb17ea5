slice_name: Price index by shop
description: The GEKS index of each shop, or of one category in it. Each starts at 100, so it shows how a shop has moved, not which is cheaper.
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: day
  metrics: [price_index]
  groupby: [site]
  adhoc_filters:
    - clause: WHERE
      expressionType: SIMPLE
      subject: day
      operator: TEMPORAL_RANGE
      comparator: No filter
  row_limit: 50000
  markerEnabled: true
  markerSize: 3
  truncateYAxis: true
  y_axis_format: .1f
  x_axis_time_format: '%d %b'
  tooltipTimeFormat: '%Y-%m-%d'
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_legend: true
uuid: 3e17287c-485a-5197-b134-fbe2ba9b153c
dataset_uuid: 2e6cb408-fc8c-5522-a7b1-89dcb0ea0d26
version: 1.0.0
