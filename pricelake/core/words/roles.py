"""Tells from the words next to an amount what it is: the price, a former one, a saving, a fee."""

from functools import cache, lru_cache

from pricelake.core.words.lists import LANGUAGES, tables
from pricelake.core.words.tokens import PhraseIndex, keys_of, tokens_of

_PLAIN = {"price", "sale", "from"}
_TAX = {"with_tax", "before_tax"}
_RANGED = {*_PLAIN, *_TAX, "regular"}
"""Labels of the product's own price, which a "from" after them makes the start of a range."""
_REACH = 100
_LONGEST_LABEL = 16
_FEWEST_BYTES = 3
"""A shorter phrase, such as "ab" or "/ l", means nothing in the middle of a text."""


@cache
def _index(side: str) -> PhraseIndex:
    index = PhraseIndex()
    by_role: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for role, listed in tables(language)[side].items():
            by_role.setdefault(role, []).append(listed)
    for role, lists in by_role.items():
        index.add(keys_of(",".join(lists)), role)
    return index


def _ending(tokens: list[str]) -> tuple[int, tuple[str, ...]]:
    """The start and the roles of the longest phrase that ends these tokens."""
    index = _index("before")
    for start in range(max(len(tokens) - _LONGEST_LABEL, 0), len(tokens)):
        if tokens[start] in index.longest and (roles := index.names(tokens[start:])):
            return start, roles
    return len(tokens), ()


@lru_cache(maxsize=4096)
def _roles_before(text: str) -> frozenset[str]:
    tokens = ["^", *tokens_of(text)]
    # The dash of "10-20" or "Blue-$20" is no minus sign.
    if text.endswith(("-", "−")) and not text[-2:-1].isalnum() and tokens[-1] != "#":
        return frozenset({"saving"})
    roles: set[str] = set()
    while roles <= _PLAIN:  # A plain label yields to the one before it, as in "Members: only".
        start, found = _ending(tokens)
        if not found:
            break
        if _RANGED.isdisjoint(found):
            roles.clear()
        roles = {*found, *(roles if _PLAIN.issuperset(found) else roles & {"from"})}
        tokens = tokens[:start]
    label, _, code = text.rstrip(": ").rpartition(" ")
    if (code.isupper() or not roles) and "coupon" in _ending(tokens_of(label))[1]:
        return frozenset({"coupon"})
    return frozenset(roles - {"price"} or roles)


@lru_cache(maxsize=4096)
def _roles_after(text: str) -> tuple[frozenset[str], bool]:
    """The roles, and whether their phrase may be the label of the next amount instead."""
    label, colon, _ = text.partition(":")
    if colon and _index("before").names(tokens_of(label)):
        return frozenset(), False
    tokens = [*tokens_of(text), "$"]
    end, roles = next(_index("after").starting(tokens), (0, ()))
    ends = (max(end, length) for length, _ in _index("before").starting(tokens) if length >= end)
    return frozenset(roles), any(tokens[label_end] == "#" for label_end in ends)


def roles_around(before: str, after: str) -> frozenset[str]:
    """The roles of an amount, from the phrases that end `before` and that start `after`."""
    leading = _roles_before(before[-_REACH:])
    trailing, may_lead_next = _roles_after(after[:_REACH])
    # Between two amounts a label belongs to the second ("$8 RRP $10"), but a word on tax belongs
    # to the first ("£10 ex VAT £12 inc VAT") unless that has one already.
    if may_lead_next and (leading & _TAX or not trailing & _TAX):
        return leading
    return (leading - _TAX if trailing & _TAX else leading) | trailing


@lru_cache(maxsize=4096)
def roles_within(text: str) -> frozenset[str]:
    """The roles whose phrases, of either side, occur anywhere in a short text."""
    tokens = tokens_of(text)
    before, after = _index("before"), _index("after")
    roles: set[str] = set()
    reached = 0
    for start, token in enumerate(tokens):
        if token not in before.longest and token not in after.longest:
            continue
        found = [*before.starting(tokens, start), *after.starting(tokens, start)]
        end = max((end for end, _ in found), default=0)
        letters = "".join(filter(str.isalpha, tokens[start:end]))
        if end > reached and (len(letters.encode()) >= _FEWEST_BYTES or end - start == len(tokens)):
            roles.update(*(names for length, names in found if length == end))
            reached = end
    return frozenset(roles)
