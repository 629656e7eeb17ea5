slice_name: SKUs compared
description: Your SKUs that have a rank.
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: compared
  subtitle: with at least one rival
  y_axis_format: ',d'
  header_font_size: 0.6
  subtitle_font_size: 0.2
uuid: 240710bb-a36b-5309-8d27-c8db88c964c4
dataset_uuid: 40f88872-6dbb-5c26-983c-8682a57fd4ac
version: 1.0.0
