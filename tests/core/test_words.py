import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricelake.core.availability import availability_in
from pricelake.core.words import (
    KINDS,
    LANGUAGES,
    ROLES,
    kinds_in,
    phrases,
    roles_around,
    roles_within,
)
from pricelake.core.words.lists import tables

MAIN_ROLES = ("price", "sale", "regular", "list", "from", "with_tax", "before_tax", "saving")


def written(language, kind, side=""):
    return [phrase.replace("#", "3") for phrase in phrases(language, kind, side)]


def test_there_are_at_least_twenty_languages():
    assert len(LANGUAGES) >= 20


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_the_main_lists_and_no_unknown_one(language):
    for role in (*MAIN_ROLES, "shipping", "instalment", "per_unit", "member", "coupon", "used"):
        assert phrases(language, role, "before") + phrases(language, role, "after"), role
    assert all(phrases(language, kind) for kind in KINDS)
    found = tables(language)
    assert {*found["before"], *found["after"]} <= set(ROLES)
    assert set(found["kinds"]) == set(KINDS)
    assert set(found["negations"]) <= {"before", "after", "requests", "pieces", "months"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_phrase_has_its_own_meaning_and_no_other_language_changes_it(language):
    for role in ROLES:
        for phrase in written(language, role, "before"):
            assert roles_around(f"{phrase}: ", "") == {role}, phrase
        for phrase in written(language, role, "after"):
            assert roles_around("", f" {phrase}") == {role}, phrase
    for kind in KINDS:
        for phrase in written(language, kind):
            meant = {kind, "out_of_stock"} if kind == "discontinued" else {kind}
            assert kinds_in(phrase) - {"buy", "preorder"} <= meant <= kinds_in(phrase), phrase
            assert kinds_in(phrase.upper()) == kinds_in(phrase), phrase


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_negation_or_a_count_of_nothing_reverses_in_stock(language):
    in_stock, negations = phrases(language, "in_stock")[0], tables(language)["negations"]
    piece = negations["pieces"].split(",")[0]
    denials = [f"{word} {in_stock}" for word in negations["before"].split(",")]
    for text in (*denials, f"0 {in_stock}", f"0 {piece} {in_stock}", f"{in_stock}: 0 {piece}"):
        assert availability_in(text) == "out_of_stock", text
    for text in (f"10 {in_stock}", f"{in_stock}: 20 {piece}"):
        assert availability_in(text) == "in_stock", text


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Non-member price: {}", "price"),
        ("Member price {}", "member"),
        ("Members: only {}", "member"),
        ("Used from {}", "used"),
        ("Shipping from {}", "shipping"),
        ("Price from {}", "from"),
        ("Regular price From {}", "regular from"),
        ("Regular price Sale price {}", "sale"),
        ("Was $30 Now {}", "sale"),
        ("Free shipping {}", "price"),
        ("Free shipping over {}", "shipping"),
        ("{} Shipping calculated at checkout", "price"),
        ("{} zzgl. Versand", "price"),
        ("{} + shipping", "price"),
        ("{} shipping", "shipping"),
        ("{} Shipping: $5", ""),
        ("{} RRP $30", ""),
        ("{} Member price $18", ""),
        ("{} RRP", "list"),
        ("{} ex VAT £12 inc VAT", "before_tax"),
        ("£10 ex VAT {} inc VAT", "with_tax"),
        ("Excl. VAT {} Incl. VAT £12", "before_tax"),
        ("Excl. VAT £10 Incl. VAT {}", "with_tax"),
        ("{} inkl. 19% MwSt.", "with_tax"),
        ("{} (alv 0%)", "before_tax"),
        ("{} / 100g", "per_unit"),
        ("(1 kg = {})", "per_unit"),
        ("5 kg - {}", ""),
        ("Was = {}", "list"),
        ("Add to cart {}", ""),
        ("Cargo Pant {}", ""),
        ("{}/m²", "per_unit"),
        ("ou 10x de {} sem juros", "instalment"),
        ("De: {} por", "list"),
        ("Un bon de {}", ""),
        ("A PARTIR DE {}", "from"),
        ("{} à vista no boleto", "payment"),
        ("With code SAVE10: {}", "coupon"),
        ("Buy 6 or more {}", "quantity"),
        ("{} each if you buy 6+", "quantity"),
        ("{} nur in der App", "app"),
        ("{} jäsenille", "member"),
        ("{} med prenumeration", "subscription"),
        ("Without Prime {}", "price"),
        ("Set (worth {})", "value"),
        ("-{}", "saving"),
        ("Today (−{})", "saving"),
        ("10 €-{}", ""),
        ("Blue - {}", ""),
        ("メーカー希望小売価格：{}（税込）", "list with_tax"),
    ],
)
def test_roles_around_an_amount(text, roles):
    assert roles_around(*text.split("{}")) == set(roles.split())


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Subscribe & Save on every order", "subscription"),
        ("The non-member price applies", "price"),
        ("Lampe ab Werk", ""),
        ("ab", "from"),
        ("Was $30, now $20", "list sale"),
    ],
)
def test_roles_within_a_text(text, roles):
    assert roles_within(text) == set(roles.split())


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Add to Basket", "buy"),
        ("Buy", "buy"),
        ("Buy a gift for her", ""),
        ("Free", "free"),
        ("Gluten free", ""),
        ("Free, fast returns", ""),
        ("Customers also bought", "others"),
        ("Out of stock in this size", "out_of_stock elsewhere"),
        ("Sold out?", "out_of_stock elsewhere"),
        ("Notify me when back in stock", "out_of_stock"),
        ("Back in stock soon", "out_of_stock"),
        ("This model is no longer made.", "discontinued out_of_stock"),
        ("Dieser Artikel wird nicht mehr hergestellt.", "discontinued out_of_stock"),
        ("Ce produit n'est plus commercialisé.", "discontinued out_of_stock"),
        ("Dostępność: 0 szt.", "out_of_stock"),
        ("Availability: 0", "out_of_stock"),
        ("Availability: 0-2 days", ""),
    ],
)
def test_kinds_in_a_text(text, kinds):
    assert kinds_in(text) == set(kinds.split())


STATEMENTS = {
    "in_stock": "https://schema.org/InStock|in_stock|instock|InStoreOnly|LimitedAvailability"
    "|OnlineOnly|Available|Available: 5|10 in stock|Only 3 left|Almost sold out"
    "|In stock, ships soon|在庫あり。"
    "|Do not wait, in stock|In stock 0% finance|€ 0,00 Op voorraad|Reviews (0) In stock"
    "|In stock (can be backordered)|In stock from £20|Lieferbar ab 20 €|Plus de 10 en stock"
    "|Disponível no estoque|In stock. Notify me of price drops|In stock no minimum order",
    "out_of_stock": "https://schema.org/OutOfStock|SoldOut|Discontinued|oos|OUT_OF_STOCK|Reserved"
    "|NotAvailable|0 in stock|0 left|In stock (0)|Available: 0|In stock: No|0 шт. в наличии"
    "|Not yet available|No longer in stock|Not currently in stock|Available soon|EPUISE"
    "|Expected in stock on 3 May|Available from March 3rd|In stock on 12/03/2027|Notify me"
    "|Let me know when this is in stock|Bald wieder verfügbar|Lieferbar ab 12.03.|STOKTA YOK"
    "|Derzeit nicht mehr auf Lager|¡Pronto estará en stock!|Victime de son succès|暂时没有现货",
    "preorder": "http://schema.org/BackOrder|PreOrder|PreSale|MadeToOrder|Available on backorder"
    "|Pre-order, available from 3 May|Jetzt vorbestellen",
    None: "|Available in three colours|Stock photo|Is discontinued by manufacturer: No|Choose",
}


@pytest.mark.parametrize(
    ("text", "state"),
    [(text, state) for state, texts in STATEMENTS.items() for text in texts.split("|")],
)
def test_availability(text, state):
    assert availability_in(text) == state


PIECES = st.sampled_from(["in stock", "not", "0", "3", "price", "from", "ex VAT", *" ,.:-(/+$^#"])
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=8).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_gives_only_known_roles_and_kinds(before, after):
    assert roles_around(before, after) | roles_within(before) <= set(ROLES)
    assert kinds_in(before) <= set(KINDS)
