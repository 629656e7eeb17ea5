from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.core.currencies import meanings
from pricelake.spiders.extraction import currency_evidence as sources
from pricelake.spiders.extraction.currency_evidence import GUESS, RANKS, Clue, clues_on, settled
from pricelake.spiders.extraction.page import HtmlPage

COM = "https://shop.example.com/kettle"


def page(body="", url=COM, *, lang="en", head="", **more):
    return HtmlPage(f'<html lang="{lang}"><head>{head}</head><body>{body}', url, **more)


def script(text):
    return f"<script>{text}</script>"


def markup(code):
    return script(f'{{"price": "40", "priceCurrency": "{code}"}}')


@pytest.mark.parametrize(
    ("body", "currency", "source"),
    [
        (markup("CAD"), "CAD", sources.MARKUP),
        ('<meta content="AUD" itemprop="priceCurrency">', "AUD", sources.MARKUP),
        ('<span itemprop="priceCurrency">NZD</span>', "NZD", sources.MARKUP),
        ('<meta property="og:price:currency" content="sgd">', "SGD", sources.TAGS),
        (script('dataLayer.push({currencyCode: "NZD"})'), "NZD", sources.SCRIPTS),
        (script('a={currency:"USD"};Shopify.currency = {"active":"CAD"}'), "CAD", sources.SCRIPTS),
        (script('[{"currency":"CAD"},{"currency":"AUD"}]'), "USD", GUESS),
        ("<select name=currency><option>USD<option selected>AUD</select>", "AUD", sources.SWITCHER),
        ("<select name=currency><option>CAD<option>AUD</select>", "USD", GUESS),
        ("<footer>All prices are in AUD.</footer>", "AUD", sources.NOTICE),
        ("<footer>Prices shown in New Zealand dollars</footer>", "NZD", sources.NOTICE),
        ("<p>Show prices in <a>AUD</a> <a>GBP</a> <a>USD</a></p>", "USD", GUESS),
        ("<h3>Vitamin C</h3><b>$40</b>", "USD", GUESS),
        ("<p>Cable, USB-C $40</p>", "USD", GUESS),
        ("<p>C $40</p>", "CAD", sources.CODE),
        ("<b>$40</b> <i>CAD</i>", "CAD", sources.CODE),
        ("A$40", "AUD", sources.CODE),
        ("C$ 40", "CAD", sources.CODE),
        ("$1 $2 $3 $4 Free delivery over NZ$50", "NZD", sources.ODD_CODE),
        ("<footer>12 King St, Toronto, ON M5H 1A1</footer>", "CAD", sources.ADDRESS),
        ("<footer>Call (604) 555-0199</footer>", "CAD", sources.ADDRESS),
        ("<footer>Call 1-800-555-0199</footer>", "USD", GUESS),
        ("<footer>Seattle, WA 98101</footer>", "USD", sources.ADDRESS),
        ("<footer>Perth, WA 6000</footer>", "AUD", sources.ADDRESS),
        ("inc. GST <footer>ABN 12 345 678 901</footer>", "AUD", sources.ADDRESS),
        ("<footer>+64 9 555 0199</footer>", "NZD", sources.ADDRESS),
        ("<footer>sales@example.com.sg</footer>", "SGD", sources.ADDRESS),
        ("", "USD", GUESS),
    ],
)
def test_what_settles_a_dollar(body, currency, source):
    assert page(body, lang="en-US").currency_clue("$") == Clue(currency, source)


@pytest.mark.parametrize(
    ("url", "lang", "body", "sign", "currency"),
    [
        ("https://example.com.au/a", "en-US", "", "$", "AUD"),
        ("https://example.com.co/a", "es", "", "$", "COP"),
        ("https://example.co/a", "en", "", "$", "USD"),
        ("https://example.com/en-ca/a", "en", "", "$", "CAD"),
        ("https://example.com/ca-fr/a", "fr", "", "$", "CAD"),
        ("https://example.com/au/a", "en", "", "$", "AUD"),
        ("https://nz.example.com/a", "en", "", "$", "NZD"),
        ("https://example.com/hi-fi/a", "en", "", None, None),
        ("https://example.com/ca/a", "ca", "", None, None),
        ("https://example.ca/a", "en", "All prices in USD", "$", "USD"),
        ("https://example.ca/a", "en", "$1 $2 $3 $4 Duty is due over US$800", "$", "CAD"),
        ("https://example.ca/a", "en", script("track({currency: 'USD'})"), "$", "USD"),
        ("https://example.de/a", "de", "", "$", "USD"),
        ("https://example.de/a", "de", "", None, "EUR"),
        (COM, "en-AU", "", "$", "AUD"),
        (COM, "en", "$40 inc. GST", "$", None),
        (COM, "en", "Austin, TX 78701 and +61 2 5550 0199", "$", None),
        (COM, "es", "(222) 555-0199", "$", None),
        (COM, "en", "Precio $400. Agregar al carrito", "$", None),
        (COM, "es", "+56 2 2555 0199", "$", "CLP"),
        (COM, "", "", "$", None),
        (COM, "", "", "£", "GBP"),
        (COM, "en", "+20 2 2555 0199", "£", "EGP"),
        (COM, "en", "", None, None),
        (COM, "en", "", "kr", None),
        (COM, "sv", "", "kr", "SEK"),
        (COM, "no", "", "kr", "NOK"),
        (COM, "is", "", "kr.", "ISK"),
        (COM, "", "Læg i kurv", "kr", "DKK"),
        (COM, "en", "CVR-nr. 12345678", "kr", "DKK"),
        (COM, "en", "Org.nr: 556123-4567", "kr", "SEK"),
        (COM, "en", "Org.nr: 912 345 678", "kr", "NOK"),
        (COM, "sv", markup("EUR"), "kr", "SEK"),
        (COM, "ru", "", "лей", "MDL"),
        (COM, "ro", "", "lei", "RON"),
        (COM, "ro-RO", "+373 22 555 019", "lei", "MDL"),
        (COM, "en", "+92 21 5550 1990", "Rs.", "PKR"),
    ],
)
def test_a_sign_means_what_the_page_points_to(url, lang, body, sign, currency):
    assert page(body, url, lang=lang).currency_of(sign) == currency


def test_only_the_hreflang_of_the_page_itself_counts():
    links = f'<link hreflang="en-NZ" href="{COM}"><link hreflang="en-AU" href="{COM}/au">'
    assert page(head=links).currency_clue("$") == Clue("NZD", sources.HREFLANG)


def test_markup_in_many_currencies_needs_another_clue():
    both = markup("USD") + markup("CAD")
    assert page(both).currency_of("$") is None
    assert page(both, "https://example.com/en-ca/a").currency_of("$") == "CAD"


def test_a_code_beside_the_amount_then_tags_then_the_site_file():
    tagged = page(head='<meta property="og:price:currency" content="NZD">', currency="AUD")
    assert [one.currency for one in tagged.money_in("$4 CAD, $5, €6")] == ["CAD", "NZD", "EUR"]
    assert page(markup("NZD"), currency="AUD").currency_clue("$") == Clue("AUD", sources.SITE_FILE)
    assert page(locale="en_CA").currency_clue("$") == Clue("CAD", sources.LOCALE)


def test_a_contact_page_settles_the_other_pages():
    pages = [page("$40")] * 50 + [page("Wellington, +64 4 555 0199")]
    shop = Counter(clue for one in pages for clue in clues_on(one))
    assert settled("$", shop) == Clue("NZD", sources.ADDRESS)
    assert page(shop_clues=shop).money_in("$40")[0].currency == "NZD"


@pytest.mark.parametrize(
    ("clues", "currency"),
    [
        (
            {("USD", sources.MARKUP): 9, ("CAD", sources.MARKUP): 3, ("CAD", sources.DOMAIN): 12},
            None,
        ),
        ({("USD", sources.MARKUP): 3, ("CAD", sources.SCRIPTS): 9}, None),
        ({("CAD", sources.MARKUP): 9, ("USD", sources.SCRIPTS): 9}, "CAD"),
        ({("CAD", sources.MARKUP): 200, ("USD", sources.TAGS): 1}, "CAD"),
        ({("USD", sources.MARKUP): 1, ("CAD", sources.DOMAIN): 200}, "USD"),
        ({("EUR", sources.MARKUP): 9, ("AUD", sources.ADDRESS): 1}, "AUD"),
    ],
)
def test_a_shop_is_settled_unless_strong_clues_conflict(clues, currency):
    clue = settled("$", {Clue(*key): pages for key, pages in clues.items()})
    assert (clue and clue.currency) == currency


def test_the_parts_of_a_shop_for_different_countries_stay_apart():
    canadian = "https://example.com/en-ca/a"
    shop = Counter(clues_on(page(markup("CAD"), canadian)))
    assert page("", canadian, shop_clues=shop).currency == "CAD"
    assert page("", "https://example.com/en-us/a", shop_clues=shop).currency_of("$") == "USD"
    assert page("", "https://example.com/a", shop_clues=shop).currency_of("$") == "USD"
    assert page(markup("AUD"), canadian, shop_clues=shop).currency_of("$") == "AUD"


def test_the_text_is_searched_only_when_nothing_cheaper_decides():
    footer, address = "+64 4 555 0199", Clue("NZD", sources.ADDRESS)
    for body, shop, text, is_searched in [
        (footer, {}, "€40", False),
        (footer + markup("NZD"), {}, "$40", False),
        (footer, {Clue("NZD", sources.MARKUP): 3}, "$40", False),
        (footer, {Clue("USD", GUESS): 3}, "$40", True),
    ]:
        one = page(body, shop_clues=shop)
        one.money_in(text)
        assert (address in one.currency_evidence.seen) == is_searched
        assert address in one.clues


CLUES = st.builds(Clue, st.sampled_from(["USD", "CAD", "SEK", "EUR"]), st.sampled_from(list(RANKS)))


@given(st.sampled_from(["$", "kr", "£", "лей"]), st.dictionaries(CLUES, st.integers(0, 99)))
def test_a_sign_is_settled_as_one_of_its_meanings_in_any_order(sign, clues):
    clue = settled(sign, clues)
    assert clue is None or clue.currency in meanings(sign)
    assert clue == settled(sign, dict(reversed(clues.items())))


@given(st.text(max_size=12), st.text(max_size=12), st.text())
def test_any_page_gives_clues_from_known_sources(lang, path, body):
    found = page(body, f"https://example.com/{path}", lang=lang).clues
    assert all(clue.source in RANKS for clue in found)
