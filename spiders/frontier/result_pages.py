"""Whether the pages of a listing overlap. A shop whose order is unstable then leaves others out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pricelake.core import urls
from pricelake.core.page_numbers import without_page_numbers
from pricelake.spiders.extraction import Extraction
from pricelake.spiders.extraction.listing.result_count import result_count


@dataclass
class ResultPages:
    """The pages of one listing."""

    count: int | None = None
    """How many results it says that it has."""
    shown: int = 0
    moved: int = 0
    """How often an item came again in another place. One that is pinned keeps its place."""
    places: dict[int, tuple[int, int]] = field(default_factory=dict)

    def add(self, found: Extraction) -> None:
        named = ((one.item_id, one.offer.sku, one.offer.url) for one in found.readings)
        items = [hash(names) for names in dict.fromkeys(named) if any(names)]
        if found.next_urls and found.document and not self.count:
            self.count = result_count(found.document, len(items))
        self.shown += len(items)
        for place, item in enumerate(items):
            from_start, from_end = self.places.setdefault(item, (place, len(items) - place))
            self.moved += from_start != place and from_end != len(items) - place

    def overlap(self) -> str | None:
        distinct = len(self.places)
        if self.count and distinct >= self.count:
            return None
        if not (self.moved or self.shown == self.count):
            return None
        total = f"it counts {self.count:,}" if self.count else f"they show {self.shown:,}"
        return f"its pages overlap: {total} results, and {distinct:,} are distinct"


class Listings:
    """All that a crawl reads, in any order."""

    def __init__(self) -> None:
        self._listings: dict[str, ResultPages] = defaultdict(ResultPages)
        self._names: dict[str, str] = {}
        """The listing of each next page, whose URL may hold a cursor and no number."""

    def add(self, url: str, found: Extraction) -> None:
        name = self._names.pop(url, None) or without_page_numbers(url)
        self._listings[name].add(found)
        # Several next URLs are a bulk interface's other lists, such as each product's variants.
        if len(found.next_urls) == 1 and (onward := urls.normalise(found.next_urls[0], url)):
            self._names[onward] = name

    def distinct(self, first_page: str) -> int:
        return len(self._listings[without_page_numbers(first_page)].places)

    def overlaps(self) -> Iterator[str]:
        for name, pages in self._listings.items():
            if why := pages.overlap():
                yield f"{name}: {why}"
