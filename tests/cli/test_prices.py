"""Exchange rates and exclusions, as a user works with them."""

from datetime import date
from decimal import Decimal

import pytest

from pricelake import pipeline
from pricelake.core.errors import PricelakeError
from pricelake.importing import rate_files
from pricelake.lake.rates import Pair
from tests.batches import ask, days_ago, land_clean
from tests.shop_server import Reply, ShopServer

KETTLE = {"name": "Kettle", "gtin": "00036000291452"}
HEADER = "date,base,quote,rate\n"


def ecb(days):
    cubes = "".join(
        f"<Cube time='{day}'>"
        + "".join(f"<Cube currency='{code}' rate='{rate}'/>" for code, rate in rates.items())
        + "</Cube>"
        for day, rates in days.items()
    )
    return (
        '<?xml version="1.0"?><g:Envelope xmlns:g="http://www.gesmes.org/xml/2002-08-01"'
        f' xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref"><Cube>{cubes}</Cube>'
        "</g:Envelope>"
    )


def test_prices_are_compared_at_the_rate_of_their_day_or_not_at_all(home, cli, tmp_path):
    (home.path / "settings.yaml").write_text("base_currency: usd")
    for site, price, currency in (("us", 100, "USD"), ("uk", 60, "GBP"), ("pk", 5, "PKR")):
        offer = KETTLE | {"price": price, "currency": currency}
        seen = [offer | {"observed_at": days_ago(n)} for n in (8, 4, 1)]
        land_clean(home, site, seen, kind="import")
    land_clean(home, "pk", [{"name": "Fan", "price": 900, "currency": "PKR"}], complete=False)
    best = "SELECT name, best_price, currency, best_site FROM products ORDER BY name"
    assert "No exchange rate from GBP to USD" in cli("build").err
    assert ask(home, best) == [("Fan", 900, "PKR", "pk"), ("Kettle", 100, "USD", "us")]

    file = tmp_path / "rates.csv"
    quotes = [(9, "USD", 1), (9, "GBP", 0.8), (2, "USD", 1.2), (2, "GBP", 0.8)]
    quotes += [(0, "USD", 9), (0, "GBP", 0.8), (30, "USD", 1), (30, "PKR", 300)]
    file.write_text(HEADER + "".join(f"{days_ago(n):%F},EUR,{c},{r}\n" for n, c, r in quotes))
    assert cli("rates", file).out.startswith("8 rates")
    assert ask(home, best) == [("Fan", 900, "PKR", "pk"), ("Kettle", 90, "USD", "uk")]
    trend = "SELECT price, all_time_low, change_7d FROM product_trends WHERE name = 'Kettle'"
    assert ask(home, trend) == [(90, 75, 0)]
    assert ask(home, "SELECT DISTINCT value FROM price_index") == [(100,)]
    assert ask(home, "SELECT currency, days, offers FROM missing_rates") == [("PKR", 9, 2)]
    assert "No exchange rate from PKR to USD" in cli("status").out
    assert "60.00 GBP   90.00 USD" in cli("search", "kettle").out
    assert "up to date" in cli("rates", file).err


def test_the_feed_is_fetched_only_once_it_is_turned_on(home, cli, caplog):
    days = {"2025-03-14": {"USD": 1.25, "QQQ": 3}, "2025-03-13": {"USD": 1.2}}
    with ShopServer({"/rates.xml": ecb(days), "/down": Reply(status=503)}) as bank:
        pipeline.refresh_rates(home)
        assert not home.lake.keys("rates")
        for path in ("/down", "/rates.xml", "/rates.xml"):
            (home.path / "settings.yaml").write_text(f"rates_feed: {bank.url}{path}")
            pipeline.refresh_rates(type(home)(home.path))
        assert "answered 503" in caplog.text
        assert len(home.lake.keys("rates")) == 1
        assert rate_files.read_rates(f"{bank.url}/rates.xml") == {
            Pair(date(2025, 3, 14), "EUR", "USD"): 1.25,
            Pair(date(2025, 3, 13), "EUR", "USD"): 1.2,
        }
        assert cli("rates", "--no-build").out.startswith("0 rates")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "no column 'date'"),
        (HEADER, "no rates"),
        (HEADER + "14/03/2025,EUR,USD,1.1", "line 2 has no ISO date"),
        (HEADER + "2025-03-14,EUR,USD,1,1", "line 2 has 5 cells"),
        (HEADER + "2025-03-14,EUR,DOL,1.1", "ISO 4217"),
        (HEADER + "2025-03-14,EUR,USD,nan", "outside"),
        (HEADER + "2025-03-14,EUR,USD,0", "outside"),
        (HEADER + "2025-03-14,EUR,USD,1\n2025-03-14,EUR,USD,2", "line 3 gives another"),
        ("<html><p>Moved", "Nothing was loaded"),
        ("x" * 2000, "over the limit"),
    ],
)
def test_a_wrong_rates_file_is_refused_whole(tmp_path, monkeypatch, content, fault):
    monkeypatch.setattr(rate_files, "MAX_BYTES", 1000)
    (file := tmp_path / "rates.csv").write_text(content)
    with pytest.raises(PricelakeError, match=fault):
        rate_files.read_rates(str(file))


def mugs(**fields):
    return [
        {"name": "Mug", "url": f"https://shop.example/{page}", "price": price} | fields
        | {"observed_at": days_ago(day)}
        for page, price, day in (("m", 10, 5), ("n", 10, 4), ("n", "4.5", 3), ("n", 10, 2))
    ]  # fmt: skip


LOW_AND_FLAG = """SELECT (SELECT min(all_time_low) FROM product_trends),
    (SELECT flag FROM price_history WHERE price = 4.5)"""


def test_only_a_price_that_the_offer_had_can_be_excluded(home, cli):
    land_clean(home, "a", mugs(), kind="import")
    cli("build")
    assert "It had: 10.00, 4.50" in cli("exclude", 2, 4, code=1).err
    cli("exclude", 2, "4.5", "--on", f"{days_ago(9):%F}", code=1)
    cli("exclude", 2, "cheap", code=2)
    cli("exclude", 2, "4.50", "--on", f"{days_ago(3):%F}")
    assert ask(home, LOW_AND_FLAG) == [(10, "excluded")]


@pytest.mark.slow
def test_an_exclusion_outlasts_a_merge_and_can_be_undone(home, cli):
    first = land_clean(home, "a", mugs(), kind="import")
    cli("build")
    cli("exclude", 2, "4.50", "--on", f"{days_ago(3):%F}")
    land_clean(home, "a", mugs(sku="M"), kind="import", supersedes=[first])
    cli("build", "--full")
    assert ask(home, "SELECT offer_id FROM offers") == [(1,)]
    assert ask(home, LOW_AND_FLAG) == [(10, "excluded")]

    cli("exclude", 1, "4.5", "--undo")
    assert ask(home, LOW_AND_FLAG) == [(Decimal("4.5"), None)]

    for price in ("4.5", 10):
        assert "nothing to undo" in cli("exclude", 1, price, "--undo", code=1).err
    cli("exclude", 1, 10, "--no-build")
    assert "no longer excluded" in cli("exclude", 2, 10, "--undo", "--no-build").out
