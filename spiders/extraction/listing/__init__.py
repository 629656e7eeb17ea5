"""A listing's cards and its next page, with no selectors."""
