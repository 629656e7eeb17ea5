"""All that is known of a URL: its kind, whether it is a trap, and the learned rules and classes."""
