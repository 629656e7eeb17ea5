"""The trained rankers of price, list price and stock, and what they see of a page."""
