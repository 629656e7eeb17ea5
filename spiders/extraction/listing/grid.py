"""Finds a listing's cards: boxes that lead to one product each, and are built alike."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from pricelake.spiders.extraction.lines import ancestors, lines_in
from pricelake.spiders.extraction.listing.card_price import stands_alone
from pricelake.spiders.extraction.listing.product_links import ProductLink, product_links
from pricelake.spiders.extraction.listing.regions import Regions, around
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.shown_prices import amounts_in
from pricelake.spiders.extraction.stock import stock_in

_MAX_CARD_LEVELS = 14
_MAX_CARD_TEXT = 1500
_MAX_CARD_LINKS = 60
_MAX_CARD_ITEMS = 8
"""A card also links to a maker, a seller or other colours."""


@dataclass(frozen=True, slots=True)
class Card:
    box: LexborNode
    links: list[ProductLink]
    """Those that lead to its product, the most telling first."""


def cards_on(page: HtmlPage) -> list[Card]:
    """The cards of the page's main grid, in page order."""
    every_link, regions = product_links(page), Regions(page)
    grid = _Grid(page, every_link, regions)
    links = [link for link in every_link if regions.of(link.element) != "frame"]
    if cards := grid.cards([link for link in links if link.weight]):
        return cards
    # A price list has neither pictures nor titles: only rows, each with a link.
    rows = grid.cards([link for link in links if len(link.element.text(strip=True)) > 3])
    return rows if len(rows) > 2 else []


class _Grid:
    def __init__(self, page: HtmlPage, links: list[ProductLink], regions: Regions) -> None:
        self._page = page
        self._order = {link.element.mem_id: place for place, link in enumerate(links)}
        self._links: dict[int, list[ProductLink]] = defaultdict(list)
        for link in links:
            for node in around(link.element):
                self._links[node.mem_id].append(link)
        self._regions = regions
        self._offering: dict[int, bool] = {}

    def cards(self, links: list[ProductLink]) -> list[Card]:
        cores = {core.mem_id: core for link in links if (core := self._core(link))}
        holders = {up.mem_id for core in cores.values() for up in around(core)[1:]}
        inner = [core for key, core in cores.items() if key not in holders]
        sold: dict[int, set[str]] = defaultdict(set)
        for core in inner:
            item = self._card(core).links[0].item
            for node in around(core):
                sold[node.mem_id].add(item)
        boxes = {(box := self._widened(core, sold)).mem_id: box for core in inner}
        main = _main_grid(list(boxes.values()), self._regions)
        cards = [self._card(box) for box in [*main, *self._silent_twins(main, sold)]]
        return sorted(cards, key=lambda card: self._order[card.links[0].element.mem_id])

    def _core(self, link: ProductLink) -> LexborNode | None:
        """The smallest box that holds the link and a price or a word on stock."""
        inner = None
        for node in islice(ancestors(link.element), _MAX_CARD_LEVELS):
            if not self._may_be_card(node):
                return None
            if node.mem_id not in self._offering:
                # A box that only wraps the last one has nothing new to say.
                text = node.text(strip=True)
                is_new = text != inner or node.css_first("input") is not None
                inner = text
                self._offering[node.mem_id] = is_new and self._has_price_or_stock(node)
            if self._offering[node.mem_id]:
                return node
        return None

    def _widened(self, core: LexborNode, sold: dict[int, set[str]]) -> LexborNode:
        """The whole card: its cell in the grid, or, if it stands alone, its picture and title."""
        whole = box = core
        for parent in around(core)[1:_MAX_CARD_LEVELS]:
            if len(sold[parent.mem_id]) > 1 or self._twins(box, among=12):
                return box
            if not self._may_be_card(parent):
                break
            box = parent
            adds_link = len(self._card(box).links) > len(self._card(whole).links)
            if adds_link or box.tag in ("li", "article", "tr"):
                whole = box
        return whole

    def _silent_twins(self, boxes: list[LexborNode], sold: dict[int, set[str]]) -> list[LexborNode]:
        """Cards that show neither price nor stock are known by their neighbours."""
        content = (box for box in boxes if self._regions.of(box) == "content")
        kinds = {(_parent_id(box), _build(box)): box for box in content}
        twins = (twin for box in kinds.values() for twin in self._twins(box))
        silent = (twin for twin in twins if twin.mem_id not in sold and self._may_be_card(twin))
        return [twin for twin in silent if self._regions.of(twin) != "frame"]

    def _twins(self, box: LexborNode, among: int | None = None) -> list[LexborNode]:
        """Those of a box's first so many siblings that are built like it, for another product."""
        build, item = _build(box), self._card(box).links[0].item
        return [
            other
            for other in islice(box.parent.iter() if box.parent else (), among)
            if self._items(other)
            and _build(other) == build
            and self._card(other).links[0].item != item
            and other.text(strip=True)
        ]

    def _card(self, box: LexborNode) -> Card:
        links = self._links[box.mem_id]
        weights: dict[str, set[int]] = defaultdict(set)
        for link in links:
            weights[link.item].add(link.weight)
        item = max(weights, key=lambda one: sum(weights[one]))
        own = [link for link in links if link.item == item]
        return Card(box, sorted(own, key=lambda link: -link.weight))

    def _may_be_card(self, node: LexborNode) -> bool:
        if self._regions.is_wrapper(node) or len(self._links[node.mem_id]) > _MAX_CARD_LINKS:
            return False
        return self._items(node) <= _MAX_CARD_ITEMS

    def _items(self, node: LexborNode) -> int:
        return len({link.item for link in self._links.get(node.mem_id, ()) if link.weight})

    def _has_price_or_stock(self, node: LexborNode) -> bool:
        lines = list(islice(lines_in(node), 60))
        if sum(len(line.text) for line in lines) > _MAX_CARD_TEXT:
            return False
        if any(map(stands_alone, amounts_in(lines, self._page))):
            return True
        return any(one.can_buy or not one.is_button for one in stock_in(lines))


def _build(box: LexborNode) -> tuple[str, ...]:
    """What the cards of one grid share, whatever their badges and their place in a row."""
    classes = (box.attributes.get("class") or "").split()
    first = next(box.iter(), None)
    tags = (box.tag or "", (first.tag or "") if first and not classes else "")
    return (*tags, re.sub(r"\d+", "", classes[0]) if classes else "")


def _main_grid(boxes: list[LexborNode], regions: Regions) -> list[LexborNode]:
    """The commonest build of card, and its neighbours. Strips count only if there is no grid."""
    placed = [(box, regions.of(box)) for box in boxes]
    kinds = [(box, (_build(box), region)) for box, region in placed if region != "frame"]
    sizes = Counter(kind for _, kind in kinds)
    best = max(sizes, key=lambda kind: (kind[1] == "content", sizes[kind]), default=None)
    grids = {_parent_id(box) for box, kind in kinds if kind == best}
    return [box for box, _ in kinds if _parent_id(box) in grids]


def _parent_id(box: LexborNode) -> int | None:
    return box.parent.mem_id if box.parent else None
