from decimal import Decimal

from pricelake.config.sites import Selector
from pricelake.spiders.extraction.page import HtmlPage
from pricelake.spiders.extraction.site_fields import selected_fields


def test_a_conditional_price_is_money_and_its_condition_is_a_known_one():
    page = HtmlPage("<b>8,50 €</b><i>With coupon</i><u>Apples</u>", "https://shop.example/")
    fields = {"conditional_price": Selector(css="b"), "price_condition": Selector(css="i")}
    assert selected_fields(page, fields) == {
        "conditional_price": Decimal("8.50"),
        "price_condition": "coupon",
    }
    assert selected_fields(page, {"price_condition": Selector(css="u")}) == {}
