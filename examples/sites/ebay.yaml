# One search on eBay. LH_BIN=1 leaves auctions out, whose price is only the current bid.
# The shop may forbid or block crawling: read its terms first.
start_urls:
  - https://www.ebay.co.uk/sch/i.html?_nkw=moka+pot&LH_BIN=1&_ipg=240
currency: GBP
country: GB
tax_included: true
throttle: {delay: 10, concurrency: 1}
max_pages: 200
