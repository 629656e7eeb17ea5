"""Learning which of a site's addresses lead to one page. lake/url_rules.py applies the rules."""
