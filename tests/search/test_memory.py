"""A build that is held in memory answers as DuckDB does, and both as the documented rules do."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import pricelake
from pricelake.lake.home import Home
from pricelake.search import snapshot
from pricelake.search.lookups import Lookup
from pricelake.search.request import MODES, SORTS
from pricelake.transforms.build import build
from pricelake.web.product import HistoryParams, get_product
from tests.batches import days_ago, land_clean
from tests.transforms.test_incremental import BARCODES

WORDS = ("Steel", "Kettle", "Mug", "Café", "Oak", "Shelf", "Nova 9", "Case", "for", "2 L", "Jabón")
FILTERS = {
    "site": ("a", "b", "nosuch"),
    "brand": ("ACME", "birchwood"),
    "category": ("kitchen", "Mugs"),
    "min_price": (12, "20.5"),
    "max_price": (21, 30),
    "in_stock": (True,),
    "condition": ("new", "used"),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, dice = Home(tmp_path_factory.mktemp("memory")).make(), random.Random(1)
    items = [
        {
            "name": " ".join(dice.sample(WORDS, 4)),
            "sku": str(n),
            "gtin": BARCODES[n] if n < len(BARCODES) else None,
            "brand": dice.choice(["Acme", "Birchwood", None]),
            "category": dice.choice(["Kitchen > Mugs", "Kitchen > Kettles", "Garden", None]),
            "condition": dice.choice([None, None, None, "used"]),
            "min_order": dice.choice([None] * 5 + [10]),
            "rating": dice.choice([None, 4.3]),
        }
        for n in range(24)
    ]
    (home.sites / "c.yaml").write_text("start_urls: []\nlocale: es")
    for day in (20, 9, 1):
        for site in "abc":
            rows = [
                item
                | {"price": dice.randrange(10, 40), "list_price": dice.choice([None, 45])}
                | {"availability": dice.choice([None, "in_stock", "out_of_stock", "preorder"])}
                for item in dice.sample(items, 20)
            ]
            land_clean(home, site, rows, at=days_ago(day))
    build(home)
    return home


def answers(warehouse):
    dice, found = random.Random(2), []
    for _ in range(25):
        query = " ".join(dice.sample([*WORDS, "ketle", "steelmug"], 2))
        options = {name: dice.choice(FILTERS[name]) for name in dice.sample(list(FILTERS), 2)}
        options |= {"sort": dice.choice(SORTS), "mode": dice.choice(["bm25"] * 4 + [*MODES])}
        found += [warehouse.results(query, **options), warehouse.suggestions(query[:-2])]
    for row in warehouse.sql("SELECT product_id FROM products ORDER BY 1 LIMIT 8"):
        found.append(get_product(warehouse, row["product_id"], HistoryParams()))
    return found


@pytest.fixture(scope="module")
def from_duckdb(home):
    with pytest.MonkeyPatch.context() as patch, pricelake.connect(home) as warehouse:
        patch.setattr(snapshot, "FEW_USES", 10**9)
        patch.setattr(snapshot, "MOST_CELLS", 200)
        return answers(warehouse)


def warmed(home):
    warehouse = pricelake.connect(home)
    with warehouse.snapshot() as latest:
        latest.uses += snapshot.FEW_USES
        answers(warehouse)
        latest.wait()
    return warehouse, latest


@pytest.mark.parametrize("few_cells", [0, snapshot.FEW_CELLS])
def test_memory_gives_the_same_answers_with_no_query(home, from_duckdb, monkeypatch, few_cells):
    monkeypatch.setattr(snapshot, "FEW_CELLS", few_cells)
    monkeypatch.setattr(snapshot, "_ROWS_AT_ONCE", 40)
    warehouse, latest = warmed(home)
    latest._values.clear()
    assert repr(answers(warehouse)) == repr(from_duckdb)
    monkeypatch.setattr(latest, "cursor", None)
    assert warehouse.results("oak ketle", site="b", max_price=35, sort="price").products


def test_what_does_not_fit_is_read_from_duckdb(home, from_duckdb, monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_BYTES", 9000)
    warehouse, latest = warmed(home)
    assert 0 < sum(held.nbytes for held in latest._held.values()) <= 9000
    assert len(latest._held) + len(latest._made) < len(latest._loaders)
    latest._values.clear()
    assert answers(warehouse) == from_duckdb


def test_readers_leave_the_loader_its_share(home, monkeypatch):
    """One asks DuckDB while the query loads. The others wait, and then find it held."""
    is_asking, may_end = threading.Event(), threading.Event()
    lookup = Lookup("1", "SELECT 1 AS key, 7 AS n WHERE $among", "products", 10**6, list)
    with pricelake.connect(home) as warehouse, warehouse.snapshot() as latest:
        select, asked = latest._select, []

        def slow_select(*given):
            asked.append(given)
            is_asking.set()
            may_end.wait(10)
            return select(*given)

        monkeypatch.setattr(latest, "_select", slow_select)
        latest.uses += snapshot.FEW_USES
        with ThreadPoolExecutor(8) as pool:
            with latest._one_loader:
                first = pool.submit(latest.value, lookup, 1)
                assert is_asking.wait(10)
                others = pool.map(latest.value, [lookup] * 7, range(2, 9))
            latest.wait()
            may_end.set()
        assert [first.result(), *others] == [[{"n": 7}]] + [[]] * 7
        assert len(asked) == 1


def test_filters_and_counts_follow_from_the_unfiltered_results(home):
    warehouse, _ = warmed(home)
    for query in WORDS[:6]:
        everything = warehouse.search(query, 100)
        results = warehouse.results(query, 100, site="a", in_stock=True)
        sold = [
            (product, {o.site for o in product.offers if o.availability in (None, "in_stock")})
            for product in everything
        ]
        at_a = [product for product, sites in sold if "a" in sites]
        assert [p.product_id for p in results.products] == [p.product_id for p in at_a] != []
        assert results.total == len(at_a)
        assert results.sites == Counter(site for _, sites in sold for site in sites)
        assert results.brands == Counter(product.brand for product in at_a if product.brand)


def test_changing_a_result_does_not_change_the_next(home):
    warehouse, _ = warmed(home)
    warehouse.search("steel")[0].offers.clear()
    assert warehouse.search("steel")[0].offers
