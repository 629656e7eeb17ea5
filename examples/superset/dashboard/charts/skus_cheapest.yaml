slice_name: Cheapest on
description: Your SKUs that no rival undercuts, by landed price.
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: cheapest
  subtitle: SKUs, with shipping
  y_axis_format: ',d'
  header_font_size: 0.6
  subtitle_font_size: 0.2
uuid: a6503faf-a5e1-521a-9bec-b36990074fa0
dataset_uuid: 40f88872-6dbb-5c26-983c-8682a57fd4ac
version: 1.0.0
