"""`--own`: which costs are kept, where, and what becomes of the settings."""

from decimal import Decimal

import pytest

from pricelake.core.errors import PricelakeError
from pricelake.importing.importer import import_file, import_shops
from pricelake.lake import catalogue, costs
from pricelake.transforms.build import build
from tests.batches import ask, judge, land_own

KETTLE = [{"sku": "K", "name": "Kettle", "price": 50}]


@pytest.fixture
def kept(home, load):
    """Imports as the own catalogue, and gives the cells that were kept."""

    def kept(content, **options):
        load(content, **({"own": True} | options))
        keys = costs.digests([catalogue.find(home.lake, load.manifest.batch_id)])
        cells = []
        for key in keys:
            with home.lake.parquet(key) as file:
                cells += file.read().to_pylist()
        return [(c["sku"] or c["name"], c["field"], c["value"], c["currency"]) for c in cells]

    return kept


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("sku,name,price,cost\nK,Kettle,50,1234.5", {}),
        ("Artikelnummer;Name;Preis;Einkaufspreis\nK;Kettle;50,00;1.234,50 €", {}),
        ("sku,name,price,Unit cost (EUR)\nK,Kettle,50,1234.5", {}),
        ("sku,name,price,paid\nK,Kettle,50,1234.5", {"columns": {"cost": "paid"}}),
        ("Handle,Title,Variant SKU,Variant Price,Cost per item\nk,Kettle,K,50,1234.5", {}),
        ("sku,name,price,Cost ex. VAT\nK,Kettle,50,1234.5", {}),
        ("sku,cost\nK,1234.5", {}),
        ("sku,price,cost\nK,50,1234.5", {}),
        ('{"sku": "K", "name": "Kettle", "price": 50, "cost": 1234.5}', {"name": "own.jsonl"}),
    ],
)
def test_a_cost_is_found_under_its_usual_headers(kept, content, options):
    assert kept(content, **options) == [("K", "cost", Decimal("1234.5"), "EUR")]


def test_a_bad_cell_costs_only_itself_and_a_blank_one_erases(kept, load):
    rows = "K,Kettle,50,about 30 or 31,,0\n,Toaster,40,-3,35 USD,7\n"
    assert kept(f"sku,name,price,cost,map,units sold\n{rows}") == [
        ("K", "map", None, None),
        ("K", "units_sold", 0, None),
        ("Toaster", "map", 35, "USD"),
        ("Toaster", "units_sold", 7, None),
    ]
    assert load.manifest.counts["observations"] == 2
    assert load.notes == (
        "Left cost as it was for 2 rows, where the cell is not a number of 0 or more "
        "(first at line 2)."
    )


def test_a_repeated_sku_must_not_contradict_itself(kept, load):
    rows = "K,30\nT,20\nK,35\nT,20.00\nM,\nM,9\nG,5\nG,5 USD\n"
    assert sorted(kept(f"sku,cost\n{rows}")) == [("M", "cost", 9, "EUR"), ("T", "cost", 20, "EUR")]
    assert "2 rows, where a later row of the item disagrees (first at line 2)" in load.notes


def test_the_prices_tell_how_a_cost_is_written_or_else_the_import_stops(kept):
    assert kept("sku;name;price;cost\nK;Kettle;2.000,50;1.234") == [("K", "cost", 1234, "EUR")]
    with pytest.raises(PricelakeError, match="line 2: a number in column 'cost' reads two ways"):
        kept("sku;name;price;cost\nK;Kettle;2000;1.234")


def test_a_cost_is_not_kept_without_own(kept, load):
    assert kept("sku,name,price,cost\nK,Kettle,50,30", own=False) == []
    assert "kept only with --own" in load.notes
    with pytest.raises(PricelakeError, match="Add --own"):
        kept("sku,name,price,paid\nK,Kettle,50,30", own=False, columns={"cost": "paid"})


@pytest.mark.parametrize("own", [True, False])
def test_no_stored_row_or_note_has_a_cost(load, own):
    rows = load(
        "sku;name;price;ean;cost;margin\n"
        "A;Bad price;x;;7391,17 €;7391\n"
        "B;Bad barcode;5;12;7391,17 €;7391\n"
        "C;Shifted;;5;;7391,17;7391\n".encode("cp1252"),
        own=own,
    )
    assert "Bad price" in rows[0]["raw"]
    assert [bool(row["fault"]) for row in rows] == [True, False, True]
    assert "7391" not in f"{[(row['raw'], row['fault']) for row in rows]} {load.notes}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Ours\ncarry_days: 3  # Short\n", "# Ours\ncarry_days: 3  # Short\nown_site: mine\n"),
        ("# Nothing yet", "# Nothing yet\nown_site: mine\n"),
        ("own_site: mien # Us\n", "own_site: mine # Us\n"),
        ("\ufeffcarry_days: 3\r\n", "carry_days: 3\nown_site: mine\n"),
        ("{carry_days: 3}", "{carry_days: 3, own_site: mine}\n"),
    ],
)
def test_own_site_is_set_and_the_comments_stay(home, before, after):
    (path := home.path / "settings.yaml").write_bytes(before.encode())
    land_own(home, KETTLE)
    assert path.read_text() == after
    assert home.settings.own_site == "mine"


def test_there_is_only_one_own_site(home, tmp_path):
    land_own(home, KETTLE)
    with pytest.raises(PricelakeError, match="Your own site is mine"):
        land_own(home, KETTLE, site="mien")
    with pytest.raises(PricelakeError, match="Give --own with --site"):
        import_shops(home, tmp_path / "shops.csv", "shop", own=True)
    assert len(catalogue.read(home.lake)) == 1


def test_going_back_to_an_earlier_file_is_a_change(home, tmp_path):
    ids = []
    for price in (50, 50, 40, 50):
        (path := tmp_path / "own.csv").write_text(f"name,price\nKettle,{price} EUR")
        ids.append(import_file(home, path, "mine", own=True))
        judge(home, ids[-1])
    assert [ids.index(one) for one in ids] == [0, 0, 2, 3]


def test_a_file_is_read_again_once_its_tax_basis_is_corrected(home):
    ids = set()
    for included in ("true", "false"):
        (home.sites / "mine.yaml").write_text(f"start_urls: []\ntax_included: {included}")
        ids.add(land_own(home, KETTLE))
    assert len(ids) == 2


def test_a_file_without_names_keeps_those_that_are_known(home):
    def imported(*rows):
        land_own(home, rows, complete=False)
        build(home)
        return ask(home, "SELECT offer_id, sku, name, price, cost FROM price_position")

    [first] = imported({"sku": "007", "price": 50, "cost": 30})
    assert first[1:] == ("007", "007", 50, 30)
    imported({"sku": "007", "name": "Steel Kettle", "price": 50})
    kept, new = imported({"sku": "007", "price": 45}, {"sku": "T", "price": 9})
    assert kept == (first[0], "007", "Steel Kettle", 45, 30)
    assert new[1:] == ("T", "T", 9, None)
