"""Learning which of a site's URLs lead to one page. lake/url_rules.py applies the rules."""
