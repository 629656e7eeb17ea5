"""The stored reply behind a price, for each kind of source and each kind of user."""

import io
import re
import zipfile
from decimal import Decimal
from html import unescape

import pytest

from pricelake import corrections, pipeline
from pricelake.core.errors import PricelakeError
from pricelake.lake import catalogue, lessons
from pricelake.lake.home import Home
from pricelake.spiders.crawl import crawl
from tests.batches import ask
from tests.shop_server import Reply, ShopServer, links, listing, product, publish, write_site
from tests.spiders.frontier.test_bulk import products

pytestmark = pytest.mark.slow
SECRET = "Signed in as buyer 4471"
HTML = product("Jug", "19.99").replace("</body>", f"<p>€19.99</p><p>{SECRET}</p></body>")


@pytest.fixture(scope="module")
def shops(tmp_path_factory, serving):
    home = Home(tmp_path_factory.mktemp("evidence")).make()
    cards = [(f"/cards/p/{n}", f"Cup {n}", "7.50") for n in range(3)]
    pages = {"/": links("/p/jug"), "/p/jug": HTML, "/cards": listing(*cards)}
    pages["/products.json"] = products(1, 2)
    pages |= {path: Reply(status=403) for path, _, _ in cards}
    with ShopServer(pages) as shop:
        jug = {"pages": [f"{shop.url}/p/jug"]}
        flow = {"flow": [{"get": "/p/jug"}, {"offer": {"name": "h1", "price": {"text": "19.99"}}}]}
        flow["currency"] = "EUR"
        bulk = {"bulk_url": f"{shop.url}/products.json", "currency": "USD"}
        sites = {"open": jug, "mine": jug, "broken": jug, "old": jug, "flow": flow, "bulk": bulk}
        sites["cookies"] = jug | {"cookies": {"account": "4471"}}
        for name, keys in sites.items():
            write_site(home, shop.url, name, **keys)
        write_site(home, f"{shop.url}/cards", "cards", exclude=["/p/jug"], max_pages=2)
        crawls = {name: crawl(home, name) for name in (*sites, "cards")}
    for batch_id in crawls.values():
        publish(home, batch_id)
    for key in catalogue.find(home.lake, crawls["old"]).manifest.files("replies"):
        home.lake.delete(key)
    (file := home.path / "list.csv").write_text("name,price,paid\nPan,12.00,7391.17\n")
    publish(home, pipeline.import_file(home, file, "file", currency="USD"))
    (home.path / "settings.yaml").write_text("own_site: mine")
    write_site(home, shop.url, "flow")
    write_site(home, shop.url, "cookies")
    pipeline.build(home)
    (home.sites / "broken.yaml").write_text("start_urls: 5")
    ids = dict(ask(home, "SELECT site, arg_max(offer_id, name) FROM offers GROUP BY site"))
    with serving(home) as reader, reader.editor() as editor:
        reader.home, reader.jug, reader.crawls = home, f"{shop.url}/p/jug", crawls
        yield reader, editor, {site: f"/offers/{one}/evidence" for site, one in ids.items()}


@pytest.mark.parametrize(
    ("site", "said"),
    [
        ("open", '<mark class="read"'),
        ("cards", "Read from a listing"),
        ("bulk", "Read from data"),
        ("file", "list.csv"),
        ("old", "no longer stored"),
    ],
)
def test_each_kind_of_source_says_what_it_has(shops, site, said):
    reader, editor, paths = shops
    shown = unescape(reader.get(paths[site]).text)
    assert said in shown
    assert ("<mark" in shown) == (site in ("open", "cards", "bulk"))
    assert not re.search(r"\b7,?391\b", shown)
    assert 'name="place"' not in shown
    assert ('name="price"' in editor.get(paths[site]).text) == (site in ("open", "old"))


@pytest.mark.parametrize("site", ["flow", "cookies", "mine", "broken"])
def test_a_page_that_may_be_private_is_for_editors(shops, site):
    reader, editor, paths = shops
    for path in (paths[site], f"/stored-page?site={site}&url={reader.jug}"):
        assert SECRET in editor.get(path).text
        assert SECRET not in (shown := reader.get(path).text)
        assert "Only an editor may see" in shown


def test_a_price_that_a_flow_read_is_not_offered_for_teaching(shops):
    _, editor, paths = shops
    assert 'name="place"' in editor.get(paths["open"]).text
    assert 'name="place"' not in editor.get(paths["flow"]).text


def test_the_original_is_a_download_for_editors(shops):
    reader, editor, paths = shops
    assert reader.get(f"{paths['open']}.zip").status_code == 403
    archive = zipfile.ZipFile(io.BytesIO(editor.get(f"{paths['open']}.zip").content))
    assert archive.read("page.html").decode() == HTML


def test_mistakes_are_named_and_start_no_job(shops):
    reader, editor, paths = shops
    assert reader.get("/offers/999/evidence").status_code == 404
    assert reader.get("/stored-page?site=../x&url=y").status_code == 404
    assert "had no price on 2001-01-01" in reader.get(f"{paths['open']}?on=2001-01-01").text
    form = {"site": "open", "url": reader.jug}
    refused = editor.post("/teach", data=form | {"price": "cheap"})
    assert refused.status_code == 400
    assert 'value="cheap"' in refused.text
    assert "is not an amount" in refused.text
    assert editor.post("/teach", data=form | {"place": "--forget"}).status_code == 400
    assert "Teach open" not in editor.get("/activity").text


def test_a_place_must_hold_that_price_on_that_page_of_that_site(shops):
    home, jug, crawls = shops[0].home, shops[0].jug, shops[0].crawls
    here, theirs = f"{crawls['open']}/0", f"{crawls['mine']}/0"
    wrong = [(jug, "5", f"{here}#0"), (jug, "19.99", f"{here}#99"), (jug, "19.99", "x")]
    wrong += [(f"{jug}2", "19.99", f"{here}#0"), (jug, "19.99", f"{theirs}#0")]
    for url, price, place in wrong:
        with pytest.raises(PricelakeError, match="No stored copy"):
            corrections.teach(home, "open", url, price=price, place=place)
    assert lessons.read(home.lake, "open") == []
    taught = corrections.teach(home, "open", jug, price="19.99", place=f"{here}#0")
    assert taught.offer.price == Decimal("19.99")
