slice_name: Rivals' promotions
description: Promotions that have not ended.
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: running
  subtitle: running now
  y_axis_format: ',d'
  header_font_size: 0.6
  subtitle_font_size: 0.2
uuid: b4b8a82f-5c7c-5113-ae33-40d25fe4d2a0
dataset_uuid: af0836fa-7020-5ea5-93a5-6afdfdfe6108
version: 1.0.0
