"""Adding and editing sites. Each shop is a server on loopback, and so a private address."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from pricelake import job_runner
from pricelake.config.site_files import load_site, site_files
from pricelake.core.errors import PricelakeError
from pricelake.lake import audit_log, jobs, shared_home, tracked_urls
from pricelake.lake.home import Home
from pricelake.web.access import User, sign_in
from pricelake.web.app import create_app
from tests.batches import land, land_clean
from tests.shop_server import ShopServer, product, redirect
from tests.spiders.test_add_redirects import AS_PUBLIC

FILE = "# Ours\nstart_urls: [http://127.0.0.1:1/]\nschedule:\n  every: 6h  # Often\n"


class IdleAirflow:
    """Jobs stay queued."""

    path = ""

    def trigger(self, *_):
        pass

    def run(self, *_):
        return None


@pytest.fixture
def client_of():
    with ExitStack() as clients:

        def make(home, who="editor"):
            app = create_app(home, IdleAirflow())

            @app.middleware("http")
            async def log_in(request, proceed):
                sign_in(request, User(who, who != "viewer", who == "admin"))
                return await proceed(request)

            return clients.enter_context(TestClient(app))

        yield make


@pytest.fixture
def editor(home, client_of):
    (home.sites / "shop.yaml").write_text(FILE)
    return client_of(home)


def hidden(page, name):
    return html.unescape(re.search(rf'name="{name}" value="(.*?)"', page.text)[1])


def save(client, text, opened=None):
    version = hidden(opened or client.get("/sites/shop/file"), "version")
    return client.post("/sites/shop/file", data={"text": text, "version": version})


def queued(home, page):
    return jobs.find(home.lake, page.url.path.rpartition("/")[2])


@pytest.mark.parametrize(
    "path",
    [
        *("/add", "/add/urls", "/add/catalogue", "/add/discover", "/position/rules"),
        *("/sites/shop/file", "/sites/shop/schedule"),
    ],
)
def test_only_editors_see_the_forms(home, editor, client_of, path):
    assert editor.get(path).status_code == 200
    assert client_of(home, "viewer").get(path).status_code == 403


@pytest.mark.parametrize(
    ("added", "line"),
    [("currency: </textarea>", 5), ("gate:\n  price_ration: 1", 6), ("exclude: [a", 5)],
)
def test_a_mistake_is_shown_at_its_line_and_nothing_is_saved(home, editor, added, line):
    page = save(editor, FILE + added)
    assert (page.status_code, re.findall(r'<mark id="line-(\d+)', page.text)) == (400, [str(line)])
    assert html.escape(FILE + added) in page.text
    assert ((home.sites / "shop.yaml").read_text(), audit_log.read(home.lake)) == (FILE, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_saved_as_typed_however_it_was_stored(home, editor, encoding):
    (path := home.sites / "shop.yaml").write_text(f"{FILE}# Größe\n", encoding, newline="\r\n")
    assert f"\n{FILE}# Größe\n</textarea>" in editor.get("/sites/shop/file").text
    text = FILE + "# ü ü ü ü\n" * 70_000
    assert save(editor, text.replace("\n", "\r\n")).status_code == 200
    assert path.read_bytes() == text.encode()
    assert "larger than the limit" in save(editor, text * 2).text


def test_of_edits_to_one_version_only_one_is_saved(home, editor):
    opened, texts = editor.get("/sites/shop/file"), [f"{FILE}max_pages: {n}" for n in (1, 2, 3)]
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(lambda text: save(editor, text, opened), texts))
    statuses, kept = [page.status_code for page in pages], load_site(home, "shop").max_pages
    assert (sorted(statuses), statuses[kept - 1]) == ([200, 409, 409], 200)
    late = statuses.index(409)
    assert f"-max_pages: {kept}\n+max_pages: {late + 1}" in pages[late].text
    save(editor, texts[late], pages[late])
    assert load_site(home, "shop").max_pages == late + 1


def test_a_schedule_keeps_comments_and_others_edits(home, editor):
    was = hidden(editor.get("/sites/shop/schedule"), "was")
    save(editor, FILE + "max_pages: 7\n")

    def post(**typed):
        return editor.post("/sites/shop/schedule", data=typed | {"was": was})

    assert "Keep one" in post(cron="0 6 * * *", every="6h").text
    assert post(every="6h", window="22:00-6:00", start="2027-01-31").status_code == 200
    assert post(every="1d").status_code == 409
    assert str(load_site(home, "shop").schedule) == "every 6h, 22:00-06:00, from 2027-01-31 (UTC)"
    assert re.search(r"(?s)# Ours.*# Often.*max_pages: 7", (home.sites / "shop.yaml").read_text())
    was = str(load_site(home, "shop").schedule)
    post(cron="0 6 * * *")
    assert str(load_site(home, "shop").schedule) == "0 6 * * * (UTC)"


@pytest.fixture
def machines(tmp_path, monkeypatch):
    monkeypatch.setenv("PRICELAKE_LAKE", str(tmp_path / "lake"))
    one, other = (Home(tmp_path / name).make() for name in ("one", "other"))
    (one.sites / "shop.yaml").write_text(FILE)
    shared_home.push(one)
    shared_home.pull(other)
    return one, other


def test_an_edit_reaches_the_cluster_and_is_not_lost_to_another_server(machines, client_of):
    one, other = map(client_of, machines)
    opened = other.get("/sites/shop/file")
    save(one, FILE + "max_pages: 7")
    assert save(other, FILE + "max_pages: 8", opened).status_code == 409
    assert load_site(machines[1], "shop").max_pages == 7


def test_an_edit_that_clashes_with_the_lake_does_not_stop_later_pulls(machines):
    def edit(home, *others):
        with shared_home.editing(home):
            (home.sites / "shop.yaml").write_text(f"{FILE}# {home.path.name}")
            for other in others:
                edit(other)

    with pytest.raises(PricelakeError, match="undone"):
        edit(*machines)
    assert shared_home.pull(machines[0]) == ["changed sites/shop.yaml"]
    assert (machines[0].sites / "shop.yaml.undone").read_text().endswith("# one")


def test_an_editor_adds_a_private_address_by_no_route(home, cli, client_of, tmp_path, monkeypatch):
    admin, editor = client_of(home, "admin"), client_of(home)
    monkeypatch.chdir(tmp_path)
    for folder in (jobs.INPUT, jobs.OUTPUT):
        (tmp_path / folder).mkdir()
    with ShopServer({"/": product("Kettle")}) as shop:
        for url in (shop.url, f"localhost:{shop.server_port}"):
            assert "only an administrator" in editor.post("/add", data={"url": url}).text
        assert "only an administrator" in cli("add", shop.url, "--role=editor", code=1).err
        (tmp_path / "input/a.csv").write_text(rows := f"sku,url\nK1,{shop.url}/")
        job = queued(home, editor.post("/add/urls", files={"file": ("a.csv", rows)}))
        assert "only an administrator" in cli(*job.command, code=1).err
        assert shop.paths == []
        job = queued(home, admin.post("/add", data={"url": shop.url, "delay": "0"}))
        cli(*job.command)
    home.lake.upload(tmp_path / "output/preview.json", job.key("output/preview.json"))
    assert f'href="{job.then}/offers.csv"' in (page := editor.get(job.then).text)
    assert "€19.99" in page
    assert "Kettle,,19.99,EUR," in editor.get(f"{job.then}/offers.csv").text
    typed = {"name": "corner", "text": f"start_urls: [{shop.url}]"}
    assert "only an administrator" in editor.post(job.then, data=typed).text
    assert (site_files(home), tracked_urls.in_force(home.lake)) == ({}, [])
    assert admin.post(job.then, data=typed).status_code == 200
    assert "already the site corner" in admin.post(job.then, data=typed).text


def test_a_list_does_not_lead_a_secret_to_a_new_host(home, cli, tmp_path):
    (home.sites / "localhost-1.yaml").write_text("pages: []\nsecrets: {key: {env: KEY}}")
    (path := tmp_path / "a.csv").write_text("sku,url\nK1,http://localhost:1/kettle")
    assert "could be sent" in cli("track", "--role=admin", "--file", path, code=1).err


@pytest.mark.parametrize(
    ("typed", "file", "told"),
    [
        ({"site": "../x"}, ("a.csv", "x"), "cannot name a site"),
        ({}, ("a.csv", "x"), "Give either a site"),
        ({"site": "a", "currency": "EURO"}, ("a.csv", "x"), 'aria-invalid="true"'),
        ({"site": "a", "column": "price"}, ("a.csv", "x"), "FIELD=HEADER"),
        ({"site": "a", "sheet": "a\0"}, ("a.csv", "x"), "characters of text"),
        ({"site": "a"}, ("a.csv", ""), "is empty"),
        ({"site": "a"}, ("../a.csv", "x"), "Rename the file"),
    ],
)
def test_a_wrong_upload_starts_no_job(home, editor, typed, file, told):
    page = editor.post("/add/prices", data=typed, files={"file": file})
    assert (page.status_code, told in page.text, home.lake.keys(jobs.FOLDER)) == (400, True, [])


def test_typed_text_does_not_become_an_option(home, editor):
    typed = {"site": "a", "sheet": "--own\r\nB", "complete": "on"}
    page = editor.post("/add/prices", data=typed, files={"file": ("-a.xlsx", "x")})
    options = ["--complete", "--site=a", "--sheet=--own", "--sheet=B"]
    assert queued(home, page).command == ["import", *options, "--", "input/-a.xlsx"]


def test_a_failed_job_leads_back_to_its_form_as_it_was_filled_in(home, editor):
    typed = {"site": "mine", "currency": "EUR", "sheet": "A&B"}
    page = editor.post("/add/catalogue", data=typed, files={"file": ("a.csv", "x")})
    (job := queued(home, page)).fail("No price.")
    jobs.save(home.lake, job)
    back = html.unescape(re.search(r'href="([^"]*)">Go back', editor.get(page.url).text)[1])
    form = editor.get(back).text
    assert all(text in form for text in ("Import your catalogue", 'value="EUR"', ">A&amp;B<"))


@pytest.mark.parametrize(
    ("referer", "then"),
    [
        ("http://testserver/deals?site=a", "/deals?site=a"),
        ("http://testserver//shop.example", "/activity"),
        ("", "/activity"),
    ],
)
def test_a_build_leads_back_to_the_page_that_asked(home, editor, referer, then):
    assert queued(home, editor.post("/build", headers={"Referer": referer})).then == then


def test_an_imported_site_is_given_its_first_file(home, editor):
    land_clean(home, "mine", [{"name": "Jug", "sku": "j", "price": 5}], kind="import")
    land(home, "lost", [], kind="crawl")
    assert [editor.get(f"/sites/{n}/file").status_code for n in ("lost", "none")] == [404, 404]
    opened = editor.get("/sites/mine/file")
    typed = {"text": "start_urls: []\ntax_rate: 19\n", "version": hidden(opened, "version")}
    assert [editor.post("/sites/mine/file", data=typed).status_code for _ in "ab"] == [200, 409]
    assert load_site(home, "mine").tax_rate == 19


def test_pricing_rules_are_checked_before_they_are_saved(home, editor):
    def save_rules(target):
        text = f"rules:\n  - {{name: a, target: {target}}}\n"
        return editor.post("/position/rules", data={"text": text, "version": ""})

    refused = save_rules("shoq")
    assert (refused.status_code, "Line 2" in refused.text) == (400, True)
    assert not home.pricing_rules.exists()
    save_rules("shop")
    assert save_rules("median").status_code == 409
    assert "target: shop" in home.pricing_rules.read_text()


def test_only_an_administrator_looks_for_shops(home, editor, client_of):
    admin, typed = client_of(home, "admin"), {"topic": "Tea", "seeds": "https://blog.example/"}
    assert editor.post("/add/discover", data=typed).status_code == 403
    assert admin.post("/add/discover", data=typed | {"budget": "1"}).status_code == 400
    job = queued(home, admin.post("/add/discover", data=typed))
    assert job.command == ["discover", "--topic=Tea", "--", "https://blog.example/"]
    assert job.then == "/discovery?topic=tea"


def test_a_job_is_not_told_what_to_type_next(cli, tmp_path, monkeypatch):
    (file := tmp_path / "a.csv").write_text("sku,url\nK1,http://127.0.0.1:9/kettle")
    assert "Next: pricelake" in cli("track", "--file", file, "--no-build").out
    monkeypatch.setenv(jobs.VARIABLE, "1")
    assert "Next: pricelake" not in cli("track", "--file", file, "--no-build").out


@pytest.mark.slow
def test_a_job_pushes_and_does_not_ask_for_a_push(machines, client_of):
    one, other = machines
    file = {"file": ("a.csv", "sku,name,price,currency\nK,Jug,5,EUR")}
    page = client_of(one).post("/add/catalogue", data={"site": "mine"}, files=file)
    job = job_runner.run(one, queued(one, page).id)
    assert (job.state, "pricelake push" in job.log) == ("success", False)
    assert shared_home.pull(other) == ["added settings.yaml"]


def test_the_page_follows_a_shops_redirect(
    home, cli, client_of, at_start_up, tmp_path, monkeypatch
):
    at_start_up(AS_PUBLIC)
    admin = client_of(home, "admin")
    monkeypatch.chdir(tmp_path)
    (tmp_path / jobs.OUTPUT).mkdir()
    with ShopServer() as old, ShopServer({"/": product("Kettle")}) as new:
        old.pages["/"] = redirect(there := f"http://new.test:{new.server_port}/")
        job = queued(home, admin.post("/add", data={"url": old.url, "delay": "0"}))
        cli(*job.command)
    home.lake.upload(tmp_path / "output/preview.json", job.key("output/preview.json"))
    page = admin.get(job.then)
    assert f"redirects to {there}, so the site starts there" in page.text
    text = html.unescape(re.search(r"(?s)<textarea.*?>(.*?)</textarea>", page.text)[1])
    admin.post(job.then, data={"name": "new", "text": text})
    assert load_site(home, "new").named_public_hosts == {f"new.test:{new.server_port}"}
