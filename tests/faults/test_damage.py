"""Files that are cut short, zeroed, missing or have one bit flipped."""

import shutil

import duckdb
import pytest

from pricelake.core.errors import Damaged
from pricelake.lake import batch_rows, catalogue, installed
from pricelake.maintenance import maintain
from pricelake.transforms import build
from pricelake.transforms.plan import read_plan
from tests.batches import copy, land, land_clean
from tests.faults.story import sizes, sizes_of, tables
from tests.faults.victim import Victim

MUG = {"name": "Mug", "sku": "M", "price": 3}


def flip(path, at=None):
    data = bytearray(path.read_bytes())
    data[len(data) // 3 if at is None else at] ^= 1
    path.write_bytes(data)


HARMS = [
    flip,
    lambda path: path.write_bytes(path.read_bytes()[:-100]),
    lambda path: path.write_bytes(bytes(path.stat().st_size)),
    lambda path: path.unlink(),
]


def harmed(path):
    """Do each harm in turn, and restore the file after it."""
    sound = path.read_bytes()
    for harm in HARMS:
        harm(path)
        yield
        path.write_bytes(sound)


def find(home, pattern):
    return max((home.path / "lake").glob(pattern))


def test_no_flipped_bit_in_a_part_is_read(home):
    batch = catalogue.find(home.lake, land_clean(home, "a", [MUG]))
    path = find(home, "**/observations-*")
    with duckdb.connect() as db:
        for at in range(0, path.stat().st_size, 97):
            flip(path, at)
            with pytest.raises(Damaged):
                batch_rows.scan(home.lake, db, [batch], "observations")
            with pytest.raises(Damaged):
                list(batch_rows.parts(home.lake, batch.manifest, "observations"))
            flip(path, at)


@pytest.mark.parametrize("packed", [False, True])
def test_a_damaged_part_is_named_with_its_batch(home, story, packed):
    copy(story.landed, home.path)
    land_clean(home, "a", [MUG], gone=["https://shop.example/cup"])
    if packed:
        maintain(home).check()
    landed = catalogue.read(home.lake)
    with duckdb.connect() as db:
        for table, owner in (("observations", 2), ("fetches", 2), ("quarantine", 1)):
            path = find(home, f"{'packs' if packed else 'batches'}/**/{table}*")
            for _ in harmed(path):
                with pytest.raises(Damaged, match=f"{path} is.*retract.*{landed[owner].id}"):
                    batch_rows.scan(home.lake, db, landed, table)
                assert landed[owner].id in batch_rows.damaged(home.lake, landed)
    assert batch_rows.damaged(home.lake, landed) == set()


def test_doing_what_the_error_says_fixes_it(home, story):
    copy(story.landed, home.path)
    flip(path := find(home, "**/observations-*"))
    code, said = Victim(home, "build").end()
    assert (code, tables(home)) == (1, story.before)
    assert f"Error: {path} is damaged" in said
    assert Victim(home, *said.rpartition(": pricelake ")[2].split()).end()[0] == 0
    assert tables(home)["price_history"] == story.before["price_history"]

    assert Victim(home, *story.importing).end()[0] == 0
    for mart in ("offers", "price_history", "quarantine"):
        assert tables(home)[mart] == story.after[mart]
    maintain(home).check()


def validate_pending(home):
    from pricelake import pipeline

    raise SystemExit("\n".join(map(str, pipeline.validate_pending(home))))


def test_damage_to_one_site_stops_no_other_being_validated(home):
    ids = [land(home, site, [MUG]) for site in "abc"]
    flip(find(home, "batches/site=a/**/observations-*"))
    find(home, "batches/site=b/**/manifest.json").write_text("{")
    first, second = Victim(home, validate_pending).end()[1].splitlines()[-2:]
    assert first.endswith(f"pricelake retract {ids[0]}")
    assert f"{ids[1]}/manifest.json is damaged" in second
    assert catalogue.find(home.lake, ids[2]).status == "published"


@pytest.mark.parametrize("kind", ["offer", "product"])
def test_a_damaged_ledger_stops_the_build_until_it_is_restored_or_given_up(home, story, kind):
    copy(story.landed, home.path)
    for _ in harmed(path := find(home, f"ledger/{kind}/*")):
        with pytest.raises(Damaged, match=f"{path} is damaged.*delete all of ledger/"):
            build.build(home)
    assert read_plan(home.lake, build.start(home)).base
    shutil.rmtree(home.path / "lake/ledger")
    assert not read_plan(home.lake, build.start(home)).base


@pytest.mark.parametrize("file", ["steps/spans/*", "plan.json", "plan.batches.parquet"])
def test_a_build_does_not_go_on_from_a_damaged_one(home, story, file):
    copy(story.landed, home.path)
    for _ in harmed(find(home, f"builds/*/{file}")):
        assert not read_plan(home.lake, build.start(home)).base


def test_a_damaged_warehouse_in_the_lake_is_not_installed_but_built_again(home, story):
    copy(story.built, home.path)
    home.warehouse.unlink()
    for _ in harmed(path := find(home, "builds/*/warehouse.duckdb.000000")):
        with pytest.raises(Damaged, match="pricelake build"):
            installed.install(home)
        assert not home.warehouse.exists()
    flip(path)
    assert "so this build is a full one" in Victim(home, "build").end()[1]
    assert tables(home) == story.before


def test_a_damaged_copy_in_the_home_is_put_back_by_a_build(home, story, cli):
    copy(story.built, home.path)
    sound = home.warehouse.read_bytes()
    for damaged in (sound[:9000], bytes(len(sound)), sound[:20000].ljust(len(sound), b"x")):
        home.warehouse.write_bytes(damaged)
        assert "`pricelake build` puts it back" in cli("search", "kettle", code=1).err
        assert "up to date" in cli("build").err
        assert "Kettle" in cli("search", "kettle").out
    (home.marts / "offers.parquet").write_text("")
    cli("build")
    assert sizes(home) == sizes_of(story.before)
