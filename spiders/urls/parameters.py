"""What a URL's parameters do, told by their names. Each pattern must match a whole name."""

import re
from urllib.parse import unquote_plus


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


ROUTING = words("route|controller|main_page|module|dispatch|action|act|do|task|view|option|page")
"""Parameters that stand in for a path, as in index.php?route=checkout/cart."""
_SWITCHING = words(
    r"(set_?|id_|wmc-)?(currency|curr?|lang|language|locale)(_?code)? | submitcurrency | ___\w+"
)
_ARRANGING = words(
    r"""sort.* | order([_-]?(by|way))? | dir(ection)? | product_list_\w+ | limit | per[_-]?page
    | page[_-]?size | sz | srule | resultsperpage | display | layout"""
)
_FILTERING = words(
    r""".*filters?([_.\[].*)? | .*facets? | query_type_.* | (min|max)[_-]?price | price([_-].*)?
    | pref[nv]\d | pm(in|ax) | rating_filter | query | search | keywords? | print"""
)


def name_of(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def switches(pair: str) -> bool:
    """Whether a name=value pair chooses a currency or a language."""
    return bool(_SWITCHING.fullmatch(name_of(pair)))


def changes_view(pair: str) -> bool:
    """Whether a name=value pair sorts, filters or searches."""
    name = name_of(pair)
    return bool(
        _ARRANGING.fullmatch(name)
        or _FILTERING.fullmatch(name)
        # These name a search, but on some shops a path or an item.
        or re.fullmatch(r"[qs]=(?!\d+$)[^/]*", unquote_plus(pair))
        or re.fullmatch(r"(view|mode)=(grid|list)", pair)
    )
