"""The words for stock, in the main shop languages."""

import re
from functools import lru_cache

from pricelake.core.offer import Availability

_WORDS: dict[Availability, str] = {
    "out_of_stock": r"out[ -]?of[ -]?stock|sold[ -]?out|unavailable|discontinued|oos"
    r"|(?:not|no longer)(?: currently)? (?:available|in stock)|no stock|coming soon"
    r"|^(?:notify|e-?mail) me(?: when (?:available|(?:back )?in stock))?$|(?:listing"
    r"|sale) (?:has|was) ended"
    r"|ausverkauft|vergriffen|nicht (?:mehr )?(?:verfügbar|lieferbar|vorrätig|auf lager)"
    r"|rupture|épuisée?|indisponible|(?:non|plus|pas) (?:disponible|en stock)"
    r"|agotad[oa]|sin (?:stock|existencias)|no (?:está )?disponible|fuera de stock"
    r"|esaurit[oa]|non (?:è )?(?:più )?disponibile|esgotad[oa]|indisponível|sem estoque"
    r"|uitverkocht|niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)"
    r"|slutsåld|slut i lager|(?:ej|inte) i lager|udsolgt|utsolgt|ikke på lager|loppuunmyyty"
    r"|tilapäisesti loppu|loppu varastosta|tillfälligt slut|ikke tilgjengelig|vypredané"
    r"|rasprodano|nema na (?:stanju|zalihi)|ni na zalogi|išparduota|אזל מה?מלאי|ناموجود|закончился"
    r"|ei (?:varastossa|saatavilla|ole saadaval)|niedostępn\w+|brak (?:w magazynie|towaru)"
    r"|wyprzedan\w+|vyprodáno|není skladem|nedostupn\w+|stoc epuizat|indisponibil|elfogyott"
    r"|nincs (?:készleten|raktáron)|нет в наличии|распродано?|нема[є]? в наявності|изчерпан\w*"
    r"|tükendi|stokta yok|εξαντλήθηκε|hết hàng|stok habis|غير متوفر|نفذت الكمية"
    r"|\w*(?:在庫切れ|在庫なし|売り切れ|缺货|售罄|无货|품절|สินค้าหมด)\w*",
    "preorder": r"pre[ -]?(?:order|sale)|back[ -]?order(?:ed)?|vorbestell\w+"
    r"|précommande\w?|preventa"
    r"|pré-venda|preordin\w+|przedsprzedaż|předobjedn\w+|förbeställ\w*|предзаказ|予約\w*|预售",
    "in_stock": r"in[ -]?stock|available(?: now| online)?(?=\W*$)|\d+ (?:available|left)|low stock"
    r"|limited ?availability|online ?only|ready to ship|auf lager|lieferbar|vorrätig|verfügbar"
    r"|en stock|disponibles?(?=\W*$)|en existencia|disponibile|disponibilità immediata"
    r"|em (?:estoque|stock)|disponível|op voorraad|i lager|på lager|varastossa|laos|dostępny"
    r"|w magazynie|skladem|[îi]n stoc|készleten|raktáron|в наличии|в наявності|stokta|còn hàng"
    r"|متوفر|\w*(?:在庫あり|有货|现货)\w*",
}
_STOCK = {state: re.compile(rf"(?<!\w)(?:{words})(?!\w)") for state, words in _WORDS.items()}


@lru_cache(maxsize=4096)
def _state_in(lowered: str) -> Availability | None:
    return next((state for state, words in _STOCK.items() if words.search(lowered)), None)


def availability_in(text: str | None) -> Availability | None:
    """What a short text, or a schema.org value such as "OutOfStock", says about stock."""
    return _state_in((text or "")[:200].lower().replace("_", " "))
