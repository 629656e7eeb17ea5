"""The stored reply behind a price or a doubt, and teaching by pointing at an amount in it."""

import threading
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Path, Request, Response
from pydantic import BaseModel, Field

from pricelake.config.site_files import load_site
from pricelake.config.sites import Site
from pricelake.core import urls
from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import format_amount
from pricelake.core.text import tidy
from pricelake.lake import catalogue, lessons, renames
from pricelake.lake.home import Home
from pricelake.lake.scratch import scratch_folder
from pricelake.pricing import evidence_archive
from pricelake.pricing.evidence import Evidence, Expired, Imported, NoEvidence, find_evidence
from pricelake.search.warehouse import Warehouse
from pricelake.web.access import Editor, user_of
from pricelake.web.published import Current, NotFound, home_of
from pricelake.web.queries import FromQuery, Params, select
from pricelake.web.rendering import TEMPLATES, render
from pricelake.web.writes import start_job

routes = APIRouter()
TEMPLATES.filters["format_amount"] = format_amount
OfferId = Annotated[int, Path(ge=0, lt=2**63)]
_ONE_LINE = r"^[^\x00-\x1f]*$"
_one_at_a_time = threading.Lock()
"""Finding a price's reply loads tables of the build, and any reader may ask for it."""

_OFFER = """
    FROM offers WHERE offer_id = coalesce(
        (SELECT any_value(id) FROM id_aliases WHERE kind = 'offer' AND old_id = $1), $1
    )"""
_REJECTED = """
    SELECT observation ->> 'reply_id' AS reply_id FROM quarantine
    WHERE site = ? AND source = ? AND batch_id = coalesce(?, batch_id)
    ORDER BY batch_id DESC, row_number LIMIT 1"""


class EvidenceParams(Params):
    on: date | None = None


class PageParams(Params):
    site: str = Field(max_length=63)
    url: str = Field(max_length=8000, pattern=_ONE_LINE)
    batch: str | None = Field(default=None, max_length=200)


class TeachForm(PageParams):
    price: str = Field(default="", max_length=100)
    """As it was typed."""
    place: str | None = Field(default=None, pattern=r"^[\d.]{1,30} [\w.-]{1,200}/\d+#\d{1,6}$")
    """The amount that was clicked, and then its --place."""


class Offer(BaseModel):
    offer_id: int
    product_id: int | None
    site: str
    name: str | None
    sku: str | None
    url: str | None


@dataclass(frozen=True)
class Stored:
    reply_id: str
    url: str
    fetched_at: datetime
    content_type: str | None
    body: bytes


@routes.get("/offers/{offer_id}/evidence")
def evidence_page(
    request: Request, warehouse: Current, offer_id: OfferId, params: FromQuery[EvidenceParams]
) -> Response:
    if not (offers := select(warehouse, Offer, _OFFER, offer_id)):
        raise NotFound(f"There is no offer {offer_id}.")
    [offer] = offers
    try:
        with _one_at_a_time:
            found = find_evidence(home_of(request), offer.offer_id, params.on)
    except NoEvidence as error:
        why = {Imported: "imported", Expired: "expired"}.get(type(error), "none")
        url = None if why == "imported" else offer.url
        return _page(request, offer.site, url, None, offer, missing=why, detail=str(error))
    stored = Stored(found.reply_id, found.url, found.fetched_at, found.content_type, found.body)
    return _page(request, offer.site, found.url, stored, offer, found, on=params.on)


@routes.get("/offers/{offer_id}/evidence.zip")
def download_evidence(
    request: Request, _: Editor, offer_id: OfferId, params: FromQuery[EvidenceParams]
) -> Response:
    """The reply as it came, whose scripts and hidden fields are not for every reader."""
    with _one_at_a_time:
        found = find_evidence(home_of(request), offer_id, params.on)
    name = f"evidence-{found.offer_id}-{found.fetched_at:%Y-%m-%d}.zip"
    with scratch_folder() as folder:
        evidence_archive.write(found, path := folder / name)
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/zip")


@routes.get("/stored-page")
def stored_page(request: Request, warehouse: Current, params: FromQuery[PageParams]) -> Response:
    """A product's page as a batch had it in quarantine, or else as it was last stored."""
    return _page(request, params.site, params.url, _stored(request, warehouse, params))


@routes.post("/teach")
def teach(request: Request, warehouse: Current, form: Annotated[TeachForm, Form()]) -> Response:
    from pricelake.spiders.teach import meanings

    site = load_site(home_of(request), form.site)
    if form.place:
        price, place = form.place.split()
        options = [f"--price={price}", f"--place={place}"]
    else:
        price = tidy(form.price) or ""
        options = [f"--price={price}"]
        try:
            meanings("price", price, site)
        except PricelakeError as error:
            stored = _stored(request, warehouse, form)
            return _page(request, site.name, form.url, stored, typed=price, mistake=str(error))
    action = f"Teach {site.name} the price {price} on {form.url}"
    return start_job(request, action, ["teach", *options, "--", site.name, form.url], _path(form))


@routes.post("/forget")
def forget(request: Request, form: Annotated[PageParams, Form()]) -> Response:
    site = load_site(home_of(request), form.site)
    command = ["teach", "--forget", "--", site.name, form.url]
    return start_job(request, f"Forget what {form.url} taught {site.name}", command, _path(form))


def _path(page: PageParams) -> str:
    return "/stored-page?" + urlencode({"site": page.site, "url": page.url})


def _stored(request: Request, warehouse: Warehouse, page: PageParams) -> Stored | None:
    from pricelake.spiders.stored_pages import stored_replies, stored_reply

    if not warehouse.sql("FROM site_health WHERE site = ?", [page.site]):
        raise NotFound(f"There is no site {page.site}.")
    lake = home_of(request).lake
    rows = warehouse.sql(_REJECTED, [page.site, page.url, page.batch])
    rejected = filter(None, (stored_reply(lake, page.site, row["reply_id"] or "") for row in rows))
    latest = stored_replies(lake, page.site, {page.url, urls.normalise(page.url) or page.url})
    with lake.storage_errors():
        reply = next(chain(rejected, latest) if page.batch else chain(latest, rejected), None)
    return Stored(**reply) if reply else None


def _page(
    request: Request,
    site_name: str,
    url: str | None,
    stored: Stored | None,
    offer: Offer | None = None,
    evidence: Evidence | None = None,
    **values: object,
) -> Response:
    from pricelake.spiders.urls.hosts import OwnHosts
    from pricelake.web import reply_view

    home, may_edit = home_of(request), user_of(request).may_edit
    try:
        site = load_site(home, site_name)
    except PricelakeError:
        site = None
    taught = lessons.read(home.lake, site_name) if site else []
    view, name = None, offer.name if offer else None
    private = None if may_edit or not stored else _why_private(home, site, stored)
    is_card = bool(evidence and evidence.kind != "page")
    if stored and not private:
        text = reply_view.text_of(stored.content_type, stored.body)
        price: Decimal | None = evidence.price if evidence else None
        page = reply_view.parse_page(text, stored.url, site or Site(name=site_name, start_urls=[]))
        if not page:
            view = reply_view.data_view(text, price, [offer.sku, offer.name] if offer else [])
        elif is_card and offer and price:
            view = reply_view.card_view(page, price, offer.url)
        else:
            view = reply_view.product_view(page, price, taught)
            name = name or page.found.layout.name
    is_own_page = not (is_card or (view and not view.is_page))
    # A lesson is made on the product's own page, whichever reply gave the price.
    product_url = url if is_own_page or not offer else offer.url
    may_teach = may_edit and site and product_url and product_url in OwnHosts.of(site)
    # An `offer` step comes before any lesson, and a user's spider takes none.
    if (evidence and evidence.extractor == "flow") or (site and site.spider):
        may_teach = False
    defaults: dict[str, Any] = dict.fromkeys(("missing", "detail", "on", "typed", "mistake"))
    return render(
        request,
        "evidence.html",
        400 if "mistake" in values else 200,
        **defaults | values,
        site=site_name,
        url=url,
        name=name,
        offer=offer,
        evidence=evidence,
        stored=stored,
        view=view,
        private=private,
        is_own_page=is_own_page,
        teach_url=product_url if may_teach else None,
        lessons=[one for one in taught if one.url == url],
    )


def _why_private(home: Home, site: Site | None, stored: Stored) -> str | None:
    """A reader is shown only what anyone could fetch from that URL."""
    if not site:
        return "The site's file is missing or broken, so it is not known whether it logs in."
    if site.name == renames.own_site(home):
        return "It is from your own shop, and may hold costs."
    crawl = catalogue.find(home.lake, stored.reply_id.partition("/")[0]).manifest
    if crawl.is_by_spider:
        return "It was fetched by your own spider, which may have logged in."
    if site.flow or site.login or crawl.had_session:
        return "It was fetched by a flow or behind a login, and may hold an account's details."
    if site.headers or site.cookies or crawl.had_headers:
        return "It was fetched with headers or cookies, and may hold an account's details."
    return None
