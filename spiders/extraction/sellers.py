"""Tells a marketplace's sellers from the shop itself."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from pricelake.core import domains, urls
from pricelake.core.text import words
from pricelake.spiders.extraction.linked_data import Item
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.schema_properties import items_of, text_of

_AROUND_A_NAME = """
    ab ag aps as bv co company corp corporation eireli gbr gmbh group inc incorporated kft kg
    limited llc llp lp ltd ltda nv ohg oy plc pte pty pvt sa sarl sas se sl sp spa srl sro ug zoo
    ооо тов 株式会社
    boutique butik direct eshop loja magazin negozio official officiel offizieller oficial online
    onlineshop outlet retail shop sklep store tienda webshop webwinkel магазин интернет
    and com http https my net the www
    at au australia br ca canada ch de deutschland es espana eu europe fr france india
    international it italia nederland nl pl polska uk us usa
"""
_FILLERS = frozenset(_AROUND_A_NAME.split())
_SLOGAN = re.compile(r" [|–—:-] .*")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


def third_party(offer: Item, page: HtmlPage) -> str | None:
    """The seller that a schema.org offer names, unless that is the shop itself."""
    if not (seller := text_of(offer, "seller")):
        return None
    homes = [page.link(text_of(one, "url")) for one in items_of(offer, "seller")]
    is_home = any(home and home == page.link("/") for home in homes)
    site_name = page.meta.get("og:site_name", "")[:200]
    host = urlsplit(urls.root(page.url)).hostname or ""
    return None if is_home or _is_shop(seller[:200], host, site_name) else seller


@lru_cache(maxsize=256)
def _is_shop(seller: str, host: str, site_name: str) -> bool:
    """Whether the two names are the same, but for a legal form or a word such as "online"."""
    ours = _spellings(seller, host)
    registered = domains.registered_name(host).replace("-", "")
    if not ours or ours & _spellings(site_name, host) - _FILLERS:
        return True
    # A domain runs its words together, as in "myacmeshop".
    around = (registered.partition(name) for name in ours if name not in _FILLERS)
    fillers = _FILLERS | {""}
    return registered in ours or any(name and {a, b} <= fillers for a, name, b in around)


def _spellings(name: str, host: str) -> set[str]:
    """The name run together, with and without each of the fillers at its ends."""
    found = set()
    fillers = _FILLERS | {host.rpartition(".")[2]}
    lowered = name.casefold()
    for text in {lowered, _SLOGAN.sub("", lowered), lowered.translate(_UMLAUTS)}:
        parts = words(re.sub("['’]", "", text))
        # Single letters are what is left of "S.p.A." and "Sp. z o.o.".
        own = [at for at, word in enumerate(parts) if len(word) > 1 and word not in fillers]
        first, last = (own[0], own[-1]) if own else (len(parts) - 1, 0)
        ends = range(last + 1, len(parts) + 1)
        found |= {"".join(parts[start:end]) for start in range(first + 1) for end in ends}
    return found - {""}
