"""The web pages and the JSON API. Both show the same typed replies, read from the warehouse."""
