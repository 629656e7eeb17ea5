# One search on Alibaba. Prices are ranges, or those of the smallest order (min_order).
# The shop may forbid or block crawling: read its terms first.
start_urls:
  - https://www.alibaba.com/trade/search?SearchText=moka+pot
currency: USD
tax_included: false
throttle: {delay: 10, concurrency: 1}
max_pages: 200
schedule: {every: 1w}
