import logging
import re

import pytest

from pricelake import pipeline
from pricelake.core.url_rules import Rule
from pricelake.expectations.validate import validate
from pricelake.lake import batches, catalogue, url_rules
from tests.batches import days_ago, doubtful, land, land_clean
from tests.duplicate_shops import DuplicateShop
from tests.shop_server import ShopServer, write_site

PARTIAL = {"whole": False, "complete": False}
IMPORT = {"kind": "import", "scope": "import", **PARTIAL}
CARD = {"kind": "card", "sku": None, "brand": None, "unread": frozenset({"sku", "brand"})}


def offers(count=10, times=1, **fields):
    return [
        {
            "name": f"Mug {n}",
            "sku": f"M{n}",
            "url": f"https://shop.example/mug/{n}",
            "brand": "Potter",
            "price": (10 + n) * times,
            "list_price": 5000,
        }
        | fields
        for n in range(count)
    ]


def reasons(home, rows, **facts):
    return "; ".join(validate(home, land(home, "shop", rows, **facts)).reasons)


@pytest.mark.parametrize(
    ("rows", "facts", "reason"),
    [
        ([], {}, "empty: 0 offers"),
        (offers(), {"blocked": "a bot wall"}, "blocked: a bot wall"),
        (offers(4) * 3, {}, "far smaller: 4 offers against the usual 10"),
        (offers(price=None, unread=frozenset({"price"})), {}, "price is missing: 0 of 10"),
        (offers(sku=None), {}, "sku is missing: 0 of 10"),
        (offers(currency="EUR"), {}, "the currency changed from USD to EUR on 10 of 10"),
        ([{"name": "New", "price": 1, "currency": "EUR"}], IMPORT, "the currency changed from USD"),
        (offers(times=100), {}, "prices jumped together: the median price is 100 times"),
        (offers(3, times=0.25), PARTIAL, "prices jumped together: the median price is 0.25 times"),
    ],
)
def test_holds(home, caplog, rows, facts, reason):
    caplog.set_level(logging.INFO, "pricelake")
    land_clean(home, "shop", offers())
    [found] = validate(home, land(home, "shop", rows, **facts)).reasons
    assert found.startswith(reason)
    assert f"is held at the gate: {reason}" in caplog.text


@pytest.mark.parametrize(
    ("rows", "facts"),
    [
        (offers(5, times=2, list_price=None), {}),
        (offers(2, times=100), PARTIAL),
        (offers(2), {"scope": "query"}),
        ([], PARTIAL | {"counts": {"observations": 0, "budget": 5, "gone": 3}}),
        (offers(**CARD), {}),
        (offers(brand=None, unread=frozenset({"brand"})), {}),
        (offers(3, times=100) + offers()[3:], {}),
    ],
)
def test_passes(home, rows, facts):
    land_clean(home, "shop", offers())
    assert reasons(home, rows, **facts) == ""


def test_cards_meet_their_pages_by_url(home):
    land_clean(home, "shop", offers(condition="new"))
    cards = [row | {"url": row["url"] + "?utm_source=x"} for row in offers(times=10, **CARD)]
    assert "10 times what it was, over 10 offers" in reasons(home, cards)


def test_a_crawl_of_cards_is_as_large_as_one_of_cards_and_their_pages(home):
    sizes = [("S", 1), ("M", 4), ("L", 9)]
    variants = [row for size, times in sizes for row in offers(times=times, variant=size)]
    land_clean(home, "shop", offers(**CARD) + variants)
    assert reasons(home, offers(**CARD)) == ""


def test_a_refresh_may_open_only_the_pages_that_never_had_a_price(home):
    unpriced = offers(20, price=None)[10:]
    land_clean(home, "shop", offers() + unpriced)
    assert reasons(home, offers(**CARD) + unpriced) == ""


def test_files_of_many_dates_are_compared_where_they_are_nearest_in_time(home):
    def history(*steps):
        return [
            row for days, times in steps for row in offers(3, times, observed_at=days_ago(days))
        ]

    land_clean(home, "shop", history((900, 1), (600, 3), (300, 9)), **IMPORT)
    assert reasons(home, history((290, 9), (100, 30), (10, 90)), **IMPORT) == ""
    assert reasons(home, history((910, 1)), **IMPORT) == ""
    assert "9 times" in reasons(home, history((905, 9)), **IMPORT)


def test_a_real_change_is_held_until_it_is_accepted(home):
    for _ in range(3):
        land_clean(home, "shop", offers())
    changed = offers(4, times=10, brand=None)
    assert reasons(home, changed)
    held = land(home, "shop", changed)
    assert len(validate(home, held).reasons) == 3
    catalogue.decide(home.lake, held, "accept")
    assert reasons(home, changed) == ""


def test_superseded_retracted_and_later_batches_are_no_baseline(home):
    misread, retracted = (land_clean(home, "shop", offers(times=100)) for _ in range(2))
    catalogue.decide(home.lake, retracted, "retract")
    replay = land(home, "shop", offers(), supersedes=[misread])
    land_clean(home, "shop", offers(times=100))
    assert validate(home, replay).reasons == []


def test_the_site_file_sets_the_thresholds(home):
    gate = "gate: {min_size_ratio: 0.1, price_ratio: [0.1, 10]}"
    (home.sites / "shop.yaml").write_text(f"start_urls: [https://shop.example/]\n{gate}")
    land_clean(home, "shop", offers())
    assert reasons(home, offers(3, times=5)) == ""


def test_the_report_shows_each_check_of_the_gate(home):
    land_clean(home, "shop", offers())
    validate(home, batch_id := land(home, "shop", offers(times=100)))
    report = home.lake.read(batches.key(batch_id, "report.html")).decode()
    gate = report.partition("the gate</h2>")[2].partition("</table>")[0]
    fields = [f"Field {field}" for field in ("price", "sku", "brand", "url")]
    assert re.findall(r">(passed|held)\s+<td>(.+)", gate) == [
        *(("passed", check) for check in ("Access", "Rows", "Size", *fields, "Currency")),
        ("held", "Prices"),
    ]


@pytest.mark.parametrize(
    ("rule", "forms"),
    [
        (Rule("drop", parameter="via"), ["mug/{}?via=1", "mug/{}?via=2", "mug/{}?via=3"]),
        (
            Rule("rewrite", "/{text}/mug/{text}", to="/mug/{2}"),
            ["a/mug/{}", "b/mug/{}", "c/mug/{}"],
        ),
        (Rule("lower"), ["Mug/{}", "MUG/{}", "MUg/{}"]),
        (None, ["mug/{}", "./mug/{}", "x/../mug/{}"]),
    ],
)
def test_a_crawl_that_skips_duplicates_is_not_smaller_and_meets_their_prices(home, rule, forms):
    duplicates = [
        mug | {"url": f"https://shop.example/{form.format(n)}"}
        for n, mug in enumerate(offers(sku=None))
        for form in forms
    ]
    land_clean(home, "shop", duplicates)
    url_rules.record(home.lake, "shop", [url_rules.Entry(rule, "learned")] if rule else [])
    [reason] = validate(home, land(home, "shop", offers(times=9, sku=None))).reasons
    assert "9 times what it was, over 10 offers" in reason


def test_a_shop_whose_urls_carry_a_changing_path_token_is_not_held(home):
    """The first crawl meets each page under many tokens, and the rule comes after its verdict."""
    shop = DuplicateShop(["/goods/{slug}"], size=8)

    def with_token(target):
        body = shop(re.sub(r"^/s/\w+", "", target))
        return body and body.replace('href="/goods', f'href="/s/{len(shop.served):06}a/goods')

    with ShopServer(otherwise=with_token) as server:
        write_site(home, server.url, max_pages=70)
        for _ in range(2):
            pipeline.validate(home, pipeline.crawl(home, "shop"))
    first, second = catalogue.read(home.lake)
    assert first.manifest.counts["observations"] > 3 * second.manifest.counts["observations"]
    assert second.status == "published"


def doubting(some, count=20):
    rows = offers(count)
    return [*map(doubtful, rows[:some]), *rows[some:]]


VARIANTS = [doubtful(offers()[0] | {"variant": f"V{n}", "sku": f"V{n}"}) for n in range(30)]


@pytest.mark.parametrize(
    ("before", "rows", "facts"),
    [
        ([], doubting(10), {}),
        ([], [*VARIANTS, *offers()[1:]], {}),
        (offers(20), doubting(6), {}),
        (offers(3), doubting(1, 3), {}),
        (doubting(6), doubting(9), {}),
        (doubting(14), doubting(14), {}),
        (doubting(6), [*offers(20, **CARD), *doubting(6, 6)], {}),
        (doubting(6), doubting(6, 6), PARTIAL),
    ],
    ids=["half", "variants", "few", "small", "usual", "usually most", "refresh", "budget"],
)
def test_doubtful_pages_do_not_hold_the_sure_ones(home, before, rows, facts):
    if before:
        land_clean(home, "shop", before)
    assert reasons(home, rows, **facts) == ""


@pytest.mark.parametrize(
    ("before", "rows", "found"),
    [
        ([], doubting(11), "11 of 20 products."),
        ([], [*offers(20, **CARD), *doubting(20)], "20 of 20 products."),
        (offers(20), doubting(20), "20 of 20 products, where earlier batches suggest 0."),
        (offers(2), doubting(2, 2), "2 of 2 products, where"),
        (doubting(2), doubting(12), "12 of 20 products, where earlier batches suggest 2."),
    ],
)
def test_much_new_doubt_holds_a_batch_and_says_how_to_settle_it(home, before, rows, found):
    if before:
        land_clean(home, "shop", before)
    [reason] = validate(home, batch_id := land(home, "shop", rows)).reasons
    assert reason.startswith(f"needs a look: the price is doubtful for {found}")
    assert re.search(r"pricelake teach shop https://shop.example/mug/\d+ --price AMOUNT$", reason)
    report = home.lake.read(batches.key(batch_id, "report.html")).decode()
    assert "73.90 EUR (41%, page span.price); 7.39 (30%, json-ld)" in report
    assert "<code>pricelake teach shop https://shop.example/mug/1 --price AMOUNT</code>" in report


def test_a_batch_from_before_prices_were_withheld_does_not_say_that_none_is_doubtful(home):
    land_clean(home, "shop", offers(20), format=1)
    assert reasons(home, doubting(9)) == ""


@pytest.mark.parametrize("pages", [2, 3])
@pytest.mark.parametrize(
    ("change", "reason"),
    [({"times": 100}, "prices jumped together"), ({"currency": "EUR"}, "the currency changed")],
)
def test_one_of_a_sites_pages_does_not_hold_the_others(home, pages, change, reason):
    def crawl(changed):
        """The first page has six variants, and each of the others one."""
        rows = offers(5 + changed, **change) if changed else []
        rows += offers(5 + pages)[len(rows) :]
        rows[:6] = [row | {"url": rows[0]["url"], "variant": row["sku"]} for row in rows[:6]]
        return reasons(home, rows, counts={"pages_named": pages})

    assert crawl(0) == ""
    assert crawl(2).startswith(reason)
    assert crawl(1) == ""
