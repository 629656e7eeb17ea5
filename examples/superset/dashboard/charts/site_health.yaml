slice_name: Site health
description: Hours are counted from each site's last good data to now.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [site, state, hours_old, offers, fresh_offers, doubtful_pages, reason]
  order_by_cols: ['["site", true]']
  row_limit: 10000
  allow_render_html: false
  show_cell_bars: false
  column_config:
    hours_old: {d3NumberFormat: ',.1f'}
    offers: {d3NumberFormat: ',d'}
    fresh_offers: {d3NumberFormat: ',d'}
    doubtful_pages: {d3NumberFormat: ',d'}
uuid: 0738be1a-2a05-50c2-8cd1-d5d3741719ed
dataset_uuid: 256326d5-8599-543e-9cda-9bd3d2e1321f
version: 1.0.0
