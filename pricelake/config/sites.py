"""The keys of a site file, HOME/sites/NAME.yaml, and the values that each may have."""

import re
from copy import copy
from decimal import Decimal
from typing import Annotated, Self

from babel import Locale, UnknownLocaleError
from parsel import Selector as Document
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from pricelake.config import yaml_file
from pricelake.config.flow import Function, Login, Steps, Variable, offer_field
from pricelake.config.requests import Cookies, Headers, Proxy
from pricelake.config.schedule import Schedule
from pricelake.config.secrets import Secret
from pricelake.config.store_urls import StoreUrls
from pricelake.config.yaml_file import Currency, Section
from pricelake.core import urls

Amount = Annotated[Decimal, Field(ge=0, lt=10**12, decimal_places=4)]


def site_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}", name) or ".." in name:
        raise ValueError(
            f"{name!r} cannot name a site. Use up to 63 letters, digits, '-', '_' and '.', "
            "starting with a letter or digit."
        )
    return name


def _start_url(url: str) -> str:
    if re.match(r"[^/]*//[^/?#]*@", url):
        raise ValueError("a URL here must not hold a user name or password. Remove it.")
    if not (resolved := urls.absolute(url)):
        raise ValueError(f"{url!r} is not an http(s) URL. Write one such as https://shop.example/.")
    return resolved


def _page(url: str) -> str:
    return urls.normalise(_start_url(url)) or url


def _query(words: str) -> str:
    if not 0 < len(words := " ".join(words.split())) <= 200:
        raise ValueError("a query has 1 to 200 characters. Write one such as `usb hub`.")
    return words


def _host(name: str) -> str:
    if re.search(r"[/@*]", name) or not (found := urls.host(f"http://{name}")):
        raise ValueError(f"{name!r} is not a host. Write one such as shop.example or nas:8080.")
    return found


def _locale(name: str) -> str:
    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"{name!r} is not a locale. Write one such as en_US or de_DE.") from None


def _country(code: str) -> str:
    if not code.isalpha() or code.upper() not in Locale("en").territories:
        raise ValueError(f"{code!r} is not an ISO 3166 code. Write one such as US or DE.")
    return code.upper()


def _percent(given: object) -> object:
    return given.removesuffix("%").strip() if isinstance(given, str) else given


def _tax_rate(percent: Decimal) -> Decimal:
    if 0 < percent < 1 or percent > 100:
        raise ValueError(f"{percent} is not a tax rate in percent. Write 19 for 19%.")
    return percent


def _setting(name: str) -> str:
    if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
        raise ValueError("a Scrapy setting has a name in capitals, such as DEPTH_LIMIT.")
    return name


def _arguments(given: object) -> object:
    """As text, which is how `scrapy crawl -a` gives them."""
    return yaml_file.as_typed(given) if isinstance(given, dict) else given


class Selector(Section):
    """Where a product page shows one field. A bare string is CSS."""

    css: str | None = None
    xpath: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_css(cls, given: object) -> object:
        return {"css": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        if bool(self.css) == bool(self.xpath):
            raise ValueError("give one of `css` and `xpath`.")
        try:
            page = Document("<p></p>")
            page.css(self.css) if self.css else page.xpath(self.xpath or "")
        except (ValueError, SyntaxError, RuntimeError) as error:
            raise ValueError(
                f"{self.css or self.xpath!r} is not a valid selector ({error}). "
                'Write CSS such as ".price", or {xpath: "//h1"}.'
            ) from None
        return self


class Throttle(Section):
    delay: float = Field(
        default=1, ge=0, le=3600, description="Give the seconds between requests, such as 1.5."
    )
    concurrency: int = Field(
        default=4, ge=1, le=32, description="Give how many requests may be open at once, 1 to 32."
    )


class Refresh(Section):
    details_days: float = Field(
        default=14,
        ge=0.001,
        le=3650,
        description="Give the most days between two readings of a product's page, such as 14.",
    )
    walk_days: float = Field(
        default=30,
        ge=0,
        le=3650,
        description="Give the days between whole walks, such as 30. With 0, every crawl is one.",
    )
    budget: int | None = Field(
        default=None,
        ge=5,
        description="Give the most requests of a crawl between walks, 5 or more, such as 500.",
    )


class Shipping(Section):
    flat: Amount | None = Field(
        default=None, description="Give what one order costs to ship, such as 4.95. 0 is free."
    )
    free_over: Amount | None = Field(
        default=None, description="Give the price from which shipping is free, such as 50."
    )


class Gate(Section):
    min_size_ratio: float = Field(
        default=0.5, ge=0, le=1, description="Give a share of the usual size, from 0 to 1."
    )
    price_ratio: tuple[float, float] = Field(
        default=(0.5, 2), description="Give the lowest and highest ratio, such as [0.5, 2]."
    )

    @field_validator("price_ratio")
    @classmethod
    def _around_one(cls, bounds: tuple[float, float]) -> tuple[float, float]:
        if not 0 <= bounds[0] <= 1 <= bounds[1]:
            raise ValueError("the bounds must lie either side of 1, such as [0.5, 2].")
        return bounds


class Site(Section):
    long_keys = ("flow", "login", "secrets", "functions")

    name: Annotated[str, AfterValidator(site_name)] = Field(exclude=True)
    start_urls: list[Annotated[str, AfterValidator(_start_url)]] = Field(
        description="List where to start, such as `start_urls: [https://shop.example/]`."
    )
    pages: list[Annotated[str, AfterValidator(_page)]] | None = Field(
        default=None, description="List the product pages to read, and no others are."
    )
    bulk_url: Annotated[str, AfterValidator(_start_url)] | None = Field(
        default=None, description="Give the URL of the shop's feed or list of products."
    )
    queries: list[Annotated[str, AfterValidator(_query)]] = Field(
        default=[], description="List what to search for, such as [usb hub]."
    )
    hosts: list[Annotated[str, AfterValidator(_host)]] = Field(
        default=[], description="List the shop's other hosts, such as [outlet.shop.example]."
    )
    public_hosts: list[Annotated[str, AfterValidator(_host)]] = Field(
        default=[], description="List the hosts that may not have a private address."
    )
    exclude: list[re.Pattern[str]] = Field(
        default=[], description="List regular expressions, such as ['/blog/']."
    )
    max_pages: int = Field(
        default=100_000, ge=1, description="Give the most requests that one crawl may send."
    )
    guess_urls: bool = Field(default=True, description="Write true or false.")
    currency: Currency | None = Field(default=None, description="Write a code such as USD.")
    locale: Annotated[str, AfterValidator(_locale)] | None = Field(
        default=None, description="Write one such as de_DE."
    )
    country: Annotated[str, AfterValidator(_country)] | None = Field(
        default=None, description="Write a code such as DE."
    )
    tax_included: bool | None = Field(default=None, description="Write true or false.")
    tax_rate: Annotated[Amount, BeforeValidator(_percent), AfterValidator(_tax_rate)] | None = (
        Field(default=None, description="Give a percentage, such as 19.")
    )
    shipping: Shipping = Field(
        default=Shipping(), description="Write `shipping: {flat: 4.95, free_over: 50}`."
    )
    headers: Headers = Field(default={}, description="Write `headers: {Store: berlin}`.")
    cookies: Cookies = Field(default={}, description="Write `cookies: {currency: EUR}`.")
    proxy: Proxy | None = Field(
        default=None, repr=False, description="Write one such as http://proxy:3128."
    )
    throttle: Throttle = Field(default=Throttle(), description="Write `throttle: {delay: 1}`.")
    shards: int = Field(
        default=1, ge=1, le=16, description="Give how many workers share a crawl, 1 to 16."
    )
    refresh: Refresh = Field(default=Refresh(), description="Write `refresh: {walk_days: 7}`.")
    fields: dict[Annotated[str, AfterValidator(offer_field)], Selector] = Field(
        default={}, description='Map fields to selectors, such as `price: {css: ".price"}`.'
    )
    schedule: Schedule = Field(
        default=Schedule(), description='Write `schedule: {cron: "0 6 * * *"}` or `{every: 6h}`.'
    )
    gate: Gate = Field(default=Gate(), description="Write `gate: {price_ratio: [0.5, 2]}`.")
    render: bool = Field(default=False, description="Write true or false.")
    flow: Steps = Field(default=[], description="List steps, such as `- get: /offers`.")
    login: Login | None = Field(default=None, description="Give its `steps` and `lapsed`.")
    secrets: dict[Variable, Secret] = Field(
        default={}, description="Write `secrets: {password: {env: SHOP_PASSWORD}}`."
    )
    functions: dict[Variable, Function] = Field(
        default={}, description='Write `functions: {net: "function($p) { $p div 1.19 }"}`.'
    )
    whole_shop: bool | None = Field(default=None, description="Write true or false.")
    spider: str | None = Field(
        default=None, min_length=1, description="Give the `name` of a spider in HOME/spiders/."
    )
    spider_args: Annotated[dict[str, str], BeforeValidator(_arguments)] = Field(
        default={}, description="Give each as text, such as `spider_args: {category: kettles}`."
    )
    scrapy_settings: dict[Annotated[str, AfterValidator(_setting)], JsonValue] = Field(
        default={}, description="Write `scrapy_settings: {DEPTH_LIMIT: 5}`."
    )
    stores: None = None
    """A key of the file, and never of a site: each store is read as a site of its own."""

    @property
    def has_session(self) -> bool:
        """Whether it is crawled step by step, with cookies. `pages` takes the place of a flow."""
        return bool(self.spider or (self.login if self.pages else self.flow))

    @property
    def named_urls(self) -> list[str]:
        return list(filter(None, [*self.start_urls, self.bulk_url, *(self.pages or ())]))

    @property
    def named_hosts(self) -> set[str]:
        """A crawl stays on these and their `www.` twins."""
        return {*self.hosts, *(urls.host(url) or "" for url in self.named_urls)}

    @property
    def plain_hosts(self) -> set[str]:
        """Those that the file does not name with https alone."""
        plain = (urls.host(url) or "" for url in self.named_urls if url.startswith("http:"))
        return {*self.hosts, *plain}

    @property
    def named_public_hosts(self) -> set[str]:
        """Those that `public_hosts` lists, which drops a `:80` even if the URL is https."""
        listed = {host.removesuffix(":80") for host in self.public_hosts}
        return {host for host in self.named_hosts if host.removesuffix(":80") in listed}

    @model_validator(mode="before")
    @classmethod
    def _starts_at_its_pages(cls, given: object) -> object:
        """A login begins at the first page's host. With no page left, nothing is crawled."""
        if not (isinstance(given, dict) and isinstance(pages := given.get("pages"), list)):
            return given
        if not pages or not given.get("start_urls"):
            hosts = (urls.absolute("/", str(page)) for page in pages[:1])
            given = copy(given)
            given["start_urls"] = list(filter(None, hosts))
        return given

    @model_validator(mode="after")
    def _fits_its_spider(self) -> Self:
        for key in ("spider_args", "scrapy_settings"):
            if getattr(self, key) and not self.spider:
                raise ValueError(f"`{key}` is for your own spider. Add `spider`, or remove it.")
        for key in ("pages", "bulk_url", "queries", "fields", "flow", "login", "functions"):
            if self.spider and getattr(self, key):
                raise ValueError(f"a `spider` chooses its own pages and fields. Remove `{key}`.")
        if self.spider and self.shards > 1:
            raise ValueError("a `spider` runs on one worker. Remove `shards`.")
        return self

    @model_validator(mode="after")
    def _fits_its_flow(self) -> Self:
        for key in ("login", "secrets", "functions", "whole_shop"):
            if getattr(self, key) and not (self.flow or self.spider) and self.pages is None:
                raise ValueError(f"`{key}` is for a flow. Add `flow`, or remove it.")
        if self.flow and self.bulk_url:
            raise ValueError("a crawl follows `flow` or reads `bulk_url`. Remove one.")
        if self.shards > 1 and (self.has_session or self.render):
            raise ValueError("a flow or a browser runs on one worker. Remove `shards`.")
        if self.whole_shop and self.queries:
            raise ValueError("a search does not show the whole shop. Remove `whole_shop`.")
        return self


class Store(Site):
    shop: str = Field(exclude=True)
    """The name of its file, which the shop's other stores share."""
    own_urls: StoreUrls = Field(default=StoreUrls(), exclude=True)


def shop_of(site: Site) -> str | None:
    return site.shop if isinstance(site, Store) else None


def urls_of(site: Site) -> StoreUrls:
    return site.own_urls if isinstance(site, Store) else StoreUrls()
