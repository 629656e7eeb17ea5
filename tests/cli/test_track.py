"""`track --file` from the list to the marts, against shops on loopback."""

import json

import pytest

from pricelake import pipeline
from pricelake.config.site_files import load_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue
from tests.batches import ask, land_own
from tests.shop_server import Reply, ShopServer, links, listing, product, redirect, rows, write_site

pytestmark = pytest.mark.slow

STATES = "SELECT sku, state, price FROM tracked_urls"
RIVALS = "SELECT sku, min_price FROM price_position WHERE rival_count > 0 ORDER BY sku"
BROKEN = Reply(status=500)


def variants(path, name, **prices):
    items = [
        {
            "@type": "Product",
            "name": name,
            "size": size,
            "sku": f"{name}-{size}",
            "offers": {
                "@type": "Offer",
                "url": f"{path}?variant={number}",
                "priceCurrency": "EUR",
                **({"price": price} if price else {"availability": "OutOfStock"}),
            },
        }
        for number, (size, price) in enumerate(prices.items(), 1)
    ]
    data = {"@context": "https://schema.org", "@type": "ProductGroup", "name": name}
    script = json.dumps(data | {"hasVariant": items})
    return (
        f'<html lang="en"><title>{name}</title><script type="application/ld+json">{script}'
        f"</script><body><h1>{name}</h1></body></html>"
    )


def own(home, *skus):
    items = [{"sku": sku, "name": f"Own item {sku * 3}", "price": 50} for sku in skus]
    land_own(home, items, currency="EUR")


def track(cli, tmp_path, items, *options):
    path = tmp_path / "urls.csv"
    path.write_text("sku,url\n" + "".join(f"{sku},{url}\n" for sku, url in items.items()))
    return cli("track", "--file", path, "--delay", 0, *options)


def same_when_full(home):
    queries = ("FROM tracked_urls", RIVALS)
    before = [ask(home, query) for query in queries]
    pipeline.build(home, full=True)
    return before == [ask(home, query) for query in queries]


def test_only_the_listed_pages_are_read_and_each_is_tied_to_its_sku(home, cli, tmp_path):
    shirt = variants("/shirt", "Shirt", S="10.00", M="12.00", L="14.00")
    pages = {
        "/": links("/other"),
        "/kettle": product("Kettle", "20.00").replace(
            "</body>", '<a href="/other">More</a></body>'
        ),
        "/old": redirect("/toaster"),
        "/toaster": product("Toaster", "30.00"),
        "/broken": BROKEN,
        "/about": links("/other"),
        "/home": redirect("/"),
    }
    with ShopServer(pages, lambda path: shirt if path.startswith("/shirt") else None) as shop:
        paths = {
            "A": "/kettle?utm_source=mail",
            "B": "/old",
            "C": "/shirt?variant=2",
            "D": "/shirt?variant=3",
            "E": "/dead",
            "F": "/broken",
            "G": "/about",
            "H": "/home",
            "I": "/shirt",
            "J": "/shirt?variant=9",
        }
        items = {sku: shop.url + path for sku, path in paths.items()} | {"K": "see website"}
        assert "urls.csv, line 12: 'see website' is not a URL" in track(cli, tmp_path, items).err
        assert not shop.paths
        assert [state for _, state, _ in ask(home, STATES)] == ["waiting"] * 10 + ["error"]

        cli("run")
        assert not {"/other", "/sitemap.xml", "/shirt?variant=2"} & set(shop.paths)
        assert ask(home, STATES) == [
            ("A", "ok", 20),
            ("B", "ok", 30),
            ("C", "ok", 12),
            ("D", "ok", 14),
            ("E", "gone", None),
            ("F", "error", None),
            ("G", "no_price", None),
            ("H", "gone", None),
            ("I", "no_price", None),
            ("J", "gone", None),
            ("K", "error", None),
        ]
        own(home, *items)
        cli("build")
        assert ask(home, RIVALS) == [("A", 20), ("B", 30), ("C", 12), ("D", 14)]
        assert ask(home, "SELECT count(*) FROM matches WHERE decision = 'confirmed'") == [(4,)]

        pages |= {"/kettle": redirect("/urn"), "/urn": product("Urn", "99.00")}
        pages |= {"/broken": product("Lamp", "40.00"), "/toaster": BROKEN}
        shirt = variants("/shirt", "Shirt", S="10.00", M="11.00")
        cli("run")
    assert ask(home, STATES)[:6] == [
        ("A", "gone", None),
        ("B", "error", None),
        ("C", "ok", 11),
        ("D", "gone", None),
        ("E", "gone", None),
        ("F", "ok", 40),
    ]
    assert ask(home, RIVALS) == [("B", 30), ("C", 11), ("F", 40)]
    assert same_when_full(home)

    [(site,)] = ask(home, "SELECT DISTINCT site FROM tracked_urls WHERE site IS NOT NULL")
    cli("match", "split", "mine:F", f"{site}:Lamp", "--no-build")
    cli("site", "rename", site, "rival")
    assert ask(home, RIVALS) == [("B", 30), ("C", 11)]
    shown = "SELECT site, state, is_matched FROM tracked_urls WHERE sku = 'F'"
    assert ask(home, shown) == [("rival", "ok", False)]


def test_a_site_of_one_or_two_pages_passes_the_gate_whatever_one_page_does(home, cli, tmp_path):
    own(home, "A", "B", "C")
    sizes = dict.fromkeys(("XS", "S", "M", "L", "XL"), "10.00")
    pages = {"/b": product("Toaster", "30.00"), "/c": variants("/c", "Shirt", **sizes)}
    with ShopServer({"/a": product("Kettle", "20.00")}) as one, ShopServer(pages) as two:
        items = {"A": f"{one.url}/a", "B": f"{two.url}/b", "C": f"{two.url}/c"}
        track(cli, tmp_path, items, "--no-build")
        cli("run")
        assert ask(home, RIVALS) == [("A", 20), ("B", 30), ("C", 10)]

        one.pages["/a"] = Reply(status=403)
        pages |= {"/b": product("Toaster", "31.00")}
        pages |= {"/c": variants("/c", "Shirt", **dict.fromkeys(sizes))}
        cli("run")
        assert ask(home, STATES) == [("A", "error", None), ("B", "ok", 31), ("C", "no_price", None)]
        failed = "SELECT reason FROM site_health WHERE state = 'failed'"
        assert ask(home, failed) == [("none of its pages could be read",)]

        del one.pages["/a"]
        pages |= {"/b": product("Toaster", "32.00"), "/c": Reply(status=410)}
        cli("run")
    assert ask(home, STATES) == [("A", "gone", None), ("B", "ok", 32), ("C", "gone", None)]
    assert ask(home, RIVALS) == [("B", 32)]
    assert same_when_full(home)


def test_a_host_that_is_closed_to_crawlers_costs_only_its_pages(home, cli, tmp_path):
    with (
        ShopServer({"/robots.txt": "User-agent: *\nDisallow: /"}) as closed,
        ShopServer({"/robots.txt": Reply(status=503)}) as down,
    ):
        track(cli, tmp_path, {"A": f"{closed.url}/a", "B": f"{down.url}/b"}, "--no-build")
        cli("run")
        assert set(closed.paths + down.paths) == {"/robots.txt"}
    found = ask(home, "SELECT state, contains(detail, 'robots.txt') FROM tracked_urls")
    assert found == [("error", True)] * 2


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"flow": [{"get": "/"}, {"read": "page"}]},
        {"pages": [], "login": {"steps": [{"get": "/in"}], "lapsed": "#login"}},
    ],
    ids=["shop", "flow", "login"],
)
def test_a_known_site_reads_the_pages_and_a_dead_one_costs_only_itself(home, cli, tmp_path, keys):
    own(home, "A", "B", "C")
    cards = [(f"/p/{n}", f"Mug {n}", "5.00") for n in ("red", "blue", "green")]
    pages = {"/": listing(*cards), "/in": links(), "/a": product("Kettle", "20.00"), "/b": BROKEN}
    with ShopServer(pages | {url: product(name, price) for url, name, price in cards}) as shop:
        if "pages" in keys:
            keys = keys | {"pages": [f"{shop.url}/p/red"]}
        write_site(home, shop.url, **keys)
        cli("run")
        track(cli, tmp_path, {"C": f"{shop.url}/c", "B": f"{shop.url}/b", "A": f"{shop.url}/a"})
        cli("run")
    assert list(site_files(home)) == ["shop"]
    assert ask(home, STATES) == [("C", "gone", None), ("B", "error", None), ("A", "ok", 20)]
    assert ask(home, RIVALS) == [("A", 20)]
    mugs = ask(home, "SELECT count(*) FROM offers WHERE fresh AND name LIKE 'Mug%'")
    assert mugs == [(1 if "pages" in keys else 3,)]
    assert same_when_full(home)


@pytest.mark.parametrize("loop", ["for", "start_urls"])
def test_a_dead_page_costs_a_flow_only_its_round(home, loop):
    with ShopServer({"/a": product("Kettle"), "/b": Reply(status=400)}) as shop:
        pages = [f"{shop.url}/{page}" for page in "cba"]
        keys = {"start_urls": pages, "flow": [{"read": "page"}]}
        if loop == "for":
            steps = [{"get": "/{$page}"}, {"read": "page"}]
            keys = {"flow": [{"for": "page", "in": list("cba"), "do": steps}]}
        write_site(home, shop.url, whole_shop=True, **keys)
        shop.pages["/"] = links()
        batch_id = pipeline.crawl(home, "shop")
        assert [row["name"] for row in rows(home, batch_id, "observations")] == ["Kettle"]
        assert not catalogue.find(home.lake, batch_id).manifest.complete

        del shop.pages["/a"]
        with pytest.raises(PricelakeError, match="/c: HTTP 404"):
            pipeline.crawl(home, "shop")


def test_doubtful_pages_hold_no_batch_and_can_be_taught(home, cli, tmp_path):
    def page(price):
        body = (
            '<html lang="en"><title>Tea</title><body><h1>Green tea</h1>'
            f'<p class="price">€{price}</p><p>Tin: <b class="tin">€1{price}</b></p>'
            "<button>Add to cart</button></body></html>"
        )
        return Reply(body, headers={"ETag": '"1"'})

    own(home, "A", "B")
    with ShopServer({"/tea?size=s": page("4.00"), "/tea?size=l": page("7.00")}) as shop:
        track(cli, tmp_path, {"A": f"{shop.url}/tea?size=s", "B": f"{shop.url}/tea?size=l"})
        cli("run", "--no-build")
        shop.pages |= dict.fromkeys(shop.pages, Reply(status=304))
        cli("run")
        assert ask(home, STATES) == [("A", "no_price", None), ("B", "no_price", None)]
        [site] = site_files(home)
        shop.pages["/tea?size=s"] = page("4.00")
        cli("teach", site, f"{shop.url}/tea?size=s", "--price", "14.00")
        assert ask(home, RIVALS) == [("A", 14), ("B", 17)]
        shop.pages["/tea?size=s"] = Reply(status=304)
        cli("run")
    assert ask(home, STATES) == [("A", "ok", 14), ("B", "ok", 17)]


def test_add_with_a_second_url_of_a_host_makes_no_second_rival(home, cli):
    with ShopServer({"/a": product("Kettle"), "/b": product("Toaster")}) as shop:
        cli("add", f"{shop.url}/a", "--name", "corner", "--delay", 0)
        assert "already the site corner" in cli("add", f"{shop.url}/b").out
        assert "Leave out --name" in cli("add", f"{shop.url}/c", "--name", "other", code=1).err
        assert list(site_files(home)) == ["corner"]
        assert load_site(home, "corner").start_urls == [f"{shop.url}/a", f"{shop.url}/b"]
        assert "# Seconds between requests." in (home.sites / "corner.yaml").read_text()
        cli("run")
    found = ask(home, "SELECT site, name FROM offers ORDER BY name")
    assert found == [("corner", "Kettle"), ("corner", "Toaster")]
