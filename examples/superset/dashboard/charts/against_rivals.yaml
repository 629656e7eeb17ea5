slice_name: You against each rival
description: How many of the SKUs that you share are cheaper where, by landed price.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: site
  metrics: [own_cheaper, same_price, rival_cheaper]
  groupby: []
  orientation: horizontal
  stack: Stack
  sort_series_type: name
  sort_series_ascending: false
  y_axis_format: ',d'
  row_limit: 1000
  rich_tooltip: true
  show_legend: true
  legendType: plain
uuid: f5d541ce-e982-56b3-a415-565b9dfa8081
dataset_uuid: fb676afd-dacc-5aee-b9ce-14ea8f9c48e7
version: 1.0.0
