"""What a spider is asked to do, and how that went. Neither needs Scrapy to be imported."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pricelake.config.sites import Site
from pricelake.core.errors import PricelakeError
from pricelake.core.offer import Offer
from pricelake.spiders.extraction.shop import Shop
from pricelake.spiders.request_options import RequestOptions


@dataclass(frozen=True)
class Job:
    home: Path
    site: Site
    batch_id: str | None = None
    """The batch to write. Without one, as in a probe or a trace, nothing is written."""
    full: bool = False
    """Walk the whole site, whatever earlier crawls tell."""
    confined: bool = False
    """Keep to the start pages' listings and their items."""
    pages: Sequence[str] = ()
    """The site's `pages`, or else its tracked URLs, which are read besides the rest."""
    unfinished: Sequence[str] = ()
    """The ids of the crawls to resume from."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    request_options: RequestOptions = field(default_factory=RequestOptions)
    trace: bool = False
    """Log each step of a flow."""
    keeps_pages: bool = False
    """Put the replies in the report."""
    shop: Shop = field(default_factory=Shop, repr=False)
    """What is known of the site's pages. The spider adds to it as it reads them."""

    @property
    def hidden(self) -> list[str]:
        """The texts that nothing may keep or show."""
        return [*self.secrets.values(), *self.request_options.hidden]


class Moved(PricelakeError):
    """A start URL redirects to `url`, on another host."""

    def __init__(self, message: str, url: str) -> None:
        super().__init__(message)
        self.url = url


@dataclass
class Report:
    requests: int = 0
    offers: int = 0
    """Each counts once, however often it was read."""
    outcomes: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    blocked: str | None = None
    error: str | None = None
    crashed: bool = False
    """The crawler ended without recording its `error`, or anything else."""
    samples: list[Offer] = field(default_factory=list)
    """The first few offers of a flow."""
    pages: list[tuple[str, str | None, bytes]] = field(default_factory=list)
    """The URL, content type and body of each reply that was read."""
    language: str | None = None
    """As the pages declare it, such as "de-DE"."""
    moved_to: str | None = None
    """Where a start URL redirects to, if that is on none of the site's hosts."""
    bulk_url: str | None = None
    """The bulk interface that answered a probe."""
    reply: tuple[str, str | None, bytes] | None = None
    """What a single-page fetch got: the final URL, the content type and the body."""
    run_id: str | None = None
    """The run that discovery recorded."""

    def __str__(self) -> str:
        outcomes = ", ".join(f"{count} {name}" for name, count in self.outcomes.most_common())
        found = f"{self.offers} offers read in {self.requests} requests"
        return f"{found} ({outcomes})" if outcomes else found
