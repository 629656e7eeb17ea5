# One category on Daraz. daraz.com.bd, daraz.com.np and daraz.lk work alike.
# The shop may forbid or block crawling: read its terms first.
start_urls:
  - https://www.daraz.pk/smartphones/
currency: PKR
country: PK
throttle: {delay: 5, concurrency: 1}
max_pages: 200
