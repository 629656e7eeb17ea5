# A shop's Google Merchant feed: RSS, Atom or tab-separated. One request gives every price.
start_urls:
  - https://shop.example/google-feed.xml
country: DE
tax_included: true
schedule: {every: 6h}
