# A shop's Berlin store, in euros and in German, at the prices of your trade account.
start_urls: [https://shop.example/]
locale: de_DE
headers:
  Store: berlin
  Authorization: {env: SHOP_TOKEN}
cookies:
  currency: EUR
proxy: {env: COMPANY_PROXY}
