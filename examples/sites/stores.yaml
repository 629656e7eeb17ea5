# One shop with three stores. The sites are stores-berlin, stores-munich and stores-zurich.
start_urls: [https://shop.example/]
currency: EUR
locale: de_DE
shipping: {flat: 4.95}
throttle: {delay: 2}  # For all the stores together.
stores:
  berlin:
    cookies: {store: "012"}
  munich:
    cookies: {store: "031"}
  zurich:
    headers: {Store: ch_de}
    currency: CHF
    locale: de_CH
    shipping: {flat: 9}
