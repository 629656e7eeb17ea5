import json

from pricelake.config.site_files import load_site
from pricelake.lake import catalogue
from pricelake.lake.batch_writer import BatchWriter
from pricelake.lake.home import Home
from pricelake.spiders.readers import read
from pricelake.transforms import reply_expiry
from tests.batches import ask, days_ago, judge
from tests.shop_server import ShopServer, product, redirect, write_site

SHOP = "https://shop.example/"
HISTORY = "SELECT valid_from, price, reply_id FROM price_history WHERE offer_id = 1"


def page(name, price):
    return (
        f"<h1>{name}</h1><b>${price}</b><i>${price * 100}</i><button>Add to cart</button>".encode()
    )


def crawl(home, at, price):
    """A crawl of a shop that is no longer there, so that a request could only fail."""
    site = load_site(home, "shop")
    writer = BatchWriter(home.lake, site)
    for name in ("Cup", "Jug", "Mug"):
        url, body = SHOP + name, page(name, price)
        reply_id = writer.store_reply(url, at, "text/html", body)
        writer.fetched(url, at, "product", status=200)
        for reading in read(body, url, site=site).readings:
            writer.observe(reading, at, url, reply_id)
    judge(home, writer.commit(kind="crawl", scope="site", whole=True, complete=True).batch_id)
    return writer.batch_id


def test_a_replay_corrects_history_once_and_can_be_undone(home, cli):
    write_site(home, SHOP, currency="USD", fields={"price": "i"})
    first, second = crawl(home, days_ago(3), 5), crawl(home, days_ago(2), 6)
    cli("build")
    assert [price for _, price, _ in ask(home, HISTORY)] == [500, 600]

    write_site(home, SHOP, currency="USD", fields={"price": "b"})
    cli("replay")
    assert ask(home, HISTORY) == [(days_ago(3), 5, f"{first}/0"), (days_ago(2), 6, f"{second}/0")]
    landed = catalogue.read(home.lake)
    assert [batch.status for batch in landed] == ["superseded", "published"] * 2

    assert "otherwise: 0; the same: 2" in cli("replay", "shop", "--no-build").err
    assert len({key.split("/")[3] for key in home.lake.keys("batches")}) == 4

    cli("retract", landed[-1].id)
    assert [price for _, price, _ in ask(home, HISTORY)] == [5, 600]


def test_a_replay_that_breaks_prices_is_held_and_the_crawl_stands(home, cli):
    write_site(home, SHOP, currency="USD", fields={"price": "b"})
    crawl(home, days_ago(3), 5), crawl(home, days_ago(2), 6)
    write_site(home, SHOP, currency="USD", fields={"price": "i"})
    assert "is held" in cli("replay", "--since", days_ago(2).date(), "--no-build", code=1).err
    statuses = [batch.status for batch in catalogue.read(home.lake)]
    assert statuses == ["published", "published", "held"]
    assert "nosuch has no crawl" in cli("replay", "nosuch", "--no-build", code=1).err


def test_old_replies_go_and_their_observations_stay(home, cli):
    write_site(home, SHOP, currency="USD", fields={"price": "b"})
    crawl(home, days_ago(40), 5), crawl(home, days_ago(2), 6)
    (home.path / "settings.yaml").write_text("keep_replies_days: 30")
    reply_expiry.expire(Home(home.path))
    assert "the same: 1; past keep_replies_days: 1" in cli("replay").err
    assert len(ask(home, HISTORY)) == 2


def test_extract_shows_what_was_read_and_passed_over(cli, tmp_path):
    file = tmp_path / "page.html"
    file.write_text(
        '<h1>Phone</h1><p class="price">$37.50/mo for 24 months</p><p class="price">$899.00</p>'
        "<button>Add to cart</button>"
    )
    read_part, passed_over = cli("extract", file, "--currency", "cad").out.split("Passed over")
    assert "899.00" in read_part
    assert "CAD" in read_part
    assert "37.50" in passed_over
    assert json.loads(cli("extract", file, "--json").out)["offers"][0]["price"] == 899
    assert "Cannot read" in cli("extract", tmp_path / "none.html", code=1).err


def test_extract_fetches_one_page_as_the_crawler_would(cli):
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private\nSitemap: /sitemap.xml",
        "/old": redirect("/p/1"),
        "/p/1": product("Kettle") + '<a href="/p/2">More</a>',
    }
    with ShopServer(pages) as shop:
        assert "19.99" in cli("extract", f"{shop.url}/old").out
        assert shop.paths == ["/robots.txt", "/old", "/p/1"]
        assert "robots.txt" in cli("extract", f"{shop.url}/private", code=1).err
