"""What becomes of a price's confidence and conditional price, as readings follow each other."""

import pytest

from pricelake.transforms.build import build
from tests.batches import days_ago, land_clean

KETTLE = {"name": "Kettle", "url": "https://shop.example/k", "price": 10}
PAGE = KETTLE | {"conditional_price": 9, "price_condition": "member", "confidence": 0.99}
CARD = KETTLE | {"kind": "card"}
APP_CARD = CARD | {"conditional_price": 8, "price_condition": "app", "confidence": 0.8}
UNPRICED = CARD | {"price": None, "unread": frozenset({"price"})}
OF_PAGE, NONE = (9, "member", 0.99), (None, None, None)
CASES = {
    "page": ([PAGE, KETTLE | {"confidence": 0.9}], (None, None, 0.9)),
    "import": ([PAGE, KETTLE | {"kind": "row"}], NONE),
    "unpriced-card": ([PAGE, UNPRICED], OF_PAGE),
    "same-card": ([PAGE, CARD, CARD | {"availability": "in_stock"}], OF_PAGE),
    "other-card": ([PAGE, CARD | {"price": 11}], NONE),
    "other-currency": ([PAGE, CARD | {"currency": "EUR"}], NONE),
    "there-and-back": ([PAGE, CARD | {"price": 11}, CARD], NONE),
    "card-with-its-own": ([PAGE, APP_CARD], (8, "app", 0.99)),
    "only-cards": ([APP_CARD, CARD], NONE),
}


def given_each_case_at_once_and_across_two_builds(home):
    def land(site, rows, first_day):
        for day, row in enumerate(rows):
            land_clean(home, site, [row], at=days_ago(first_day - day))

    for name, (rows, _) in CASES.items():
        land(f"{name}-2", rows[:-1], 5)
    build(home)
    for name, (rows, _) in CASES.items():
        land(f"{name}-2", rows[-1:], 1)
        land(f"{name}-1", rows, 5)


@pytest.mark.parametrize("name", CASES)
def test_the_notes_belong_to_the_price(query, name):
    notes = "SELECT conditional_price, price_condition, confidence FROM offers WHERE site IN (?, ?)"
    assert query(notes, f"{name}-1", f"{name}-2") == [CASES[name][1]] * 2


def test_a_spell_keeps_its_first_confidence_and_no_other_ends_it(query):
    spells = """SELECT h.confidence FROM price_history h JOIN offers USING (offer_id)
        WHERE site LIKE 'page-_'"""
    assert query(spells) == [(0.99,)] * 2
