import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pricelake
from pricelake.lake.home import Home
from pricelake.search.request import MODES
from pricelake.transforms.build import build
from tests.batches import days_ago, land_clean

SONY = "Sony WH-1000XM4 Wireless Headphones"
BUDGET = "Sony MDR-ZX110 Wired Headphones"
STUDIO = "Sony MDR-7506 Studio Headphones"
CASE = "Travel Case for Sony Headphones"
CABLE = "Sony Audio Cable"
OTHERS = [
    "Café Crème Mug", "Steel Mailbox", "Chain Link Fence", "Olive Oil 2 Litres", "Olive Oil 5 L",
    "Pine Shelf 24 in.", "Pine Shelf 24 ft.", "Rechargeable Battery", "Garden Hose",
    "Guest House Sign", "Horse Brush", "Чайник электрический", "无线蓝牙耳机",
    "ワイヤレスマウス", "बासमती चावल", "The The", "Filter KT-220-45",
    "Nova 9 Phone", "Nova 9 Cases", "Nova 9 with Case",
]  # fmt: skip
GTIN = "00036000291452"


def offer(name, price, **fields):
    return {"name": name, "sku": name, "price": price} | fields


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("search")).make()
    a = [
        offer(SONY, 300, gtin=GTIN, brand="Sony", list_price=400, availability="in_stock"),
        offer(BUDGET, 20, brand="Sony", list_price=22),
        offer(CASE, 9, brand="Packwell"),
        offer(CABLE, 3, brand="Sony", list_price=30),
        *(offer(name, 10) for name in OTHERS),
    ]
    b = [
        offer(SONY, 250, gtin=GTIN),
        offer(STUDIO, 280, brand="SONY", list_price=560),
    ]
    c = [
        offer(SONY, 200, gtin=GTIN, availability="out_of_stock"),
        offer(SONY, 150, gtin=GTIN, sku="used", condition="used"),
        offer("Sony Pulse Gaming Headphones", 5, currency="KWD"),
    ]
    for site, rows in {"a": a, "b": b, "c": c}.items():
        land_clean(home, site, rows)
    build(home)
    return home


@pytest.fixture(scope="module")
def warehouse(home):
    return pricelake.connect(home)


def names(products):
    return [product.name for product in products]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("wh1000xm4", SONY),
        ("WH 1000-XM4", SONY),
        ("kt22045", "Filter KT-220-45"),
        ("036000291452", SONY),
        ("0 36000 29145 2", SONY),
        ("wirless hedphones", SONY),
        ("CAFE creme", "Café Crème Mug"),
        ("mügs", "Café Crème Mug"),
        ("mail box", "Steel Mailbox"),
        ("chainlink", "Chain Link Fence"),
        ("oil 2l", "Olive Oil 2 Litres"),
        ("oil 5 liters", "Olive Oil 5 L"),
        ('24" shelf', "Pine Shelf 24 in."),
        ("24 feet shelves", "Pine Shelf 24 ft."),
        ("the batteries", "Rechargeable Battery"),
        ("ЧАЙНИК", "Чайник электрический"),
        ("耳机", "无线蓝牙耳机"),
        ("マウス", "ワイヤレスマウス"),
        ("चावल", "बासमती चावल"),
    ],
)
def test_python_and_the_macro_find(warehouse, query, name):
    assert names(warehouse.search(query, 1)) == [name]
    assert warehouse.sql("SELECT name FROM search(?) LIMIT 1", [query]) == [{"name": name}]


def test_the_macro_ranks_as_python_does_in_a_plain_client(home, warehouse):
    with duckdb.connect(home.warehouse, read_only=True) as db:
        rows = db.execute("SELECT name FROM search('sony headphones')").fetchall()
    assert [name for (name,) in rows] == names(warehouse.search("sony headphones"))


def test_a_correction_suits_the_other_words_and_leaves_them_as_typed(warehouse):
    assert warehouse.results("Garden hoose").corrected == "Garden hose"
    assert warehouse.results("guest hoose").corrected == "guest house"
    assert warehouse.results("oliveoil 2L").corrected == "olive oil 2L"
    assert warehouse.results("sony wh-1000xm5").corrected is None


def test_stop_words_alone_are_looked_for_as_written(warehouse):
    assert names(warehouse.search("the the")) == ["The The"]


def test_a_word_that_is_everywhere_ranks_products_but_finds_none(warehouse, monkeypatch):
    usual = names(warehouse.search("sony cable"))
    monkeypatch.setattr("pricelake.search.vocabulary.EVERYWHERE", 5)
    assert names(warehouse.search("sony cable")) == usual[:1] == [CABLE]
    assert len(warehouse.search("sony")) == len(usual)


def test_classic_modes(warehouse):
    def found(query):
        return {mode for mode in MODES if warehouse.search(query, mode=mode)}

    assert found("mailbox") == set(MODES)
    assert found("ilbo") == {"contains"}
    assert found("mailbix") == {"bm25", "levenshtein", "hamming"}
    assert found("milbox") == {"bm25", "levenshtein"}


@pytest.mark.parametrize(
    ("filters", "shown"),
    [
        ({}, (250, "b", [250, 150, 200, 300])),
        ({"site": "a"}, (300, "a", [300])),
        ({"condition": "used"}, (150, "c", [150])),
        ({"in_stock": True, "condition": "new"}, (250, "b", [250, 300])),
        ({"min_price": 260}, (300, "a", [300])),
        ({"max_price": "210"}, (150, "c", [150])),
        ({"site": "c", "condition": "new"}, (None, None, [200])),
        ({"site": "a", "max_price": 260}, None),
        ({"site": "c", "condition": "new", "in_stock": True}, None),
    ],
)
def test_filters_hold_of_one_offer_and_set_the_price(warehouse, filters, shown):
    products = warehouse.search("wh1000xm4", **filters)
    seen = [(p.best_price, p.best_site, [o.price for o in p.offers]) for p in products]
    assert seen == ([shown] if shown else [])


def closest(warehouse, query, **options):
    found = warehouse.search(query, **options)
    assert found == sorted(found, key=lambda product: not product.close_match)
    return [product.name for product in found if product.close_match]


def test_sorting_puts_the_barely_related_last_and_compares_one_currency(warehouse):
    def order(**options):
        return closest(warehouse, "sony headphones", **options)

    assert order(sort="price") == [BUDGET, SONY, STUDIO, "Sony Pulse Gaming Headphones"]
    assert order(sort="price", min_price=260) == [STUDIO, SONY]
    assert order(sort="price", max_price=10) == []
    assert len(closest(warehouse, "shelf in pine", sort="price")) == 2
    assert len(closest(warehouse, "24 in shelf", sort="price")) == 1
    assert order(sort="discount")[:2] == [STUDIO, BUDGET]
    assert order(sort="discount", site="a") == [SONY, BUDGET]


def test_sorting_by_price_puts_a_wrapping_last_unless_it_is_asked_for(warehouse):
    def found(query):
        return set(closest(warehouse, query, sort="price"))

    assert found("nova 9") == {"Nova 9 Phone", "Nova 9 with Case"}
    assert "Nova 9 Cases" in found("case nova 9") & found("nova")


def test_pages_and_counts(warehouse):
    everything = names(warehouse.search("headphones"))
    assert len(everything) == len(set(everything)) == 5
    assert names(warehouse.search("headphones", 2, offset=2)) == everything[2:4]
    results = warehouse.results("headphones", 1, site="a", brand="sony")
    assert (len(results.products), results.total) == (1, 2)
    assert results.sites == {"a": 2, "b": 2, "c": 1}
    assert results.brands == {"Sony": 2, "Packwell": 1}


def test_suggestions_lead_to_products(warehouse):
    assert warehouse.suggest("sony h") == ["sony headphones"]
    assert warehouse.suggest("ho", 2) == ["horse", "hose"]
    assert warehouse.suggest("sony ho") == warehouse.suggest(" ") == []


def test_alternatives_are_of_the_same_kind_and_price(warehouse):
    (sony,) = warehouse.search("wh1000xm4")
    assert warehouse.product(sony.product_id) == sony
    near = names(warehouse.alternatives(sony.product_id, 3))
    assert near[0] == STUDIO
    assert not {SONY, CASE, CABLE} & set(near)
    assert (warehouse.product(10**30), warehouse.alternatives(999)) == (None, [])


@pytest.mark.parametrize(
    "bad",
    [
        {"query": "x" * 201},
        {"limit": 1001},
        {"offset": 10**9},
        {"mode": "magic"},
        {"sort": "name"},
        {"condition": "mint"},
        {"min_price": "cheap"},
        {"max_price": float("nan")},
        {"min_price": 2, "max_price": 1},
    ],
)
def test_bad_arguments_are_refused(warehouse, bad):
    with pytest.raises(pricelake.PricelakeError):
        warehouse.search(**{"query": "sony"} | bad)


@settings(max_examples=25)
@given(
    st.text(st.characters() | st.sampled_from("'\\\0\ud800 "), max_size=30), st.sampled_from(MODES)
)
def test_any_text_is_only_text(warehouse, text, mode):
    assert warehouse.results(text, mode=mode, site=f"{text}?", brand=text).total == 0
    assert len(warehouse.suggest(text, 1)) <= 1


def test_command_line(cli):
    ran = cli("search", "wirless", "sony", "--site", "a", "--sort", "price")
    (found,) = json.loads(cli("search", "1000xm4 wi", "--mode", "contains", "--json").out)
    assert f"{SONY}: best 300.00 USD at a (id {found['product_id']})" in ran.out
    assert "Searched for: wireless sony" in ran.err
    assert STUDIO in cli("search", "--like", found["product_id"], "--limit", 1).out
    assert "no product 999" in cli("search", "--like", 999, code=1).err
    assert "either" in cli("search", code=2).err
    assert "no site 'nosuch'" in cli("search", "sony", "--site", "nosuch", code=1).err
    assert "Did you mean a?" in cli("search", "sony", "--site", "A", code=1).err
    assert "No product matches" in cli("search", "zzzzzz", "--site", "a").err


def test_the_command_imports_nothing_heavy(home):
    command = [sys.executable, "-X", "importtime", "-m", "pricelake", "--home", home.path]
    ran = subprocess.run(
        [*command, "search", "sonny", "--max-price", "9"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"pandas", "pyarrow", "pydantic"}


def test_searches_follow_a_build_that_merges_products(tmp_path):
    home = Home(tmp_path).make()
    land_clean(home, "a", [offer("Kettle", 10, gtin=GTIN)], at=days_ago(1))
    land_clean(home, "b", [offer("Boiler", 12)], at=days_ago(1))
    build(home)
    warehouse = pricelake.connect(home)
    ids = [warehouse.search(query)[0].product_id for query in ("ketle", "boilr")]
    land_clean(home, "b", [offer("Boiler", 9, gtin=GTIN), offer("Teapot", 5)])
    prices = set()
    with ThreadPoolExecutor(5) as clients:
        building = clients.submit(build, home)
        while not building.done():
            found = clients.map(warehouse.search, ["ketle"] * 4)
            prices |= {(p.best_price, len(p.offers)) for (p,) in found}
            wait([building], 0.1)
        building.result()
    assert set() < prices <= {(10, 1), (9, 2)}
    assert names(warehouse.search("teapit")) == ["Teapot"]
    assert [warehouse.product(id).best_price for id in ids] == [9, 9]
