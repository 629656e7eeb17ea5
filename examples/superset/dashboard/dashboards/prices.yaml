dashboard_title: Prices
description: Where your prices stand, and what the rivals are doing.
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {id: ROOT_ID, type: ROOT, children: [GRID_ID]}
  GRID_ID:
    id: GRID_ID
    type: GRID
    children: [ROW-summary, ROW-market, ROW-position, ROW-moves, ROW-health]
  ROW-summary:
    id: ROW-summary
    type: ROW
    children:
      - CHART-your_index
      - CHART-skus_compared
      - CHART-skus_cheapest
      - CHART-promotions_count
      - CHART-sites_in_trouble
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-your_index:
    id: CHART-your_index
    type: CHART
    children: []
    meta:
      chartId: 1
      uuid: 65550bc7-d6d2-5446-9a17-7e56d631ce7c
      width: 3
      height: 19
  CHART-skus_compared:
    id: CHART-skus_compared
    type: CHART
    children: []
    meta:
      chartId: 2
      uuid: 240710bb-a36b-5309-8d27-c8db88c964c4
      width: 2
      height: 19
  CHART-skus_cheapest:
    id: CHART-skus_cheapest
    type: CHART
    children: []
    meta:
      chartId: 3
      uuid: a6503faf-a5e1-521a-9bec-b36990074fa0
      width: 2
      height: 19
  CHART-promotions_count:
    id: CHART-promotions_count
    type: CHART
    children: []
    meta:
      chartId: 4
      uuid: b4b8a82f-5c7c-5113-ae33-40d25fe4d2a0
      width: 3
      height: 19
  CHART-sites_in_trouble:
    id: CHART-sites_in_trouble
    type: CHART
    children: []
    meta:
      chartId: 5
      uuid: 4ff600e0-07be-5ea5-8c0b-4a5277b765db
      width: 2
      height: 19
  ROW-market:
    id: ROW-market
    type: ROW
    children: [CHART-index_by_shop, CHART-against_rivals]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-index_by_shop:
    id: CHART-index_by_shop
    type: CHART
    children: []
    meta:
      chartId: 6
      uuid: 3e17287c-485a-5197-b134-fbe2ba9b153c
      width: 7
      height: 44
  CHART-against_rivals:
    id: CHART-against_rivals
    type: CHART
    children: []
    meta:
      chartId: 7
      uuid: f5d541ce-e982-56b3-a415-565b9dfa8081
      width: 5
      height: 44
  ROW-position:
    id: ROW-position
    type: ROW
    children: [CHART-position]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-position:
    id: CHART-position
    type: CHART
    children: []
    meta:
      chartId: 8
      uuid: 3164996f-bbe2-515a-ab7a-9d5f91a689a3
      width: 12
      height: 50
  ROW-moves:
    id: ROW-moves
    type: ROW
    children: [CHART-movers, CHART-promotions_running]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-movers:
    id: CHART-movers
    type: CHART
    children: []
    meta:
      chartId: 9
      uuid: 65b323da-df0c-5e7b-9459-bf244fcf6593
      width: 5
      height: 46
  CHART-promotions_running:
    id: CHART-promotions_running
    type: CHART
    children: []
    meta:
      chartId: 10
      uuid: 6b2070b0-0349-5c6a-ae78-2270f5e75a6f
      width: 7
      height: 46
  ROW-health:
    id: ROW-health
    type: ROW
    children: [CHART-promotions_by_week, CHART-site_health]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-promotions_by_week:
    id: CHART-promotions_by_week
    type: CHART
    children: []
    meta:
      chartId: 11
      uuid: 021489c0-3c02-5fb7-b424-c477cdabcf33
      width: 5
      height: 36
  CHART-site_health:
    id: CHART-site_health
    type: CHART
    children: []
    meta:
      chartId: 12
      uuid: 0738be1a-2a05-50c2-8cd1-d5d3741719ed
      width: 7
      height: 36
metadata:
  color_scheme: supersetColors
  label_colors: {own_cheaper: '#9BD9B4', same_price: '#B2B2B2', rival_cheaper: '#F5A3A3'}
  cross_filters_enabled: false
  refresh_frequency: 0
  filter_bar_orientation: HORIZONTAL
  native_filter_configuration:
    - id: NATIVE_FILTER-shop
      type: NATIVE_FILTER
      name: Shop
      filterType: filter_select
      targets:
        - datasetUuid: 256326d5-8599-543e-9cda-9bd3d2e1321f
          column: {name: site}
      controlValues: {multiSelect: true}
      cascadeParentIds: []
      defaultDataMask: {extraFormData: {}, filterState: {}}
      scope: {rootPath: [ROOT_ID], excluded: [1, 2, 3, 8, 9]}
    - id: NATIVE_FILTER-category
      type: NATIVE_FILTER
      name: Category
      filterType: filter_select
      targets:
        - datasetUuid: 49160c21-b17b-584d-8510-2c76f7b3d1ee
          column: {name: category}
      controlValues: {multiSelect: false, searchAllOptions: true}
      cascadeParentIds: []
      defaultDataMask: {extraFormData: {}, filterState: {}}
      scope: {rootPath: [ROOT_ID], excluded: [5, 12]}
    - id: NATIVE_FILTER-period
      type: NATIVE_FILTER
      name: Movers over days
      filterType: filter_select
      targets:
        - datasetUuid: 05511167-6042-5a2b-b05c-73191cd70a3e
          column: {name: period}
      controlValues: {multiSelect: false, enableEmptyFilter: true, sortAscending: true}
      cascadeParentIds: []
      defaultDataMask:
        extraFormData: {filters: [{col: period, op: IN, val: [7]}]}
        filterState: {value: [7]}
      scope: {rootPath: [ROOT_ID], excluded: [1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12]}
    - id: NATIVE_FILTER-dates
      type: NATIVE_FILTER
      name: Dates
      filterType: filter_time
      targets: [{}]
      controlValues: {}
      cascadeParentIds: []
      defaultDataMask: {extraFormData: {}, filterState: {}}
      scope: {rootPath: [ROOT_ID], excluded: [1, 2, 3, 4, 5, 7, 8, 9, 10, 12]}
uuid: bb69f908-7cc2-546f-a0d5-99b68d44f8f0
version: 1.0.0
