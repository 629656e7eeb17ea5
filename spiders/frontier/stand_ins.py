"""What a shop shows in place of a page's offers: a wall, a page with none, or a listing."""

from urllib.parse import urlsplit

from pricelake.spiders.frontier.failures import NO_OFFER
from pricelake.spiders.frontier.history.known_pages import History
from pricelake.spiders.frontier.queue import Frontier
from pricelake.spiders.frontier.visit import Visit
from pricelake.spiders.urls.links import Links


class StandIns:
    def __init__(self, links: Links, frontier: Frontier, history: History) -> None:
        self._links, self._frontier, self._history = links, frontier, history
        self._walls: dict[str, str] = {}
        self._on_cards: set[str] = set()
        """The keys of unknown pages that cards lead to, until those are read."""

    def visited(self, visit: Visit) -> str | None:
        """What was shown, if the page should have had offers, and neither has any nor is gone."""
        if visit.found.wall:
            self._walls[self._links.key(visit.url)] = visit.found.wall
        instead = self._in_its_place(visit)
        self._on_cards.discard(visit.page.key)
        keys = (self._links.key(card.offer.url) for card in visit.cards if card.offer.url)
        self._on_cards.update(key for key in keys if not self._history.page(key))
        return instead

    def is_gone(self, visit: Visit) -> bool:
        """Whether it says so, or is a product's URL that redirects to a listing or home page."""
        if visit.outcome == "gone":
            return True
        if not self._history.had_offers(visit.page.key):
            return False
        end, state = self._end_of(visit)
        if end == visit.page.key or end in self._walls:
            return False
        return state == "listing" or (state == "other" and urlsplit(visit.url).path == "/")

    def _in_its_place(self, visit: Visit) -> str | None:
        key, (end, state) = visit.page.key, self._end_of(visit)
        known = self._history.end(key)
        is_way = key in self._on_cards or (known and known.outcome == "listing")
        if end in self._walls and (is_way or self._history.had_offers(key)):
            return self._walls[end]
        is_bare = state in ("other", "listing") and not self.is_gone(visit)
        return NO_OFFER if is_bare and self._history.expects_offer(key) else None

    def _end_of(self, visit: Visit) -> tuple[str, str | None]:
        """The key of the page where it ended, and what that came to."""
        end = self._links.key(visit.url)
        return end, self._frontier.state(end) if visit.outcome == "redirect" else visit.outcome
