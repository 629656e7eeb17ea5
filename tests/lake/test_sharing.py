"""Homes that share a lake and no disk."""

import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import pricelake
from pricelake.core.errors import PricelakeError
from pricelake.lake import auto_pull, shared_home
from pricelake.lake.home import Home
from tests.dags.real_airflow import until

SITE = "start_urls: [https://shop.example/]\n"


@pytest.fixture(autouse=True)
def _shared(tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "lake"))


@pytest.fixture
def other(tmp_path):
    return Home(tmp_path / "other").make()


def write(home, files):
    for name, text in files.items():
        (path := home.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.unlink() if text is None else path.write_text(text)


def push(home, files):
    write(home, files)
    shared_home.push(home)


@pytest.fixture
def pulled(monkeypatch):
    """A home as a task of Airflow gets it."""

    def pulled(home):
        monkeypatch.setenv("PRICELAKE_HOME", str(home.path))
        return auto_pull.pulled_home()

    return pulled


def files_of(home):
    paths = [path for path in home.path.rglob("[!.]*") if path.is_file()]
    return {str(path.relative_to(home.path)): path.read_text() for path in paths}


def test_files_and_their_removal_reach_a_home_that_follows(cli, home, other, pulled, tmp_path):
    shared = {"sites/a.yaml": SITE, "settings.yaml": "lake: mine", "functions/f.py": "x = 1"}
    write(home, shared | {"notes.txt": "", "sites/.a.yaml.swp": "", "sites/b.yml": SITE})
    assert cli("push").out.count("added") == 4
    assert files_of(pulled(other)) == shared | {"sites/b.yml": SITE}
    assert other.lake.location == str(tmp_path / "lake")

    write(home, {"sites/b.yml": None, "settings.yaml": "carry_days: 3"})
    assert cli("push").out == "changed settings.yaml\nremoved sites/b.yml\n"
    assert "already" in cli("push").out
    assert other.settings.carry_days == 7
    shared_home.pull(other)
    assert (other.settings.carry_days, files_of(other).keys()) == (3, shared.keys())
    assert len(home.lake.keys("home")) == 2


def test_a_push_names_every_mistake_and_publishes_nothing(cli, home):
    wrong = {"sites/a.yaml": SITE + "curency: EUR", "settings.yaml": "carry_days: -1"}
    write(home, wrong | {"readers/r.py": "def", "functions/f.py": "1 / 0"})
    error = cli("push", code=1).err
    assert "Did you mean 'currency'?" in error
    assert all(name in error for name in ("carry_days", "r.py", "f.py"))
    assert not home.lake.keys("home")


@pytest.mark.parametrize("command", ["push", "pull"])
def test_a_lake_must_be_named(cli, monkeypatch, command):
    monkeypatch.delenv("PRICELAKE_LAKE")
    assert "PRICELAKE_LAKE" in cli(command, code=1).err


def test_two_people_keep_each_others_work(home, other):
    push(home, {"sites/a.yaml": "a", "sites/b.yaml": "b"})
    with pytest.raises(PricelakeError, match="pricelake pull"):
        shared_home.push(other)  # Or an empty home would remove every site.
    shared_home.pull(other)
    push(home, {"sites/a.yaml": "a2"})
    with pytest.raises(PricelakeError, match="pricelake pull"):
        push(other, {"sites/b.yaml": None, "sites/c.yaml": "c"})
    assert shared_home.pull(other) == ["changed sites/a.yaml"]
    shared_home.push(other)
    shared_home.pull(home)
    assert files_of(home) == files_of(other) == {"sites/a.yaml": "a2", "sites/c.yaml": "c"}


@pytest.mark.parametrize("theirs", ["theirs", None])
def test_an_edit_is_never_overwritten(home, other, pulled, theirs):
    push(home, {"sites/a.yaml": "a"})
    shared_home.pull(other)
    write(other, {"sites/a.yaml": "mine"})
    push(home, {"sites/a.yaml": theirs, "sites/b.yaml": "b"})
    assert "in the lake: sites/a.yaml. Nothing was pulled" in auto_pull.last_error(pulled(other))
    assert files_of(other) == {"sites/a.yaml": "mine"}
    write(other, {"sites/a.yaml": None})
    shared_home.pull(other)
    assert files_of(other) == files_of(home)


def test_another_lake_takes_no_file_away(home, tmp_path, monkeypatch):
    push(home, {"sites/a.yaml": "a"})
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "second"))
    shared_home.pull(moved := Home(home.path))
    assert shared_home.push(moved) == ["added sites/a.yaml"]


def test_a_pull_that_was_cut_short_needs_no_cleaning(home, other):
    push(home, {"sites/a.yaml": "1", "sites/b.yaml": "1"})
    shared_home.pull(other)
    push(home, {"sites/a.yaml": "2", "sites/b.yaml": "2"})
    write(other, {"sites/a.yaml": "2"})
    push(home, {"sites/a.yaml": "3"})
    shared_home.pull(other)
    assert files_of(other) == files_of(home)


def test_many_pull_at_once(home, other):
    push(home, {f"sites/{number}.yaml": SITE for number in range(50)})
    with ThreadPoolExecutor(8) as pool:
        changes = pool.map(lambda _: len(shared_home.pull(Home(other.path))), range(8))
    assert sorted(changes) == [0] * 7 + [50]


def test_only_a_homes_own_kinds_of_file_are_taken_and_damage_is_named(home, pulled, tmp_path):
    with zipfile.ZipFile(tmp_path / "made.zip", "w") as archive:
        for name in ("../outside.py", "sites/../../outside.yaml", "notes.txt", "sites/a.yaml"):
            archive.writestr(name, "")
    home.lake.upload(tmp_path / "made.zip", "home/000001-a.zip")
    assert shared_home.pull(home) == ["added sites/a.yaml"]
    home.lake.put("home/000002-a.zip", b"PK")
    assert "000002-a.zip is damaged" in auto_pull.last_error(pulled(home))


def test_a_silent_store_leaves_the_last_files(home, other, pulled, monkeypatch, capsys):
    push(home, {"sites/a.yaml": SITE})
    monkeypatch.setattr(auto_pull, "TIMEOUT_SECONDS", 1)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_EC2_METADATA_DISABLED"):
        monkeypatch.setenv(name, "true")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        where = f"region=x&scheme=http&endpoint_override=127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("PRICELAKE_LAKE", f"s3://bucket/lake?{where}")
        assert files_of(pulled(home)) == {"sites/a.yaml": SITE}
        assert "no answer in 1 seconds" in capsys.readouterr().err
        with pytest.raises(PricelakeError, match="no answer"):
            pulled(other)  # With no settings yet, a task must not take the defaults.


def test_a_pull_in_the_background_brings_the_files_and_clears_the_last_error(home, other, pulled):
    push(home, {"sites/a.yaml": "a"})
    shared_home.pull(other)
    home.lake.put("home/000002-a.zip", b"PK")
    assert auto_pull.last_error(pulled(other))
    home.lake.delete("home/000002-a.zip")
    push(home, {"sites/b.yaml": "b"})
    auto_pull.start(other)
    until(lambda: not auto_pull.last_error(other))
    assert files_of(other) == files_of(home)


def test_pull_brings_the_warehouse(cli, home, other, tmp_path):
    (tmp_path / "prices.csv").write_text("name,price,currency\nSamovar,80,EUR\n")
    cli("import", tmp_path / "prices.csv", "--site", "list")
    cli("pull", "--home", other.path)
    with pricelake.connect(other) as warehouse:
        assert [found.name for found in warehouse.search("samovar")] == ["Samovar"]
