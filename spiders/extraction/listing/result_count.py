"""How many results a listing says that it has, over all its pages."""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from pricelake.spiders.extraction.lines import lines_in

_MAX_LINES = 3000
_LONGEST_LINE = 100
_NUMBER = r"(\d{1,3}(?:[.,\s]\d{3})+|\d{1,9})"
_COUNT = re.compile(
    rf"\d ?(?:[-–]|to|bis|à|a) ?\d+ (?:\w+ )?(?:of|von|sur|de|di|van|av|af|z|из) {_NUMBER}"
    rf"|(?<![\d.,]){_NUMBER} (?:r[eé]sult|risultat|produ[ckit]|prodott|items|arti[ck]|artí|ergebnis"
    r"|treffer|wynik|товар|результат|ürün|件)"
)


def result_count(document: LexborHTMLParser, on_page: int) -> int | None:
    """None if it gives several. One no larger than the page's own is the cart's, or the page's."""
    lines = islice(lines_in(document.body), _MAX_LINES) if document.body else ()
    texts = (line.text.lower() for line in lines if len(line.text) <= _LONGEST_LINE)
    found = (one[1] or one[2] for text in texts for one in _COUNT.finditer(text))
    counts = {count for text in found if (count := int(re.sub(r"\D", "", text))) > on_page}
    return counts.pop() if len(counts) == 1 else None
