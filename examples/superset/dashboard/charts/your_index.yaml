slice_name: Your index
description: The geometric mean of your SKUs' indexes, as in `pricelake position`.
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: mean_index
  subtitle: rivals' median is 100
  y_axis_format: .1f
  header_font_size: 0.6
  subtitle_font_size: 0.2
uuid: 65550bc7-d6d2-5446-9a17-7e56d631ce7c
dataset_uuid: 40f88872-6dbb-5c26-983c-8682a57fd4ac
version: 1.0.0
