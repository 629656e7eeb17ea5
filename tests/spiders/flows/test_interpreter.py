"""Flows run in this process, against a shop that is a function."""

import asyncio
import html
import json
from decimal import Decimal
from textwrap import dedent
from urllib.parse import parse_qs, quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.http import Response

from pricelake.config.secrets import MASK
from pricelake.config.site_files import load_site
from pricelake.core.errors import PricelakeError
from pricelake.lake import batches, catalogue
from pricelake.spiders.flow import run_flow
from pricelake.spiders.flows import selection
from pricelake.spiders.flows.search_flow import search_flow
from pricelake.spiders.job import Job
from pricelake.spiders.middlewares.redirects import RedirectMiddleware
from pricelake.spiders.pipelines import BatchPipeline
from pricelake.spiders.replay import replay
from pricelake.spiders.secrets import Mask
from pricelake.spiders.status import CrawlStatus
from tests.shop_server import Reply, listing, product, publish, redirect, rows

SHOP = "http://shop.test"
PASSWORD = 'c0rrect h&rse/é"+'


class Ran:
    def __init__(self, home, text, pages, queries=(), **secrets):
        self.home, self.pages, self.asked, self.told = home, pages, [], []
        head = f"start_urls: [{SHOP}/]\ncurrency: EUR"
        (home.sites / "shop.yaml").write_text(f"{head}\n{dedent(text).strip()}\n")
        self.id = batches.new_batch_id("shop")
        site = load_site(home, "shop").model_copy(update={"queries": queries})
        job = Job(home.path, site, self.id, secrets=secrets, trace=True)
        status = CrawlStatus(self.told.append)
        status.mask = Mask(secrets.values())
        pipeline = BatchPipeline(job, status)
        asyncio.run(run_flow(job, status, self.download, pipeline.process_item))
        pipeline.close_spider()
        self.report, self.complete = (
            status.report,
            catalogue.find(home.lake, self.id).manifest.complete,
        )

    async def download(self, request):
        redirects = RedirectMiddleware()
        redirects.process_request(request)
        result = redirects.process_response(request, self.answer(request))
        return result if isinstance(result, Response) else await self.download(result)

    def answer(self, request):
        self.asked.append(request)
        reply = self.pages.get(request.url.removeprefix(SHOP), Reply(status=404))
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        return Response(request.url, reply.status, reply.headers, body, request=request)

    @property
    def paths(self):
        return [request.url.removeprefix(SHOP) for request in self.asked]

    def offers(self, *fields):
        assert not self.report.error
        return [tuple(row[f] for f in fields) for row in rows(self.home, self.id, "observations")]


def cards(*numbers, **more):
    return listing(*((f"/p/{n}", f"Kettle {n}", f"{n}.50") for n in numbers), **more)


SEARCH = """
    flow:
      - for: query
        in: $queries
        do:
          - submit: form
            fill: {q: "{$query}"}
          - pages: auto
            do:
              - read: products
"""
SEARCHED = {
    "/": '<form action="/s"><input name="q"><input type="hidden" name="t" value="1"></form>',
    "/s?t=1&q=a%26b+%7B%24x%7D": cards(1, 2, 3, next_url="/s?page=2"),
    "/s?page=2": cards(3, 4, 5),
    "/s?t=1&q=nothing": "<h1>No results found</h1>",
    **{f"/p/{n}": product(f"Kettle {n}", f"{n}.50") for n in (1, 2, 3, 5)},
}


def test_a_search_reads_every_result_once_and_is_never_complete(home):
    ran = Ran(home, SEARCH, SEARCHED, ["nothing", "a&b {$x}"])
    assert [name for name, kind in ran.offers("name", "kind") if kind == "page"] == [
        f"Kettle {n}" for n in (1, 2, 3, 5)
    ]
    assert ran.paths.count("/p/3") == ran.paths.count("/") == 1
    assert ran.report.outcomes["gone"] >= 1
    manifest = catalogue.find(home.lake, ran.id).manifest
    assert (manifest.whole, manifest.complete) == (False, False)


def test_a_later_run_spares_the_pages_that_cards_stand_for(home):
    publish(home, Ran(home, SEARCH, SEARCHED, ["a&b {$x}"]).id)
    again = Ran(home, SEARCH, SEARCHED, ["a&b {$x}"])
    checks = ["/p/1", "/p/2", "/p/3"]
    assert sorted(path for path in again.paths if path.startswith("/p/")) == [*checks, "/p/4"]


def test_a_product_page_that_fails_is_a_gap(home):
    ran = Ran(home, SEARCH, SEARCHED | {"/p/1": Reply(status=500)}, ["a&b {$x}"])
    failure, overlap = ran.report.notes
    assert failure == f"not complete: {SHOP}/p/1: HTTP 500"
    assert overlap.endswith("its pages overlap: they show 6 results, and 5 are distinct")
    assert not ran.report.error


def test_typed_offers_from_rows_with_functions_ranges_and_edits(home):
    (home.path / "functions").mkdir()
    (home.path / "functions/own.py").write_text("def shout(text):\n    return text.upper()\n")
    page = """<h1>Acme</h1><table>
        <tr><td><a href="/p/1">Saw <i>ad</i></a><td class=p><del>1.400,00</del> 1.299,00 €
            <td><b>Size</b> very <u>long</u> <b>End</b><td data-net="10.500">
        <tr><td><a href="/p/2">Axe</a><td class=p>on request</table>"""
    flow = """
        locale: de_DE
        functions:
          twice: "function($f, $x) { $f($f($x)) }"
          double: "function($x) { $x * 2 }"
        flow:
          - drop: td i
          - edit: td a
            attributes: {href: "/item{@href}"}
          - set: {brand: h1}
          - for: row
            in: tr
            do:
              - offer:
                  name: a
                  url: a
                  price: .p
                  brand: $shout($brand)
                  shipping: ./td/@data-net
                  min_order: $twice($double, 3)
                  seller: {xpath: "for-each($brand, $shout) || '!'"}
                  description: {between: [b, b]}
    """
    ran = Ran(home, flow, {"/": page})
    assert ran.offers("name", "url", "price", "currency", "shipping", "description") == [
        ("Saw", f"{SHOP}/item/p/1", 1299, "EUR", Decimal("10.5"), "very long"),
        ("Axe", f"{SHOP}/item/p/2", None, None, None, None),
    ]
    assert set(ran.offers("brand", "min_order", "seller")) == {("ACME", 12, "ACME!")}
    assert len(rows(home, ran.id, "replies")) == 1


@pytest.mark.parametrize(
    "page",
    [
        "<html><body><h1>Saw</h1></body></html><script>count()</script><b>9 €</b>",
        "<html><head></head></html><!-- 1 --> text <h1>Saw</h1></html><b>9 €</b>",
        "<html><h1>Saw</h1></html><html><head><title>Two</title></head><body><b>9 €</b></html>",
    ],
)
def test_markup_after_the_end_of_a_page_is_part_of_it(home, page):
    flow = "flow: [{offer: {name: h1, price: /html/body/b}}]"
    assert Ran(home, flow, {"/": page}).offers("name", "price") == [("Saw", 9)]


def test_json_is_posted_and_read_with_a_cursor(home):
    def api(request):
        asked = json.loads(request.body)
        assert asked["q"] == 'x"y'
        item = {"id": asked["page"], "title": "<b>Saw</b>", "cost": "1.250", "left": 0}
        return json.dumps({"items": [item], "more": asked["page"] < 2})

    flow = """
        locale: de_DE
        flow:
          - set: {page: 1}
          - while: (if ($page = 1) then true() else ?more)
            do:
              - post: /api
                json: {q: "{$queries[1]}", page: "{$page}"}
              - for: item
                in: ?items
                do:
                  - offer: {name: "?title", sku: "?id", price: "?cost", availability: "?left > 0"}
              - set: {page: $page + 1}
    """
    ran = Ran(home, flow, {"/": "<p>", "/api": api}, ['x"y'])
    assert ran.offers("name", "sku", "price", "availability") == [
        ("<b>Saw</b>", sku, Decimal("1.25"), "out_of_stock") for sku in "12"
    ]


def test_options_branches_and_the_encoding_of_forms(home):
    form = """<form method=post action=/list><input name=off disabled><input name=n value=é>
        <select name=c><option value="">All<option value=7>Tea<option>Jam</select>
        <button name=go value=a></button><button name=go value=b id=b></button></form>"""
    start = Reply(form.encode("cp1252"), headers={"Content-Type": "text/html; charset=cp1252"})
    flow = """
        flow:
          - for: choice
            in: select option
            do:
              - if: $choice[not(@value = '')]
                then:
                  - {submit: form, fill: {c: "{$choice}"}, click: "#b"}
                else:
                  - get: /all/{'a/b?'}
    """
    ran = Ran(home, flow, {"/": start, "/list": "<p>", "/all/a%2Fb%3F": "<p>"})
    assert not ran.report.error
    assert [r.body for r in ran.asked[2:]] == [b"n=%E9&c=7&go=b", b"n=%E9&c=Jam&go=b"]


@pytest.mark.parametrize(
    ("start", "kept", "then", "price", "right"),
    [
        ("<p title=1.250>", "p::attr(title)", "<p>", "$p", "1.25"),
        ("<p title=1.250>", "(normalize-space(//p/@title))", "<p>", "{text: '{$p}'}", "1.25"),
        ('{"p": "1.250"}', "?p", "<p>", "(string($p))", "1.25"),
        ("<p id=a>1.250", "(string(//p[@id]))", "{}", "$p", "1250"),
        ("<p>", "p", "<del><b>20 €</b></del><b>10 €</b>", "b", "10"),
        ("<p>", "p", "<b> <i>now</i> 10 €</b>", "'b::text'", "10"),
    ],
)
def test_an_amount_is_read_as_where_it_was_written(home, start, kept, then, price, right):
    offer = f"offer: {{name: {{text: Saw}}, price: {price}}}"
    flow = f"locale: de_DE\nflow:\n- set: {{p: '{kept}'}}\n- get: /2\n- {offer}"
    assert Ran(home, flow, {"/": start, "/2": then}).offers("price") == [(Decimal(right),)]


def test_a_form_is_sent_as_a_browser_sends_it(home):
    form = """<form id=f method=post action=/s accept-charset=latin1><input type=button name=b>
        <select name=c><option value=6>Jam<option value=7>Green tea</select>
        <button name=go></button></form><input form=f name=q>"""
    flow = "flow: [{submit: form, fill: {c: Green tea, q: é}}]"
    assert Ran(home, flow, {"/": form, "/s": "<p>"}).asked[1].body == b"c=7&q=%E9&go="


def test_the_written_flow_finds_a_field_that_stands_outside_its_form(home):
    page = "<form id=s action=/search role=search></form><input form=s type=search name=q>"
    assert Ran(home, search_flow(page, SHOP), {"/": page}, ["tea"]).paths[1] == "/search?q=tea"


@pytest.mark.parametrize("step", ["{submit: form, fill: {q: $query}}", "get: /s?q=$query&n=1"])
def test_a_variable_without_braces_is_refused(home, step):
    with pytest.raises(PricelakeError, match=r'write "\{\$query\}"'):
        Ran(home, f"flow:\n- {step}", {})


def test_a_next_link_is_sent_in_its_pages_encoding(home):
    body = cards(1, 2, 3, next_url="/s?q=é&page=2").encode("cp1252")
    start = Reply(body, headers={"Content-Type": "text/html; charset=cp1252"})
    assert Ran(home, "flow: [{pages: auto, do: []}]", {"/": start}).paths[1] == "/s?q=%E9&page=2"


def test_a_next_page_with_no_offer_is_a_gap(home):
    pages = {"/": cards(1, 2, 3, next_url="/2"), "/2": "<p>"}
    [note] = Ran(home, "flow: [{pages: auto, do: [{read: page}]}]", pages).report.notes
    assert note == f"not complete: line 3: no offer was read on the page {SHOP}/2"


NEXT = '<form method=post action="%s"><button name=page value=%d>Next</button></form>'


@pytest.mark.parametrize(
    ("pages", "control", "last", "requests", "complete"),
    [
        ("auto", NEXT % ("/", 2), "", 2, True),
        ("auto", NEXT % ("/", 2), NEXT % ("/", 3), 3, False),
        ("auto", NEXT % ("/other", 2), "", 1, False),
        ("button", NEXT % ("/other", 2), "<form><button disabled>Next</button></form>", 2, True),
        ("auto", '<a href="javascript:go(2)">Next</a>', "", 1, False),
    ],
)
def test_paging_by_a_button_is_followed_or_told(home, pages, control, last, requests, complete):
    def shop(request):
        more = last if request.body else control
        return cards(*((4, 5, 6) if request.body else (1, 2, 3))).replace("<body>", f"<body>{more}")

    flow = f"whole_shop: true\nflow: [{{pages: {pages}, do: [{{read: page}}]}}]"
    ran = Ran(home, flow, {"/": shop, "/other": shop})
    assert (len(ran.paths), ran.complete) == (requests, complete)
    assert len(ran.offers("name")) == 3 * min(requests, 2)


RANGE = """
    whole_shop: true
    flow:
      - for: n
        in: (1 to %s)
        limit: 3
        do:
          - try:
              - get: /p/{$n}
              - read: page
"""


@pytest.mark.parametrize(("last", "complete"), [(3, True), (4, False)])
def test_a_range_passes_over_what_is_gone_and_a_cut_one_is_not_complete(home, last, complete):
    ran = Ran(home, RANGE % last, {"/": "<p>", "/p/1": product("A"), "/p/3": product("C")})
    assert ran.offers("name") == [("A",), ("C",)]
    assert ran.complete == complete


@pytest.mark.parametrize(
    "loop", ["pages: a, limit: 1", "pages: a", "while: a, limit: 2"], ids=["cut", "ring", "while"]
)
def test_an_endless_loop_ends_and_is_not_complete(home, loop):
    flow = f"whole_shop: true\nflow: [{{{loop}, do: [{{expect: a}}]}}]"
    ran = Ran(home, flow, {"/": '<a href="/2">', "/2": '<a href="/">'})
    assert (ran.report.error, ran.complete) == (None, False)
    assert "line 4" in ran.report.notes[0]


@pytest.mark.parametrize(
    ("step", "url", "cause"),
    [
        ("follow: a.none", "/", "nothing matches `a.none`"),
        ("get: /none", "/none", "HTTP 404"),
        ("try: [{get: /down}]", "/down", "HTTP 500"),
        ("{submit: form, fill: {qq: x}}", "/", "the form has no field 'qq'. It has: q"),
        ("submit: h1", "/", "not a <form>"),
        ("set: {a: $typo}", "/", "typo"),
        ("get: /p/{'..'}", "/", "cannot be part of a URL"),
        ("{for: x, in: h1, do: [{offer: {name: .}}]}", "/", "to tell it apart"),
        ("{for: x, in: [a, b], do: [{offer: {name: $x}}]}", "/", "to tell it apart"),
        ("{for: x, in: h1, do: [{offer: {name: ., sku: //option}}]}", "/", "the whole page"),
        ("{submit: form, fill: {s: c}}", "/", "has no option 'c'. It has: a, b"),
        ("expect: (1 to 2000000)", "/", "a range may have 1,000,000 numbers"),
        ("expect: (some $x in 1 to 9999, $y in 1 to 9999 satisfies $x < 0)", "/", "took more"),
    ],
)
def test_a_broken_step_names_its_line_url_and_cause(home, monkeypatch, step, url, cause):
    monkeypatch.setattr(selection, "MAX_SECONDS", 0.3)
    form = "<form><input name=q><select name=s><option>a<option>b</select></form>"
    pages = {"/": f"<h1>Hi</h1>{form}", "/down": Reply(status=500)}
    error = Ran(home, f"flow:\n- expect: h1\n- {step}", pages).report.error
    assert error.startswith(f"the flow of shop, line 5, at {SHOP}{url}: ")
    assert cause in error


def test_a_wall_blocks_the_run_even_inside_try(home):
    report = Ran(home, "flow: [{try: [{get: /x}]}]", {"/": "<p>", "/x": Reply(status=403)}).report
    assert "a bot wall" in report.blocked


class Members:
    """A shop whose login is a GET form, which echoes the password, and whose session is short."""

    FLOW = """
        secrets: {password: {env: UNUSED}}
        login:
          lapsed: "#login"
          steps:
            - get: /login
            - {submit: "#login", fill: {pw: "{$password}"}}
        flow:
          - for: n
            in: [1, 2, 3]
            do:
              - get: /form
              - submit: form
              - set: {shown: .echo}
              - read: page
              - offer: {name: h1, description: .echo}
    """

    def __init__(self):
        self.logins = self.left = 0
        echo = f"<p class=echo>{html.escape(PASSWORD)}</p><script>{json.dumps(PASSWORD)}</script>"
        self.pages = {
            "/": "<p>",
            "/login": '<form id=login action="/in"><input name=pw type=password></form>',
            "/in?pw=wrong-word": redirect("/login"),
            f"/in?pw={quote_plus(PASSWORD)}": self.log_in,
            "/form": lambda _: f"<form method=post action=/p><input name=t value={self.logins}>",
            "/p": self.members_only,
            f"/p/{quote(PASSWORD)}": product("Saw").replace("<body>", f"<body>{echo}"),
        }

    def log_in(self, request):
        self.logins, self.left = self.logins + 1, 2
        return "<p>Welcome"

    def members_only(self, request):
        if not self.left or parse_qs(request.body.decode())["t"] != [str(self.logins)]:
            return Reply(status=403)
        self.left -= 1
        return redirect(f"/p/{quote(PASSWORD)}")


def test_an_expired_session_is_renewed_and_no_secret_is_left_behind(home):
    shop = Members()
    ran = Ran(home, shop.FLOW, shop.pages, password=PASSWORD)
    assert (len(ran.offers("name")), shop.logins) == (6, 2)
    tables = [rows(home, ran.id, table) for table in ("observations", "fetches", "replies")]
    for trail in (*tables, ran.told):
        assert MASK in repr(trail)
        assert "c0rrect" not in repr(trail)


def test_a_refused_login_is_tried_once(home):
    shop = Members()
    ran = Ran(home, shop.FLOW, shop.pages, password="wrong-word")
    assert "line 8" in ran.report.error
    assert "the login failed" in ran.report.error
    assert ran.paths == ["/login", "/in?pw=wrong-word", "/login"]


@settings(max_examples=25)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Z"]), min_size=8, max_size=12))
def test_a_secret_is_hidden_however_it_is_spelled(secret):
    hide = Mask([secret])
    twice = quote(quote_plus(secret))
    for spelled in (secret, quote(secret), twice, html.escape(secret), json.dumps(secret)[1:-1]):
        assert MASK in hide(spelled)


def test_a_short_secret_leaves_prices_and_words_alone():
    assert Mask(["1299", "bob"])("1299.00 bobbin 5.1299 pin=1299&u=bob") == (
        f"1299.00 bobbin 5.1299 pin={MASK}&u={MASK}"
    )


def test_replay_reads_edited_pages_again_and_leaves_typed_offers(home):
    page = '<h1>Saw</h1><p class="price">€99</p><p class="price own">€12</p>Shipping: <b>€7</b>'
    pages = {"/": page + "<button>Add to cart</button>"}
    read = Ran(home, "flow: [{drop: '.price:not(.own)'}, {read: page}]", pages)
    typed = Ran(home, "flow: [{offer: {name: h1, price: .own}}, {read: page}]", pages)
    assert read.offers("price") == [(12,)]
    for ran in (read, typed):
        publish(home, ran.id)
    assert list(replay(home, "shop")) == []
    with (home.sites / "shop.yaml").open("a") as file:
        file.write("fields: {price: b}\n")
    [corrected] = replay(home, "shop")
    assert catalogue.find(home.lake, corrected).manifest.supersedes == [read.id]
    assert [row["price"] for row in rows(home, corrected, "observations")] == [7]
