slice_name: Promotions begun each week
description: By the week, from Monday, in which a rival's promotion was first seen.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: started_at
  time_grain_sqla: P1W
  metrics: [promotions]
  groupby: [site]
  adhoc_filters:
    - clause: WHERE
      expressionType: SIMPLE
      subject: started_at
      operator: TEMPORAL_RANGE
      comparator: No filter
  stack: Stack
  row_limit: 50000
  y_axis_format: ',d'
  x_axis_time_format: '%d %b'
  tooltipTimeFormat: '%Y-%m-%d'
  rich_tooltip: true
  show_legend: true
uuid: 021489c0-3c02-5fb7-b424-c477cdabcf33
dataset_uuid: af0836fa-7020-5ea5-93a5-6afdfdfe6108
version: 1.0.0
