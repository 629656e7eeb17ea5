"""The default home, in a user's folder that each test makes for itself."""

import subprocess
import sys
from pathlib import Path

import pytest

import pricelake
from pricelake.cli import main
from pricelake.config.home_location import default_home
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from tests.shop_server import product

CODE = ("pyproject.toml", "pricelake/__init__.py", "spiders/shop.py")
DATA = ("sites/a.yaml", "lake/batches/site=a/1/manifest.json", "warehouse.duckdb", "airflow/x.db")


@pytest.fixture(autouse=True)
def old(tmp_path, monkeypatch):
    """Where the default home used to be."""
    monkeypatch.setenv("HOME", str(tmp_path / "ann lee"))
    for variable in ("PRICELAKE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "ann lee/pricelake"


@pytest.fixture
def run(cli, monkeypatch, capsys):
    """As `cli`, with no --home put in."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["pricelake", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def files(folder):
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    return {name for name in found if not name.startswith(".git/")}


def refusal(given=None):
    with pytest.raises(PricelakeError) as refused:
        Home(given)
    return str(refused.value)


def move_as_told(message):
    subprocess.run(message.split("\n\n")[1], shell=True, check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="Each system has its own data folder")
def test_the_default_is_the_users_data_folder(old, tmp_path, monkeypatch):
    assert Home().path == old.parent / ".local/share/pricelake"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert Home().path == tmp_path / "pricelake"


def test_a_clone_with_no_data_stops_nothing(old):
    write(old, *CODE, "lake/home.py", "lake/tables/__pycache__/rows.pyc", "lake/format.json")
    (old / "sites").mkdir()
    assert Home().path == default_home()


@pytest.mark.parametrize("inside", ["", "prices", "spiders/data"])
def test_a_checkout_is_refused(tmp_path, inside):
    write(tmp_path, *CODE)
    assert f"{tmp_path} is a checkout of pricelake" in refusal(tmp_path / inside)
    assert Home(tmp_path / "home").make().sites.exists()


def test_this_checkout_is_known_for_one():
    assert "is a checkout" in refusal(Path(__file__).parents[2])


@pytest.mark.parametrize(
    "name", [*DATA[:3], "settings.yaml", "readers/a.py", "functions/a.py", "lake/rates/1.parquet"]
)
def test_an_old_home_can_be_named_or_moved(old, name):
    write(old, name)
    assert f"PRICELAKE_HOME='{old}'" in refusal()
    assert Home(old).path == old
    move_as_told(refusal())
    assert files(Home().path) == {name}


def test_a_move_mixes_no_two_homes(old):
    write(old, *DATA)
    write(default_home(), "sites/b.yaml")
    message = refusal()
    move_as_told(message)
    assert files(Home().path) == {"sites/b.yaml"}
    assert files(Path(message.split("'")[-2])) == set(DATA)


@pytest.mark.parametrize("code", [CODE, (*CODE, "lake/__init__.py")])
@pytest.mark.parametrize("is_named", [False, True])
def test_a_home_mixed_into_a_clone_moves_out_of_it(old, code, is_named):
    write(old, *code)
    subprocess.run("git init -q && git add .", shell=True, cwd=old, check=True)
    write(old, *DATA)
    message = refusal(old if is_named else None)
    assert "PRICELAKE_HOME=" not in message
    move_as_told(message)
    assert files(old) == set(code)
    assert files(Home().path) - {"lake/__init__.py"} == set(DATA)


def test_a_lake_of_another_name_moves_too(old):
    write(old, *CODE, "data/lake/format.json")
    (old / "settings.yaml").write_text("lake: data/lake")
    move_as_told(refusal())
    assert files(Home().path) == {"settings.yaml", "data/lake/format.json"}


def test_an_old_home_stops_only_the_commands_that_would_miss_it(old, run, tmp_path, monkeypatch):
    write(old, *DATA)
    for words in (["status"], ["rules"], ["watch", "list"]):
        code, said = run(*words)
        assert (code, "To move it" in said) == (1, True)
    for words in (["--help"], ["status", "--help"], ["watch", "add", "--help"]):
        assert run(*words)[0] == 0
    elsewhere = ("--home", tmp_path / "elsewhere")
    assert run("rules", *elsewhere)[0] == run(*elsewhere, "rules")[0] == 0
    assert "To move it" not in run("watch", "list", *elsewhere)[1]

    homes = []
    monkeypatch.setattr("pricelake.demo.run", homes.append)
    monkeypatch.setattr("pricelake.cli.demo_report.print_report", lambda home: None)
    assert run("demo")[0] == 0
    assert [home.path for home in homes] == [old.with_name("pricelake-demo")]
    assert not default_home().exists()


def test_extract_stops_only_for_readers_that_it_would_miss(old):
    page = (product("Kettle").encode(), "https://shop.example/p/1")
    write(old, *DATA)
    assert [offer.name for offer in pricelake.extract(*page)] == ["Kettle"]
    write(old, "readers/mine.py")
    with pytest.raises(PricelakeError, match="To move it"):
        pricelake.extract(*page)
    assert not default_home().exists()
