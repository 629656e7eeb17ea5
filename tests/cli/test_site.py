"""Renaming and removing a site, and sites whose file has gone."""

import pytest

from pricelake import site_changes
from pricelake.core.url_rules import Rule
from pricelake.lake import catalogue, renames, shared_home, site_states, url_rules
from pricelake.lake.home import Home
from pricelake.maintenance import maintain
from tests.batches import ask, land_clean
from tests.lake.test_compaction import later
from tests.shop_server import ShopServer, links, product, write_site

MUG = {"name": "Arno mug", "sku": "1", "gtin": "00036000291452", "url": "https://a.example/mug"}
CRAWLED = {"counts": {"observations": 1, "requests": 1}}
OFFERS = "SELECT offer_id, site, price, status FROM offers ORDER BY offer_id"


def site(home, name, price):
    write_site(home, "https://a.example/", name)
    return land_clean(home, name, [MUG | {"price": price}], **CRAWLED)


def best(home):
    return ask(home, "SELECT min(price) FROM offers WHERE fresh")[0][0]


@pytest.mark.slow
def test_a_file_that_was_renamed_and_crawled_gets_its_history_back(home, cli):
    with ShopServer({"/": links("/p/1"), "/p/1": product("Kettle", "10.00")}) as shop:
        write_site(home, shop.url, "old")
        cli("run")
        (home.sites / "old.yaml").rename(home.sites / "2new.yaml")
        shop.pages["/p/1"] = product("Kettle", "12.00")
        assert "pricelake site rename old NEW_NAME" in cli("run").err
        assert "pricelake site remove old" in cli("status").out
        assert best(home) == 12

        cli("site", "rename", "old", "2new")
        assert ask(home, OFFERS) == [(1, "2new", 12, "listed")]
        assert ask(home, "SELECT price FROM price_history ORDER BY valid_from") == [(10,), (12,)]
        shop.pages["/p/1"] = product("Kettle", "13.00")
        assert "no site file" not in cli("run").err
    assert ask(home, OFFERS) == [(1, "2new", 13, "listed")]
    assert ask(home, "SELECT site, state FROM site_health") == [("2new", "ok")]


@pytest.mark.slow
def test_a_removed_site_leaves_best_prices_and_can_come_back(home, cli):
    site(home, "a", 5)
    land_clean(home, "a", [{"name": "Jug", "price": 1}], kind="import", scope="import")
    land_clean(home, "file", [MUG | {"price": 9}], kind="import", scope="import")
    cli("site", "remove", "a")
    assert [path.name for path in home.sites.iterdir()] == ["a.yaml.removed"]
    assert best(home) == 9
    assert ask(home, "SELECT site, state FROM site_health") == [("a", "removed"), ("file", "ok")]
    assert ask(home, "SELECT count(*) FROM price_history WHERE price = 5") == [(1,)]
    assert "site file" not in cli("status").out
    site(home, "a", 6)
    cli("build")
    assert ask(home, OFFERS)[0] == (1, "a", 6, "listed")


def test_renames_keep_batches_decisions_and_rules_through_packing_and_back(home, cli):
    ids = [site(home, "a", price) for price in (5, 6)]
    rule = Rule(*["x"] * len(url_rules._RULE_COLUMNS))
    url_rules.record(home.lake, "a", [url_rules.Entry(rule, "pinned")])
    for old, new in ("ab", "bc", "ca", "ab"):
        site_changes.rename(home, old, new)
        ids.append(site(home, new, 7))
        maintain(home).check()
        maintain(home, later(1)).check()
    catalogue.decide(home.lake, ids[0], "retract")
    landed = catalogue.read(home.lake, "b")
    assert [(batch.id, batch.manifest.site) for batch in landed] == [(one, "b") for one in ids]
    assert landed[0].status == "retracted"
    assert renames.read(home.lake) == {"a": "b", "c": "b"}
    assert {s: book.in_force for s, book in url_rules.read_all(home.lake).items()} == {"b": [rule]}
    assert [path.name for path in home.sites.iterdir()] == ["b.yaml"]

    site(home, "other", 1)
    land_clean(home, "file", [MUG], kind="import")
    for words, advice in {
        ("rename", "b", "other"): "Both b and other have a site file",
        ("rename", "b", "file"): "--merge",
        ("rename", "file", "other"): "--merge",
        ("rename", "other", "a"): "a was renamed to b",
        ("rename", "b", "../x"): "cannot name a site",
        ("rename", "nothing", "x"): "There is no site nothing",
        ("remove", "nothing"): "There is no site nothing",
    }.items():
        assert advice in cli("site", *words, code=1).err


def test_a_broken_file_and_a_worker_that_has_not_pulled_lose_no_site(home, tmp_path, monkeypatch):
    site(home, "a", 5)
    (home.sites / "a.yaml").write_text("[")
    landed = catalogue.read(home.lake)
    assert site_states.without_file(home, landed) == []
    monkeypatch.setenv("PRICELAKE_LAKE", home.lake.location)
    worker = Home(tmp_path / "worker")
    assert site_states.without_file(worker, landed) == []
    shared_home.push(home)
    assert site_states.without_file(worker, landed) == []
    (home.sites / "a.yaml").rename(home.sites / "b.yaml")
    shared_home.push(home)
    assert site_states.without_file(worker, landed) == ["a"]
