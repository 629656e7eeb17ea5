"""A shop's stores, from their crawls to the price position, and as they come and go."""

import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from pricelake import pipeline, site_changes
from pricelake.config.site_files import load_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.expectations import suite_files
from pricelake.lake import catalogue, shared_home, tracked_urls
from pricelake.lake.home import Home
from pricelake.web.access import User, sign_in
from pricelake.web.app import create_app
from tests.batches import ask, days_ago, land_clean, land_own
from tests.shop_server import ShopServer, links, product, write_site

EXAMPLE = Path(__file__).parents[2] / "examples/sites/stores.yaml"
FILE = """\
start_urls: [https://chain.example/]
stores:
  north:  # By the river
    cookies: {store: n}
  south:
    cookies: {store: s}
"""
KETTLE = {"name": "Kettle", "gtin": "04006381333931"}


class Chain(ShopServer):
    """Its prices follow the request's cookie or header."""

    def __init__(self):
        super().__init__({"/": links("/p/kettle")})
        asked = self.asked = threading.local()

        class Visits(list):
            def append(self, visit):
                asked.store = visit.headers.get("Cookie") or visit.headers.get("Store")
                super().append(visit)

        self.visits = Visits()

    def reply(self, path):
        prices = {"store=012": ("10", "EUR"), "store=031": ("12", "EUR"), "ch_de": ("15", "CHF")}
        self.pages[key := (path, self.asked.store)] = product("Kettle", *prices[self.asked.store])
        return super().reply(key if path == "/p/kettle" else path)


def crawled(home, site, price, **options):
    row = KETTLE | {"url": f"https://{site.partition('-')[0]}.example/kettle", "price": price}
    fetches = [(row["url"], "product", None)]
    counts = {"observations": 1, "requests": 1}
    return land_clean(home, site, [row], fetches=fetches, counts=counts, **options)


def states(cli):
    return {line.split()[0]: line for line in cli("status").out.splitlines() if line.strip()}


@pytest.fixture
def chain(home):
    (path := home.sites / "chain.yaml").write_text(FILE)
    crawled(home, "chain-north", 8, at=days_ago(8))
    crawled(home, "chain-south", 9, at=days_ago(8))
    crawled(home, "chain-north", 8)
    crawled(home, "chain-south", 9)
    return path


def sites(home):
    return {batch.manifest.site for batch in catalogue.read(home.lake)}


@pytest.mark.slow
def test_the_example_gives_each_store_its_own_price(home, cli):
    with Chain() as shop:
        text = EXAMPLE.read_text().replace("https://shop.example", shop.url)
        (home.sites / EXAMPLE.name).write_text(text.replace("delay: 2", "delay: 0"))
        cli("run", "stores")
    assert ask(home, "SELECT site, price, currency FROM offers ORDER BY site") == [
        ("stores-berlin", 10, "EUR"),
        ("stores-munich", 12, "EUR"),
        ("stores-zurich", 15, "CHF"),
    ]
    assert ask(home, "SELECT count(*) FROM products") == [(1,)]
    assert all(" ok " in states(cli)[name] for name in site_files(home))


@pytest.fixture(params=["one home", "two workers"])
def homes(request, home, tmp_path, monkeypatch):
    if request.param == "one home":
        yield home, home
        return
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis")
    monkeypatch.setenv("PRICELAKE_REDIS_URL", f"unix://{tmp_path}/s")
    line = ["redis-server", "--port", "0", "--unixsocket", "s", "--save", ""]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(said for said in server.stdout if "ready to accept" in said.lower())
            yield home, Home(tmp_path / "worker").make()
        finally:
            server.kill()


def test_stores_that_are_crawled_at_once_share_a_pace_also_on_two_hosts(homes):
    pages = {"/": links(*(f"/p/{n}" for n in "abcd"))}
    with ShopServer(pages, product) as one, ShopServer(pages, product) as other:
        stores = {"a": {}, "b": {"start_urls": [other.url]}}
        for home in homes:
            write_site(home, one.url, stores=stores, throttle={"delay": 0.4}, max_pages=6)
        with ThreadPoolExecutor() as pool:
            list(pool.map(pipeline.crawl, homes, ["shop-a", "shop-b"]))
    times = sorted(visit.at for visit in one.visits + other.visits)
    # Side by side, the twelve would take only as long as six.
    assert (len(times), times[-1] - times[0] > 10 * 0.4) == (12, True)


@pytest.mark.slow
def test_a_shop_is_one_rival_and_your_own_stores_are_none(home, cli, chain):
    write_site(home, "https://mine.example/", "mine", stores={"a": {}, "b": {}})
    crawled(home, "mine-b", 5)
    for site, price in {"second": 12, "third": 14}.items():
        write_site(home, f"https://{site}.example/", site)
        crawled(home, site, price, at=days_ago(8))
        crawled(home, site, price)
    own = [KETTLE | {"sku": "K", "price": 10, "map": 9}]
    with pytest.raises(PricelakeError, match="Name one: mine-a, mine-b"):
        land_own(home, own)
    land_own(home, own, site="mine-a", at=days_ago(8))
    position = (
        "SELECT rival_count, rank, median_price, cheapest_site, rivals_lost FROM price_position"
    )
    for target, price in {"median": 12, "chain": 8, "chain-south": 9}.items():
        home.pricing_rules.write_text(f"rules: [{{name: r, target: {target}}}]")
        cli("build")
        assert ask(home, "SELECT target_price FROM price_suggestions") == [(price,)]
    assert ask(home, position) == [(3, 2, 12, "chain-north", 0)]
    assert [r for (r,) in ask(home, "SELECT rival FROM rivals")][:2] == [
        "chain-north",
        "chain-south",
    ]
    assert ask(home, "SELECT DISTINCT site FROM map_violations") == [("chain-north",)]

    cli("site", "remove", "chain-north")
    assert ask(home, position) == [(3, 2, 12, "chain-south", 0)]
    assert chain.with_name("chain.yaml.north.removed").read_text() == FILE


def test_a_page_is_one_product_in_each_stores_language(home, cli, chain):
    for site, name in {"chain-north": "Wasserkocher", "chain-south": "Bouilloire"}.items():
        rows = [{"url": "https://chain.example/1", "name": name, "price": 30}]
        land_clean(
            home,
            site,
            [*rows, {"url": f"https://chain.example/{name}", "name": name[::-1], "price": 3}],
        )
    cli("build")
    listed = "SELECT count(*) FROM offers WHERE status = 'listed' GROUP BY product_id ORDER BY 1"
    assert ask(home, listed) == [(1,), (1,), (2,)]
    reasons = ask(home, "SELECT reasons FROM matches WHERE method = 'listing'")
    assert reasons == [("same listing, at another of the shop's stores",)]


@pytest.mark.slow
def test_a_broken_file_keeps_its_stores_prices_and_a_dropped_store_is_told(home, cli, chain):
    chain.write_text(FILE + "[")
    cli("build")
    health = "SELECT site, state FROM site_health ORDER BY site"
    assert ask(home, health) == [("chain-north", "bad site file"), ("chain-south", "bad site file")]
    assert ask(home, "SELECT count(*) FROM offers WHERE fresh") == [(2,)]
    chain.write_text(FILE.partition("  south")[0])
    cli("build")
    assert ask(home, health)[1] == ("chain-south", "no site file")


def test_a_file_that_gains_stores_hands_its_history_to_one(home, cli):
    write_site(home, "https://chain.example/", "chain")
    crawled(home, "chain", 8)
    (suite := home.expectations / "chain/a.json").parent.mkdir(parents=True)
    cli("build")
    before = ask(home, "SELECT offer_id FROM offers")
    (home.sites / "chain.yaml").write_text(FILE)
    assert "site rename chain chain-north" in "".join(cli("status")[1:])
    crawled(home, "chain-north", 7)
    suite.write_text("{}")
    cli("site", "rename", "chain", "chain-north")
    assert ask(home, "SELECT offer_id FROM offers WHERE site = 'chain-north'") == before
    assert [suite_files.of_site(home, name) for name in site_files(home)] == [[suite], [suite]]


def test_removing_what_came_before_the_stores_leaves_them(home, chain):
    crawled(home, "chain", 8)
    for _ in range(2):
        site_changes.remove(home, "chain")
    assert chain.read_text() == FILE


def test_removing_the_shop_removes_each_store(home, chain):
    site_changes.remove(home, "chain")
    removed = {b.manifest.site for b in catalogue.read(home.lake) if b.manifest.kind == "removal"}
    assert (removed, site_files(home)) == ({"chain-north", "chain-south"}, {})


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_store_and_the_shop_are_renamed_with_their_history(home, chain, by_hand):
    site_changes.rename(home, "chain-north", "chain-007")
    assert chain.read_text() == FILE.replace("north", '"007"')
    if by_hand:
        chain.rename(chain.with_stem("acme"))
    site_changes.rename(home, "chain", "acme")
    assert sites(home) == set(site_files(home)) == {"acme-007", "acme-south"}


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("chain-north", "other", "its name is chain-STORE"),
        ("chain-north", "chain-south", "Both"),
        ("chain", "taken", "already a site taken-south"),
        ("taken-south", "chain", "Both"),
    ],
)
def test_a_rename_that_cannot_be_changes_nothing(home, chain, old, new, told):
    write_site(home, "https://other.example/", "taken-south")
    with pytest.raises(PricelakeError, match=told):
        site_changes.rename(home, old, new)
    assert (chain.read_text(), sites(home)) == (FILE, {"chain-north", "chain-south"})


def test_two_stores_histories_are_not_joined_unasked(home, chain):
    chain.write_text(FILE.partition("  south")[0])
    with pytest.raises(PricelakeError, match="--merge"):
        site_changes.rename(home, "chain-south", "chain-north")


def test_a_tracked_url_goes_to_the_stores_that_read_its_host(home, cli, tmp_path):
    stores = {"z": {}, "a": {}, "fr": {"pages": ["https://fr.example/1"]}}
    write_site(home, "https://de.example/", pages=["https://de.example/1"], stores=stores)
    (path := tmp_path / "a.csv").write_text(
        "sku,url\nK,https://de.example/2\nK,https://fr.example/2"
    )
    cli("track", "--file", path, "--no-build")
    assert [row.site for row in tracked_urls.in_force(home.lake)] == ["shop-z", "shop-fr"]
    cli("add", "https://de.example/3")
    ends = [[url[8:10] + url[-1] for url in load_site(home, s).pages] for s in site_files(home)]
    assert ends == [["de1", "de2", "de3"], ["de1", "de2", "de3"], ["fr1", "fr2"]]


def test_stores_reach_a_cluster(home, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "lake"))
    (path := home.sites / "chain.yaml").write_text(FILE + "currency: euros")
    assert cli("push", code=1).err.count("euros") == 1
    path.write_text(FILE)
    cli("push")
    assert shared_home.pushed_sites(Home(home.path).lake) == {"chain-north", "chain-south"}


def test_each_store_has_its_pages_in_the_browser(home, cli, chain):
    cli("build")
    app = create_app(home)

    @app.middleware("http")
    async def log_in(request, proceed):
        sign_in(request, User("editor", True, False))
        return await proceed(request)

    with TestClient(app) as client:
        assert all(
            f"/sites/{name}/schedule" in client.get("/sites").text for name in site_files(home)
        )
        assert "By the river" in client.get("/sites/chain-south/file").text
        [(product_id, *counts)] = ask(
            home, "SELECT product_id, site_count, shop_count FROM products"
        )
        assert counts == [2, 1]
        assert "Best price of one shop's 2 stores" in client.get(f"/products/{product_id}").text
        typed = {"every": "6h", "was": str(load_site(home, "chain-south").schedule)}
        assert client.post("/sites/chain-south/schedule", data=typed).status_code == 200
    north, south = (str(load_site(home, name).schedule) for name in site_files(home))
    assert ("1d" in north, "6h" in south) == (True, True)
