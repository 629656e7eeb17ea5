# One search on OLX. Keep it narrow: OLX pages through no more than 1,000 ads.
# The shop may forbid or block crawling: read its terms first.
start_urls:
  - https://www.olx.pl/oferty/q-kawiarka/
currency: PLN
country: PL
throttle: {delay: 5, concurrency: 1}
max_pages: 200
