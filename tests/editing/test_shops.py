"""The shops are on loopback, so only an administrator can add them. No schedule is left running."""

import pytest
from playwright.sync_api import expect

from pricelake import pipeline
from pricelake.config.site_files import load_site, site_files
from pricelake.lake import tracked_urls
from tests.batches import ask
from tests.editing.conftest import finish_build, finish_job
from tests.shop_server import ShopServer, links, product

ENDED = "schedule: {end: 2020-01-01}\n"


@pytest.fixture
def shop():
    pages = {f"/p/{n}": product(f"Quillon Zither {n}", f"{n}4.50") for n in (1, 2, 3)}
    with ShopServer(pages | {"/": links(*pages)}) as shop:
        yield shop


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, text, button):
    file = {"name": "my list.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    press(page, button)


def test_a_shop_is_probed_and_saved_and_its_urls_are_tracked(server, signed_in, shop):
    page = signed_in("admin")
    page.goto(server.url("/add"))
    page.get_by_label("URL", exact=True).fill(shop.url)
    page.get_by_label("Seconds between").fill("soon")
    press(page, "Probe the shop")
    expect(page.get_by_label("Seconds between")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Seconds between").fill("0")
    press(page, "Probe the shop")
    finish_job(page)
    page.get_by_role("link", name="See the result").click()
    expect(page.locator(".sample", has_text="Quillon Zither 2")).to_contain_text("€24.50")
    assert not any(str(shop.server_port) in name for name in site_files(server.home))
    page.get_by_label("Name").fill("quillon")
    page.get_by_text("The site file", exact=True).click()
    (text := page.get_by_label("Site file")).fill(text.input_value() + ENDED)
    press(page, "Save the shop")
    expect(page.get_by_role("status")).to_contain_text("Added the shop quillon")
    assert load_site(server.home, "quillon").start_urls == [f"{shop.url}/"]

    page = signed_in("editor")
    page.goto(server.url("/add/urls"))
    with ShopServer() as other:
        refused = f"QZ2,{other.url}/p/2" if server.airflow else "QZ2,"
        upload(page, f"sku,url\nQZ1,{shop.url}/p/1\n{refused}", "Track the URLs")
        finish_job(page)
    told = "only an administrator" if server.airflow else "line 3: the row has no URL"
    expect(page.locator("main")).to_contain_text(told)
    assert tracked_urls.pages(server.home.lake, "quillon") == [f"{shop.url}/p/1"]


def test_a_discovered_site_is_tracked_by_an_administrator(server, signed_in, shop):
    pipeline.discover(server.home, seeds=[shop.url], topic="quillon zither", delay=0)
    pipeline.build(server.home)
    viewer, page = signed_in("viewer"), signed_in("editor")
    track, discovery = f"Track 127.0.0.1:{shop.server_port}", "/discovery?topic=quillon+zither"
    viewer.goto(server.url(discovery))
    expect(viewer.get_by_role("button", name=track)).to_have_count(0)
    if server.airflow:
        page.goto(server.url(discovery))
        press(page, track)
        expect(page.get_by_role("alert")).to_contain_text("only an administrator")
        page = signed_in("admin")
    page.goto(server.url(discovery))
    press(page, track)
    finish_job(page)
    page.get_by_role("link", name="See the result").click()
    page.get_by_label("Name").fill("quillon-found")
    page.get_by_text("The site file", exact=True).click()
    (text := page.get_by_label("Site file")).fill(text.input_value() + ENDED)
    press(page, "Save the shop")
    expect(page.get_by_role("status")).to_contain_text("Added the shop")
    page.goto(server.url(discovery))
    expect(page.get_by_text("Tracked as quillon-found")).to_be_visible()


def test_two_editors_change_a_site_and_neither_edit_is_lost(server, signed_in):
    (server.home.sites / "quillon-list.yaml").write_text(text := "start_urls: []\n")
    one, other = signed_in("editor"), signed_in("admin")
    one.goto(server.url("/sites/quillon-list/file"))
    for added, told in (
        ("currency: EURO", "Line 2: currency"),
        ("pages: []\nsecrets: {key: {env: SHOP_KEY}}", "Line 3: secrets"),
    ):
        one.get_by_label("Site file").fill(text + added)
        press(one, "Save")
        expect(one.get_by_role("alert")).to_contain_text(told)
        expect(one.get_by_label("Site file")).to_have_value(text + added)

    other.goto(server.url("/sites/quillon-list/schedule"))
    other.get_by_label("Every", exact=True).fill("6h")
    press(other, "Save")
    expect(other.get_by_role("heading", name="every 6h")).to_be_visible()
    one.get_by_label("Site file").fill(f"{text}currency: EUR\n")
    press(one, "Save")
    expect(one.locator("form > pre")).to_contain_text("-  every: 6h")
    one.get_by_label("Site file").fill(f"{text}currency: EUR\nschedule: {{every: 6h}}\n")
    press(one, "Save")
    finish_build(one)
    site = load_site(server.home, "quillon-list")
    assert (site.currency, str(site.schedule)) == ("EUR", "every 6h (UTC)")
    assert signed_in("viewer").goto(server.url("/sites/quillon-list/file")).status == 403


def test_a_price_file_and_the_own_catalogue_are_imported(server, signed_in):
    page = signed_in("editor")
    page.goto(server.url("/add/prices"))
    page.get_by_label("Site", exact=True).fill("quillon-supplier")
    page.get_by_label("Currency").fill("USD")
    upload(page, "sku,name,price\nQ7,Quillon Lute,70", "Import")
    finish_job(page)
    page.goto(server.url("/add/catalogue"))
    upload(page, "sku,name,price,cost,currency\nQL7,Quillon Lute,75,41,USD", "Import")
    finish_job(page)
    prices = "SELECT site, price::INT FROM offers WHERE name = 'Quillon Lute' ORDER BY site"
    assert ask(server.home, prices) == [("mine", 75), ("quillon-supplier", 70)]
    assert ask(server.home, "SELECT cost::INT FROM price_position WHERE sku = 'QL7'") == [(41,)]
