from decimal import Decimal

import pytest

from pricelake.web.price_verdict import judge


@pytest.mark.parametrize(
    ("price", "earlier", "rating"),
    [
        (50, [100] * 13, "unknown"),
        (50, [100] * 14, "lowest"),
        (100, [100] * 30, "usual"),  # A price that never moved is no bargain.
        (99, [100] * 30, "usual"),
        (90, [80] * 5 + [100] * 25, "good"),
        (100, [100] * 23 + [130] * 7, "usual"),  # Raised for a week, and then "cut".
        (104, [100] * 30, "high"),
    ],
)
def test_rating(price, earlier, rating):
    assert judge(Decimal(price), "USD", list(map(Decimal, earlier))).rating == rating
