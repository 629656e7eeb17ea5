import json
from functools import partial

import pytest

from pricelake import pipeline
from pricelake.core.url_rules import Rule, page_key
from pricelake.lake import catalogue, url_rules
from pricelake.spiders.crawl import crawl
from pricelake.spiders.urls.rules import selection
from pricelake.spiders.urls.rules.alignment import align
from pricelake.spiders.urls.rules.learning import learn
from pricelake.spiders.urls.rules.selection import CrawledPage
from pricelake.transforms.build import build
from tests.batches import ask, land
from tests.duplicate_shops import FORMS, DuplicateShop, land_walk
from tests.shop_server import ShopServer, publish, write_site

SHOP = "http://shop.test"


def in_force(home):
    return url_rules.read(home.lake, "shop").in_force


def test_alignment_lines_up_like_segments():
    assert align([["p", "7"], ["lamps", "p", "red-7"]]) == [
        [None, "lamps"],
        ["p", "p"],
        ["7", "red-7"],
    ]


@pytest.mark.parametrize("kind", sorted(set(FORMS) - {"session"}))
def test_rules_give_each_unseen_page_one_key_of_its_own(home, kind):
    learn(home.lake, land_walk(home, DuplicateShop.of(kind, size=8)))
    rules, later = in_force(home), DuplicateShop.of(kind, size=30, seed=1)
    keyed = {(page_key(rules, SHOP + target), later.page(target)) for target in later.targets()}
    assert len(keyed) == len(dict(keyed)) == len({page for _, page in keyed})


def test_a_session_that_lasts_a_crawl_is_learned_from_two(home):
    shop = DuplicateShop.of("session", size=6)
    for token in ("a41f66e0", "9c07b2d3"):
        assert not in_force(home)
        learn(home.lake, land_walk(home, shop, f"visit={token}"))
    assert in_force(home) == [Rule("drop", "", "visit")]


def test_a_parameter_is_dropped_only_where_it_is_noise():
    pages = [CrawledPage(f"{SHOP}/p/{n}?v={v}", f"p{n}") for n in range(6) for v in (10, 11)]
    pages += [CrawledPage(f"{SHOP}/list?v={v}", f"list{v}") for v in (10, 11)]
    assert [entry.rule for entry in selection.learn(pages)] == [Rule("drop", "/p/{number}", "v")]
    assert not selection.learn(pages, banned=[Rule("drop", "", "v")])
    assert not selection.learn([*pages, CrawledPage(f"{SHOP}/p/0?v=12", "another")])


def test_a_page_that_is_gone_at_every_url_is_no_objection():
    pages = [CrawledPage(f"{SHOP}/p/{n}?v={v}", f"p{n}") for n in range(6) for v in (10, 11)]
    dead = [CrawledPage(f"{SHOP}/p/9?v={v}", f"gone{v}", None) for v in (10, 11)]
    assert selection.learn([*pages, *dead])


def test_a_rule_needs_a_held_out_page():
    assert not selection.learn(
        [CrawledPage(f"{SHOP}/{n}?v={v}", str(n)) for n in (1, 2) for v in (10, 11)]
    )


def test_only_evidence_retires_a_rule_and_never_a_pinned_one():
    rule = Rule("drop", "", "v")
    first = CrawledPage(f"{SHOP}/p", "one", "lamp", 0)
    at_once, much_later = (CrawledPage(f"{SHOP}/p?v=1", "two", "lamp", at) for at in (5, 5000))
    assert [entry.event for entry in selection.review([first, at_once], [rule], [])] == ["retired"]
    assert not selection.review([first, at_once], [rule], [rule])
    assert not selection.review([first, much_later], [rule], [])
    assert not selection.review([first], [rule], [])


def test_no_rule_drops_a_variant_or_a_later_page():
    for rule, tail in [
        (Rule("drop", "", "color"), "/p?color=red"),
        (Rule("drop", "", "page"), "/lamps?page=2"),
        (Rule("rewrite", "/{path}/{number}", to="/{2}"), "/lamps/page/2"),
    ]:
        assert rule.apply(SHOP + tail) == SHOP + tail


def test_nothing_is_learned_from_an_unpublished_batch(home):
    batch_id = land_walk(home, DuplicateShop.of("slug", size=6))
    catalogue.decide(home.lake, batch_id, "retract")
    learn(home.lake, batch_id)
    assert not in_force(home)


def test_a_failure_to_learn_keeps_the_batch(home, monkeypatch, caplog):
    batch_id = land(home, "shop", [{"name": "Lamp", "price": 5}])
    monkeypatch.setattr("pricelake.expectations.validate.validate", publish)
    monkeypatch.setattr("pricelake.spiders.urls.rules.learning.learn", lambda *_: 1 / 0)
    pipeline.validate(home, batch_id)
    assert catalogue.find(home.lake, batch_id).status == "published"


def test_a_walk_spares_duplicates_until_a_spot_check_refutes_the_rule(home):
    shop = DuplicateShop.of("reordered", size=12)

    def walk():
        shop.served.clear()
        publish(home, batch_id := crawl(home, "shop", full=True))
        learn(home.lake, batch_id)
        products = [page for page in shop.served if page[0] == "product"]
        return len(products), len(set(products)), catalogue.find(home.lake, batch_id).manifest

    with ShopServer(otherwise=shop) as server:
        write_site(home, server.url)
        learn(home.lake, land_walk(home, shop, origin=server.url))
        fetched, distinct, manifest = walk()
        assert (fetched, distinct, manifest.url_rules_version) == (shop.offers + 1, shop.offers, 1)
        assert manifest.complete

        shop.surcharged = shop.forms[1]
        assert walk()[1] == shop.offers + shop.size
    assert list(url_rules.read(home.lake, "shop").states.values()) == ["retired"]


def test_a_learned_rule_is_listed_and_can_be_banned_pinned_and_released(home, cli):
    shop = DuplicateShop.of("slug", size=6)
    learn(home.lake, land_walk(home, shop))
    (rule,) = json.loads(cli("rules", "--json").out)
    assert f"{rule['id']} active: /item/{{text}}-{{number}} -> /item/{{2}}" in cli("rules").out
    assert "has no rule" in cli("rules", "pin", "shop", "nothing", code=1).err
    cli("rules", "ban", "shop", rule["id"], "--no-build")
    learn(home.lake, land_walk(home, shop))
    assert not in_force(home)
    assert "pinned" in cli("rules", "pin", "shop", rule["id"], "--no-build").out
    assert "active" in cli("rules", "release", "shop", rule["id"], "--no-build").out


@pytest.mark.slow
def test_a_rule_merges_histories_and_a_ban_undoes_that(home, cli):
    table = partial(ask, home)
    shop, offers = DuplicateShop.of("slug", size=6), "SELECT offer_id, url FROM offers ORDER BY 1"
    batch_id = land_walk(home, shop)
    build(home)
    apart = table(offers)

    learn(home.lake, batch_id)
    land_walk(home, shop)
    build(home)
    merged = table(offers)
    assert len(merged) == shop.offers < len(apart)
    assert all(shop.page(url.removeprefix(SHOP)) for _, url in merged)
    aliases = table("SELECT old_id FROM id_aliases WHERE kind = 'offer'")
    assert sorted(row[0] for row in merged + aliases) == [row[0] for row in apart]

    land_walk(home, shop)
    build(home)
    grown = table("FROM offers ORDER BY 1"), table("FROM price_history ORDER BY ALL")
    build(home, full=True)
    assert grown == (table("FROM offers ORDER BY 1"), table("FROM price_history ORDER BY ALL"))

    (rule,) = json.loads(cli("rules", "--json").out)
    cli("rules", "ban", "shop", rule["id"])
    assert table(offers) == apart
