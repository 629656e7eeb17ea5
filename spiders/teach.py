"""Makes lessons of the values that a user has read off one page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice

from w3lib.encoding import html_to_unicode

from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import format_amount
from pricelake.core.money import find_money, markup_amount
from pricelake.core.offer import Offer
from pricelake.core.template import AmountPath, Lesson, TaughtField, TextPath
from pricelake.core.text import tidy
from pricelake.lake.batch_writer import Reply
from pricelake.lake.home import Home
from pricelake.spiders.crawl import fetch, has_pages
from pricelake.spiders.extraction import lesson_choice
from pricelake.spiders.extraction.amount_paths import PageAmounts, replaces
from pricelake.spiders.extraction.candidates import Candidates
from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.site_fields import selected_fields
from pricelake.spiders.known_shop import load_shop
from pricelake.spiders.readers import read
from pricelake.spiders.stored_pages import PageReading, stored_replies, stored_reply
from pricelake.spiders.urls.hosts import OwnHosts

OTHER_PAGES = 20
"""On so many, the places that hold a value are compared."""
OLDER_REPLIES = 5
MOST_LISTED = 20
EXAMPLES = 5
_AMOUNTS = ("price", "list_price")

Readings = dict[str, PageReading]


@dataclass(frozen=True)
class Effect:
    url: str
    before: PageReading | None
    after: PageReading | None


@dataclass
class Taught:
    """What teaching came to."""

    lessons: list[Lesson]
    replaced: list[Lesson]
    offer: Offer
    """As the page is now read."""
    notes: list[str]
    """What the user should know or do next."""
    pages: int = 0
    """The product pages that the site's last walk, or a crawl since, has read."""
    changed: int = 0
    doubtful: list[str] = field(default_factory=list)
    """The URLs whose price is still withheld."""
    examples: list[Effect] = field(default_factory=list)
    """A few other pages, those that changed first."""

    def compare(self, site: Site, before: Readings, after: Readings, held: str | None) -> None:
        """Take in how the site's pages were read before the correction, and are now."""
        effects = [Effect(url, before.get(url), after.get(url)) for url in before | after]
        self.pages, self.changed = len(effects), sum(one.before != one.after for one in effects)
        self.doubtful = [url for url, page in after.items() if page.is_doubtful]
        others = (one for one in effects if one.url != self.lessons[0].url)
        self.examples = sorted(others, key=lambda one: one.before == one.after)[:EXAMPLES]
        if held:
            self.notes.append(held)
        if self.lessons[0].url not in after:
            which = "that page" if effects else "a product page"
            self.notes.append(
                f"No crawl has an offer from {which} yet. Next: pricelake run {site.name} --full"
            )


@dataclass
class _Page:
    url: str
    content_type: str | None
    body: bytes
    site: Site

    @classmethod
    def stored(cls, reply: Reply, site: Site) -> "_Page":
        return cls(reply["url"], reply["content_type"], reply["body"], site)

    @cached_property
    def candidates(self) -> Candidates:
        text, site = html_to_unicode(self.content_type, self.body)[1], self.site
        page = HtmlPage(text, self.url, locale=site.locale, currency=site.currency)
        return Candidates(PageLayout(page), {})


def make_lessons(
    home: Home, site: Site, url: str, typed: Mapping[TaughtField, str], known: Sequence[str]
) -> Taught:
    """Nothing is written. `known` are the URLs of the site's product pages."""
    url = _own_url(site, url)
    values = {name: meanings(name, text, site) for name, text in typed.items()}
    spread = set([one for one in known if one != url][:: max(len(known) // OTHER_PAGES, 1)])
    stored = islice(stored_replies(home.lake, site.name, spread), min(len(spread), OTHER_PAGES))
    others = [_Page.stored(reply, site).candidates for reply in stored]
    refusal = None
    try:
        for page in _versions(home, site, url):
            try:
                lessons = [_lesson(page, name, values[name], others) for name in values]
            except PricelakeError as error:
                refusal = error
            else:
                break
        else:
            assert refusal
            raise refusal from None
    except PricelakeError as error:
        earlier = f"{refusal}\nThat was its stored copy. " if refusal not in (None, error) else ""
        raise PricelakeError(f"{earlier}{error}\nNothing was changed.") from None
    return _tried(home, page, lessons)


def make_lesson_at(home: Home, site: Site, url: str, price: str, place: str) -> Taught:
    """Of the price that a user has pointed at. `place` is "REPLY_ID#NUMBER". Nothing is written."""
    url, (reply_id, _, number) = _own_url(site, url), place.rpartition("#")
    reply = stored_reply(home.lake, site.name, reply_id)
    if reply and urls.normalise(reply["url"]) == url and number.isdecimal():
        amounts = PageAmounts((page := _Page.stored(reply, site)).candidates)
        for one in amounts.all[int(number) :][:1]:
            if one.amount in (markup_amount(price), *meanings("price", price, site)):
                lesson = Lesson("price", page.url, _written(one.amount), amounts.pointed_at(one))
                return _tried(home, page, [lesson])
    raise PricelakeError(
        f"No stored copy of {url} has {price} at {place}. Open the page in the browser again, "
        "or leave out --place.\nNothing was changed."
    )


def _own_url(site: Site, typed: str) -> str:
    if site.spider:
        raise PricelakeError(
            f"{site.name} is read by your spider {site.spider}, which no lesson can change. "
            "Correct the spider, and `pricelake retract` the batches that it misread."
        )
    url = urls.normalise(typed.strip())
    if not url or url not in OwnHosts.of(site):
        example = f", such as one under {site.start_urls[0]}" if site.start_urls else ""
        raise PricelakeError(f"Give the whole URL of a product page of {site.name}{example}.")
    if site.bulk_url and not has_pages(site):
        raise PricelakeError(
            f"{site.name} is read only from its `bulk_url`, which no lesson can change. "
            "Add the shop's home page to `start_urls`, and teach it again."
        )
    return url


def meanings(name: TaughtField, typed: str, site: Site) -> list[Decimal] | list[str]:
    """What the user may mean: "1.299" is read as the page has it."""
    text = tidy(typed) or ""
    if name not in _AMOUNTS:
        if not text:
            raise PricelakeError(f"The {name} is empty. Give it as the page shows it.")
        return [text]
    numbers = [money.amount for money in find_money(text, locale=site.locale)]
    if len(numbers) != 1 or not numbers[0] or text.startswith("-"):
        raise PricelakeError(f"{text!r} is not an amount. Give one such as 73.90 or 73,90.")
    plain = [markup_amount(text.replace(",", mark)) for mark in (".", "")]
    is_three = len(text.replace(",", ".").rpartition(".")[2]) == 3
    return list(dict.fromkeys(filter(None, [*numbers, *(plain if is_three else ())])))


def _versions(home: Home, site: Site, url: str) -> Iterator[_Page]:
    """The page as it was stored, the latest first, and then as it is now."""
    for reply in islice(stored_replies(home.lake, site.name, {url}), OLDER_REPLIES):
        yield _Page.stored(reply, site)
    page = _Page(*fetch(home, site, url), site)
    if not read(page.body, page.url, content_type=page.content_type, generic=True).document:
        raise PricelakeError(f"{page.url} is no HTML page that can be read. Give a product's page.")
    yield page


def _lesson(
    page: _Page, name: TaughtField, values: Sequence[Decimal | str], others: list[Candidates]
) -> Lesson:
    for value in values:
        place: AmountPath | TextPath | None
        if isinstance(value, Decimal):
            place = lesson_choice.amount_place(page.candidates, value, others)
        else:
            place = lesson_choice.text_place(page.candidates, value, others)
        if place:
            return Lesson(name, page.url, _written(value), place)
    if name not in _AMOUNTS:
        raise PricelakeError(f"The {name} {values[0]!r} is not on {page.url}.")
    amounts = islice(lesson_choice.amounts_on(page.candidates).items(), MOST_LISTED)
    listed = "".join(f"\n  {format_amount(one):>10}  {tidy(at):.70}" for one, at in amounts)
    scripted = "" if page.site.render else " If scripts draw it, set `render: true` for the site."
    there = f"These amounts are:{listed}" if listed else f"It has no amount at all.{scripted}"
    raise PricelakeError(f"{_written(values[0])} is not on {page.url}. {there}")


def _tried(home: Home, page: _Page, lessons: list[Lesson]) -> Taught:
    """Refuse the lessons unless the page then gives what was taught."""
    site, shop = page.site, load_shop(home.lake, page.site.name)
    replaced = [old for old in shop.lessons if any(replaces(new, old) for new in lessons)]
    shop.lessons = [*(old for old in shop.lessons if old not in replaced), *lessons]
    shop.conclude(walked=False)
    found = read(
        page.body, page.url, content_type=page.content_type, site=site, home=home, shop=shop
    )
    offers = [one.offer for one in found.readings] if found.kind == "product" else []
    selected = selected_fields(page.candidates.page, site.fields)
    for lesson in lessons:
        name = lesson.field
        if name in selected:
            why = f"the site file's selector for `{name}` comes first. Remove it from `fields`"
        elif lesson.value.lower() in (_written(getattr(one, name)).lower() for one in offers):
            continue
        elif not offers:
            why = "it is not read as a product's page. Give a product's own page, and its --price"
        elif name == "list_price":
            why = "a list price must be above the price. Give the --price too"
        else:
            why = f"the page would still give {_written(getattr(offers[0], name)) or 'none'}"
        raise PricelakeError(
            f"Cannot teach {lesson.value} on {page.url}: {why}.\nNothing was changed."
        )
    return Taught(
        lessons,
        [one for one in replaced if one not in lessons],
        offers[0],
        list(_notes(site, lessons, offers[0])),
    )


def _notes(site: Site, lessons: list[Lesson], offer: Offer) -> Iterator[str]:
    if offer.price and not offer.currency:
        yield "The page names no currency. Set `currency` in the site file, then replay the site."
    for name in sorted({lesson.field for lesson in lessons}.intersection(site.fields)):
        yield f"Wherever the site file's selector for `{name}` matches, it comes first."
    if site.bulk_url:
        yield (
            "Crawls will now read the shop's pages in place of its `bulk_url`, which takes more "
            "requests. What was read from that interface is not corrected."
        )


def _written(value: Decimal | str | None) -> str:
    return format_amount(value) if isinstance(value, Decimal) else value or ""
