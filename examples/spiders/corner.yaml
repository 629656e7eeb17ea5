# The tutorial's shop, read by corner.py. Copy it to HOME/sites/.
start_urls: [http://127.0.0.1:8001/]
spider: corner
