"""An S3 store that resets, hangs, refuses or is answered for by a gateway."""

import threading

import pytest
from fastapi.testclient import TestClient

from pricelake.core.errors import StorageError
from pricelake.lake import catalogue, generations, s3
from pricelake.lake.home import Home
from pricelake.lake.storage import Lake
from pricelake.spiders.crawl import crawl
from pricelake.web.app import create_app
from tests.faults.story import move_to_s3, tables
from tests.shop_server import ShopServer, links, product, rows, write_site


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(s3, "RETRIES", 1)
    monkeypatch.setattr(s3, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(s3, "GIVEN_UP_SECONDS", 0)


def fail_at(relay, words, fault="reset", seconds=None):
    """From the first request that has these words."""

    def watch(sent):
        if words in sent:
            relay.fault, relay.watch = fault, lambda sent: None
            if seconds:
                threading.Timer(seconds, setattr, (relay, "fault", None)).start()

    relay.watch = watch


@pytest.mark.usefixtures("hasty")
@pytest.mark.parametrize("fault", ["reset", "busy", "lost", "deny"])
def test_an_outage_is_never_taken_for_an_absence(home, relay, fault):
    lake = home.lake
    lake.put("a/b", b"c")
    relay.fault = fault
    for call in (lake.exists, lake.read, lake.keys, lake.digest, lambda key: lake.put(key, b"")):
        with pytest.raises(StorageError, match=f"s3://prices-.* at 127.0.0.1:{relay.port}"):
            call("a/b")
    with pytest.raises(StorageError):
        Lake(lake.location)


@pytest.mark.usefixtures("hasty")
def test_a_hung_store_and_wrong_settings_are_named_without_a_secret(home, relay, cli):
    url = home.settings.lake.replace("s3://", "s3://hush-hush:hush-hush@")
    for fault, lake, words in [
        ("hang", url, "Timeout was reached"),
        ("deny", url, "Check AWS_ACCESS_KEY_ID"),
        (None, url.replace("@prices", "@other"), "Make the bucket"),
        (None, url + "&colour=red", "'colour'"),
    ]:
        relay.fault = fault
        (home.path / "settings.yaml").write_text(f"lake: {lake}")
        [line] = cli("build", code=1).err.splitlines()
        assert words in line
        assert "hush" not in line


@pytest.mark.usefixtures("hasty")
def test_a_write_that_fails_half_way_leaves_no_object(home, relay, tmp_path, monkeypatch):
    lake, path = home.lake, tmp_path / "large"
    path.write_bytes(bytes(12 << 20))
    fail_at(relay, b"partNumber=2")
    with pytest.raises(StorageError):
        lake.upload(path, "large")
    relay.fault = None

    def interrupted(source, sink, size):
        sink.write(source.read(size))
        raise KeyboardInterrupt

    monkeypatch.setattr("shutil.copyfileobj", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lake.upload(path, "large")
    assert not lake.exists("large")


def test_a_long_outage_ends_a_build_and_readers_go_on(home, relay, story, cli, request):
    move_to_s3(story.landed, home)
    published = generations.current(home.lake)
    request.getfixturevalue("hasty")
    for words in (b"/lake/batches/", b"/steps/spans"):
        relay.fault = None
        fail_at(relay, words)
        assert "when the store is back" in cli("build", code=1).err.splitlines()[-1]
    assert "Kettle" in cli("search", "kettle").out
    with TestClient(create_app(Home(home.path))) as client:
        assert "Kettle" in client.get("/api/search?q=kettle").text
    assert tables(home) == story.before
    relay.fault = None
    assert generations.current(home.lake) == published

    request.getfixturevalue("monkeypatch").setattr(s3, "RETRIES", 11)
    fail_at(relay, b"/ledger/offer/00000002", seconds=0.5)
    cli("build")
    assert tables(home) == story.after


def test_a_crawl_rides_out_a_short_outage(home, relay):
    pages = {f"/p/{n}": product(f"Kettle {n}") for n in range(3)}
    with ShopServer({"/": links(*pages), **pages}) as shop:
        write_site(home, shop.url)
        fail_at(relay, b"/observations-", seconds=2)
        batch_id = crawl(home, "shop")
    assert catalogue.find(home.lake, batch_id).manifest.complete
    assert len(rows(home, batch_id, "observations")) == 3
