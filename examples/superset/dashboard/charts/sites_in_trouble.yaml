slice_name: Sites to look at
description: Sites whose state is neither ok nor removed.
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: in_trouble
  subtitle: at the last build
  y_axis_format: ',d'
  header_font_size: 0.6
  subtitle_font_size: 0.2
uuid: 4ff600e0-07be-5ea5-8c0b-4a5277b765db
dataset_uuid: 256326d5-8599-543e-9cda-9bd3d2e1321f
version: 1.0.0
