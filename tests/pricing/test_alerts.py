import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

import pricelake
from pricelake.core.errors import PricelakeError
from pricelake.pricing import alerts
from tests.batches import ask, days_ago, land, land_clean
from tests.serving import Serving

BARCODE = "00036000291452"
PHONES = {"name": "Arno QX-100 Headphones @everyone", "sku": "1", "gtin": BARCODE}


class HookServer(Serving, HTTPServer):
    pass


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["message"]
        is_down = self.path in self.server.down
        if not is_down:
            self.server.lines.setdefault(self.path, []).extend(message.splitlines())
        self.send_response(500 if is_down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    with HookServer(("127.0.0.1", 0), Hook) as server:
        server.lines, server.down = {}, set()
        urls = [f"json://127.0.0.1:{server.server_port}/{path}" for path in ("a", "secret")]
        monkeypatch.setenv("PRICELAKE_ALERT_URLS", " ".join(urls))
        yield server


@pytest.mark.slow
def test_each_alert_fires_once_and_again_only_after_it_has_ended(cli, home, hook):
    def after(price, availability="in_stock"):
        land_clean(home, "rival", [PHONES | {"price": price, "availability": availability}])
        cli("build")
        return [line.partition(":")[0] for line in hook.lines.pop("/a", [])]

    (home.path / "settings.yaml").write_text("own_site: mine")
    land_clean(home, "mine", [PHONES | {"price": 95}])
    land_clean(home, "rival", [PHONES | {"price": 120}], at=days_ago(1))
    land_clean(home, "rival", [PHONES | {"price": 100}])  # A drop from before the watch.
    assert "95.00 USD" in cli("watch", "add", "036000291452", "--below", "90").out
    assert hook.lines == {}

    assert after(85) == [
        "Price drop",
        "Under your target of 90.00 USD",
        "Undercut",
    ]
    assert "@everyone" not in hook.lines["/secret"][0]
    assert "is 85.00 USD at rival, down from 100.00 USD" in hook.lines["/secret"][0]
    cli("build", "--full")
    assert after(84) == []
    assert after(84, "out_of_stock") == []
    assert after(84) == ["Back in stock", "Under your target of 90.00 USD", "Undercut"]


def test_a_destination_that_was_down_catches_up_and_no_other_hears_twice(cli, home, hook):
    land_clean(home, "old", [PHONES | {"price": 1}], at=days_ago(30))
    land(home, "down", [], error="no answer")
    hook.down.add("/secret")
    failed = cli("build", code=1)
    assert "Destination 2 " in failed.err
    assert "secret" not in failed.err
    assert pricelake.connect(home).search("arno")

    hook.down.clear()
    cli("build")
    assert len(cli("alerts").out.splitlines()) == 2
    wanted = [
        "Site down is failed: no answer",
        f"Site old is stale: its last good data is from {days_ago(30):%Y-%m-%d}",
    ]
    assert hook.lines == {"/a": wanted, "/secret": wanted}
    assert {b"secret" in home.lake.read(key) for key in home.lake.keys("alerts")} == {False}


def test_what_a_watch_names(cli, home):
    names = ["Árno QX100 headphones", "Case for Arno QX-100", "Arno QX-100 stand", "Arno QX-200"]
    names += ["Arno QX-100 Cases, red", "Arno QX-100 with case"]
    land_clean(
        home, "a", [{"name": name, "sku": str(n), "price": 9} for n, name in enumerate(names)]
    )
    cli("build")
    for target in ("arno qx-100 -stand", "case for arno", "4", "kettle", "gone"):
        cli("watch", "add", target, "--no-build")
    cli("watch", "add", "4", "--below", "5", "--currency", "eur", "--no-build")
    assert cli("watch", "list").out.count("(not built yet)") == 4  # An id needs no build.
    assert "Cannot compare your target of 5.00 EUR" in cli("watch", "remove", "gone").err
    assert ask(home, "SELECT target, name FROM watchlist") == [
        ("4", names[3]),
        ("arno qx-100 -stand", names[0]),
        ("arno qx-100 -stand", names[5]),
        ("case for arno", names[1]),
        ("kettle", None),
    ]
    rates = home.path / "rates.csv"
    rates.write_text(f"date,base,quote,rate\n{days_ago(0):%Y-%m-%d},EUR,USD,2")
    assert "Under your target of 5.00 EUR: Arno QX-200 is 4.50 EUR" in cli("rates", rates).err
    assert "(no product yet)" in cli("watch", "list").out

    for words, advice in {
        ("add", "99"): "There is no product 99",
        ("add", "4006381333932"): "not a valid barcode",
        ("add", "mug", "--below", "1,299"): "is not a price",
        ("add", "mug", "--currency", "EUR"): "Give both",
        ("add", "mug", "--drop", "nan"): "is not a percentage",
        ("add", "?!"): "Give a product id",
        ("remove", "mug"): "is not watched",
    }.items():
        assert advice in cli("watch", *words, code=1).err


SERVICES = {
    "discord": (f"discord://{'1' * 18}/{'a' * 64}", 2000),
    "slack": ("slack://T00000000/B00000000/aaaaaaaaaaaaaaaaaaaaaaaa/", 35_000),
    "telegram": ("tgram://123456789:aaaaaaa_aaaaaaaaa/100", 4096),
    "teams": ("workflows://127.0.0.1/abc/def", 1000),
}


@pytest.fixture
def posted(monkeypatch):
    """The text of each message that a service took. Nothing is sent, and "poison" is refused."""
    texts = []

    def strings(value):
        if isinstance(value, dict | list):
            inner = value.values() if isinstance(value, dict) else value
            return [text for one in inner for text in strings(one)]
        return [value] if isinstance(value, str) else []

    def send(_, request, **__):
        text, response = max(strings(json.loads(request.body)), key=len), requests.Response()
        response.status_code = 400 if "poison" in text else 200
        response._content = b"ok" if "slack" in request.url else b'{"ok": true, "result": {}}'
        texts.extend([text] * response.ok)
        return response

    monkeypatch.setattr(requests.Session, "send", send)
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)
    return texts


@pytest.mark.parametrize("service", SERVICES)
def test_alerts_fit_each_service_arrive_once_and_stay_text(home, monkeypatch, posted, service):
    url, limit = SERVICES[service]
    name = "(@everyone) <@&123> <!channel> <at>Al</at> [win](https://x.example) " + "é&" * 40
    due = [alerts.Alert(str(n), f"No{n}x {name} https://shop.example/p") for n in range(30)]
    due.append(alerts.Alert("long", "word " * 1500 + "No30x"))
    monkeypatch.setenv(alerts.VARIABLE, url)
    monkeypatch.setattr(alerts, "current", lambda _: due)
    alerts.notify(home)
    alerts.notify(home)
    assert max(map(len, posted)) <= limit
    assert re.findall(r"No(\d+)x", "".join(posted)) == [str(n) for n in range(31)]
    assert not re.search(r"@everyone|<@|<!|<at>|\]\(", "".join(posted))


def test_an_alert_that_is_always_refused_holds_up_no_other(home, monkeypatch, posted):
    due = [alerts.Alert(text, f"{text} {'.' * 200}") for text in ("poison", "first", "second")]
    monkeypatch.setenv(alerts.VARIABLE, SERVICES["discord"][0])
    monkeypatch.setattr(alerts, "current", lambda _: due)
    for _ in range(5):
        with pytest.raises(PricelakeError, match="Destination 1 "):
            alerts.notify(home)
    assert re.findall("first|second", "".join(posted)) == ["first", "second"]
