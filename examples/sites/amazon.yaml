# One search on Amazon. Any country's domain will do, and so will a category's or an item's URL.
# The shop may forbid or block crawling: read its terms first.
start_urls:
  - https://www.amazon.de/s?k=espressokanne
currency: EUR
country: DE
tax_included: true
throttle: {delay: 10, concurrency: 1}
max_pages: 200
