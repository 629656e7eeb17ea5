import pytest

from pricelake.core.words import LANGUAGES, phrases
from pricelake.spiders.extraction import read_reply
from tests.shop_server import listing, product

BUY = "<button>Add to cart</button>"


def read(body, title="Kettle"):
    html = body if body.startswith("<html") else f"<html><title>{title}</title><body>{body}</body>"
    return read_reply(html.encode(), "https://shop.example/p/kettle")


@pytest.mark.parametrize(
    ("body", "wall"),
    [
        ("<h1>Wir verwenden Cookies</h1><p class=price>Preis: 2,99 €</p>", "a consent wall"),
        ("<h1>Boutique</h1><p>Nous utilisons des cookies.</p>", "a consent wall"),
        ("<h1>Are you over 18?</h1><button>Yes</button>", "an age gate"),
        ("<h1>Account</h1><form><input type=password></form>", "a login wall"),
    ],
)
def test_a_wall_is_named(body, wall):
    found = read(body, "Shop")
    assert (found.kind, found.wall) == ("other", wall)


def test_a_banner_over_a_product_is_no_wall():
    found = read(product("Kettle").replace("<body>", "<body><div><h1>We use cookies</h1></div>"))
    assert (found.kind, found.wall) == ("product", None)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("role", ["with_tax", "before_tax"])
def test_each_language_tells_the_tax_basis(language, role):
    for phrase in phrases(language, role, "after")[:1]:
        shown = f'<p class="price">€19.99 {phrase.replace("#", "20")}</p>{BUY}'
        found = read(product("Kettle").replace("</h1>", f"</h1>{shown}"))
        assert found.findings.includes_tax == (role == "with_tax",)


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        ("<p class=price>£24.00</p><p>All prices excl. VAT</p>", False),
        ("<p class=price>£24.00</p><p>£20.00 excl. VAT</p>", None),
        ("<p class=price>£24.00</p><p>Delivery excl. VAT</p>", None),
        ("<p class=price>£24.00 inc. VAT</p><p>£20.00 ex VAT</p>", True),
        ('<p><span class="price">£24.00 GBP</span> <small>excl. VAT</small></p>', False),
        ('<p class="price price--withoutTax">£24.00</p>', None),
    ],
)
def test_only_words_about_the_chosen_price_count(shown, said):
    page = product("Kettle", "24.00", "GBP").replace("</h1>", f"</h1>{shown}{BUY}")
    assert read(page).findings.includes_tax == (said,)


def test_cards_tell_their_tax_basis():
    cards = [(f"/p/{n}", f"Teapot {n}", "9.00 incl. VAT") for n in range(4)]
    assert read(listing(*cards)).findings.includes_tax == (True,) * 4
