"""Amounts and currencies."""

from babel.numbers import list_currencies

CURRENCIES = frozenset(list_currencies())
