"""The review of matches, the removal of an offer, and the watches, without a browser."""

import csv
import io
import re
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from pricelake import pipeline
from pricelake.lake import audit_log, match_decisions, watchlist
from pricelake.lake.home import Home
from pricelake.pricing import watches
from pricelake.web.access import User, sign_in
from pricelake.web.app import create_app
from tests.batches import ask, copy, days_ago, land_clean, land_own
from tests.web.conftest import MARKUP

# The rival's low prices put each pair in the queue, in this order.
GOODS = {
    "torch": ("Blow torch", "04006381333931", 52),
    "bench": (f"Garden bench {MARKUP}", "04006381333948", 56),
    "table": ("Chess table", "04006381333955", 60),
}
GONE = "https://depot.example/table"


def rows(*skus, **fields):
    return [{"sku": sku, "name": GOODS[sku][0], "gtin": GOODS[sku][1]} | fields for sku in skus]


def catalogue(*private):
    given = zip(rows(*GOODS, price=100), private, strict=True)
    return [row | {"cost": cost, "units_sold": sold} for row, (cost, sold) in given]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("review")).make()
    cheap = [row for sku in GOODS for row in rows(sku, price=GOODS[sku][2])]
    land_clean(home, "rival", cheap, at=days_ago(3))
    land_own(home, catalogue((71.13, 9), (31.17, 864213), (11.19, 77)), at=days_ago(2))
    land_clean(home, "depot", rows("table", price=99, url=GONE), at=days_ago(2))
    zither = {"sku": "z", "name": "Zither", "price": 5}
    land_clean(home, "depot", [zither], at=days_ago(1), gone=[GONE])
    pipeline.build(home)
    assert ask(home, "SELECT url FROM offers WHERE status = 'delisted'") == [(GONE,)]
    return home


@pytest.fixture
def home(built, tmp_path):
    return copy(built, tmp_path / "home")


def client_of(home, name=None):
    """An editor's if it has a name. The builds that it asks for are left to the test."""
    app = create_app(home)
    app.state.background = SimpleNamespace(build=lambda user, then: SimpleNamespace(id="build"))

    @app.middleware("http")
    async def login(request, proceed):
        sign_in(request, User(name or "", may_edit=bool(name)))
        return await proceed(request)

    return TestClient(app)


@pytest.fixture
def ann(home):
    return client_of(home, "ann")


def values(page, field):
    return re.findall(f'name="{field}" value="([^"]*)"', page.text)


def asked(page):
    return next(iter(re.findall(r"SKU</th><td><bdi>(\w+)", page.text)), None)


def answer(client, page, word):
    form = {field: values(page, field)[0] for field in ("offer_id", "other_id")}
    path = re.search(r'class="answers" method="post" action="([^"]*)"', page.text)[1]
    return client.post(path.replace("&amp;", "&"), data=form | {"answer": word})


def undo(client, page, path="/matches/undo"):
    return client.post(path, data={"name": values(page, "name")[0]})


def in_force(home):
    return match_decisions.in_force(home.lake, match_decisions.keys(home.lake), {})


def ids(home, site, sku):
    sql = "SELECT offer_id, product_id FROM offers WHERE site = ? AND sku = ?"
    return ask(home, sql, site, sku)[0]


def test_answers_lead_through_the_queue_and_undo_leads_back(home, ann):
    page, seen = ann.get("/matches?site=mine&own=on"), []
    for word in ("split", "confirm", "comparable"):
        seen.append(asked(page))
        assert MARKUP not in page.text
        page = answer(ann, page, word)
    assert seen == list(GOODS)
    assert page.url.query == b"own=True&site=mine"
    assert "No pair to review" in page.text
    assert list(in_force(home).values()) == ["split", "confirm", "comparable"]
    assert values(client_of(home, "bob").get("/matches"), "name") == []

    pipeline.build(home)
    for sku in reversed(GOODS):
        before, page = page, undo(ann, page)
        assert asked(page) == sku
    assert in_force(home) == {}
    assert "undone already" in undo(ann, before).text
    assert [entry["user"] for entry in audit_log.read(home.lake)] == ["ann"] * 6
    assert audit_log.read(home.lake)[-1]["action"] == "Decided that mine:torch is not rival:torch"


def test_undo_brings_back_the_decision_that_was_replaced(home, ann):
    page = ann.get("/matches")
    answer(ann, page, "comparable")
    undo(ann, answer(ann, page, "confirm"))
    assert list(in_force(home).values()) == ["comparable"]


def test_filters_and_skipped_pairs(home, ann):
    page = answer(ann, ann.get("/matches?offset=1"), "confirm")
    assert (asked(page), "1 pair to review, after 1 skipped" in page.text) == ("table", True)
    page = ann.get("/matches", params={"product": ids(home, "mine", "torch")[1]})
    assert asked(page) == "torch"
    assert asked(answer(ann, page, "split")) is None
    for query, mistake in {"site=x": "No site", "product=999": "There is no product 999"}.items():
        page = ann.get(f"/matches?{query}")
        assert (page.status_code, mistake in page.text, "Filter" in page.text) == (400, True, True)
    for other, word, status in ((1, "split", 400), (999, "split", 404), (2, "withdraw", 400)):
        form = {"offer_id": 1, "other_id": other, "answer": word}
        assert ann.post("/matches", data=form).status_code == status
    assert len(in_force(home)) == 2


def test_the_download_can_be_filled_in_and_applied(home, ann, cli, tmp_path):
    listed = list(csv.DictReader(io.StringIO(ann.get("/matches.csv").content.decode("utf-8-sig"))))
    assert [row["sku"] for row in listed] == list(GOODS)
    with (path := tmp_path / "filled.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, listed[0])
        writer.writeheader()
        writer.writerows(row | {"decision": "no"} for row in listed)
    cli("match", "apply", path, "--no-build")
    assert list(in_force(home).values()) == ["split"] * 3


def test_what_a_reader_sees_does_not_depend_on_costs_or_sales(home):
    reader, paths = client_of(home), ["/matches.csv", *(f"/matches?offset={n}" for n in range(3))]
    before = [reader.get(path).text for path in paths]
    assert "Blow torch" in before[0]
    assert not re.search(r"71\.13|31\.17|\b864,?213\b|<button class=\"button\" name", str(before))
    land_own(home, catalogue((1, 999999), (99, 1), (50, 5000)))
    pipeline.build(home)
    assert ask(home, "SELECT cost FROM price_position WHERE sku = 'torch'") == [(1,)]
    assert [reader.get(path).text for path in paths] == before


@pytest.mark.parametrize("sku", ["torch", "table"])
def test_a_removed_offer_leaves_the_whole_product_which_keeps_its_id(home, ann, cli, sku):
    """The rival's offer is the oldest. The table has a delisted offer too, with the barcode."""
    offer, product = ids(home, "rival", sku)
    members = f"SELECT site FROM offers WHERE product_id = {product} ORDER BY site"
    before, path = ask(home, members), f"/products/{product}"
    cli("match", "confirm", f"mine:{sku}", f"rival:{sku}", "--no-build")
    confirmed = in_force(home)
    for _ in range(2):
        page = ann.post(f"{path}/remove", data={"offer_id": offer})
    assert "leaves with the next build" in page.text
    assert len(values(page, "name")) == 1

    pipeline.build(home)
    assert ask(home, members) == before[:-1]
    assert "no longer in this product" in ann.post(f"{path}/remove", data={"offer_id": offer}).text
    own_page = ann.get(f"/products/{ids(home, 'rival', sku)[1]}")
    assert values(own_page, "name") == values(page := ann.get(path), "name")
    assert "Removed offers" not in client_of(home).get(path).text

    assert "Removed offers" not in undo(ann, page, f"{path}/restore").text
    assert in_force(home) == confirmed
    pipeline.build(home)
    assert ask(home, members) == before


def test_a_watch_is_set_changed_listed_and_removed_without_a_build(home, ann):
    path = f"/products/{(product := ids(home, 'mine', 'bench')[1])}"
    ann.post(path, data={"below": "", "currency": "USD", "drop": "5"})
    page = ann.post(path, data={"below": " 49.5", "currency": "eur", "drop": "12.5%"})
    assert "under €49.50, a drop of 12.5% or more" in page.text
    [watch] = watchlist.watches(home.lake)
    assert (watch.target, watch.below, watch.currency) == (str(product), 49.5, "EUR")
    watches.add(home, "zither", None, None, 5)

    page = (reader := client_of(home)).get("/watches")
    assert "Garden bench &lt;" in page.text
    assert "The next build will find" in page.text
    assert values(page, "target") == values(reader.get(path), "target") == []
    assert f"{product},49.5" in reader.get("/watches.csv").text
    for target in values(ann.get("/watches"), "target"):
        page = ann.post("/watches/remove", data={"target": target})
    assert "Nothing is watched" in page.text


@pytest.mark.parametrize(
    ("field", "typed", "mistake"),
    [
        ("below", "1,299", "is not a price"),
        ("currency", "bucks", "bucks"),
        ("drop", "lots", "write the drop"),
        ("drop", "nan", "is not a percentage"),
    ],
)
def test_a_mistake_in_a_watch_is_shown_in_place(built, field, typed, mistake):
    form = {"below": "5", "currency": "USD", "drop": "5", field: typed}
    page = client_of(built, "ann").post("/products/1", data=form)
    assert page.status_code == 400
    assert mistake in re.search('role="alert">(.*)', page.text)[1].lower()
    assert f'value="{typed}"' in page.text
    assert watchlist.watches(built.lake) == []


def test_a_product_is_shown_to_an_editor_while_the_lake_is_away(home):
    (home.path / "settings.yaml").write_text("lake: settings.yaml/lake")
    page = client_of(Home(home.path), "ann").get("/products/1")
    assert (page.status_code, "Watch this product" in page.text) == (200, False)
