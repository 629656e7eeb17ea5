"""Whether today's price is a good one."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from statistics import median_low
from typing import Literal

from pydantic import BaseModel, Field

WINDOW_DAYS = 90
MIN_DAYS = 14
_USUAL_WITHIN = Decimal("0.03")

Rating = Literal["unknown", "lowest", "good", "usual", "high"]


class Verdict(BaseModel):
    """The best price, against the best of each earlier day in the last 90."""

    rating: Rating = Field(description=f"unknown, with fewer than {MIN_DAYS} such days.")
    days: int = Field(description="How many of those days had a price.")
    price: Decimal
    currency: str
    usual: Decimal | None = Field(default=None, description="The median.")
    low: Decimal | None = None
    high: Decimal | None = None


def judge(price: Decimal, currency: str, earlier: Sequence[Decimal]) -> Verdict:
    verdict = partial(Verdict, days=len(earlier), price=price, currency=currency)
    if len(earlier) < MIN_DAYS:
        return verdict(rating="unknown")
    usual = median_low(earlier)
    rating: Rating = "usual"
    if price > usual * (1 + _USUAL_WITHIN):
        rating = "high"
    elif price < usual * (1 - _USUAL_WITHIN):
        rating = "lowest" if price <= min(earlier) else "good"
    return verdict(rating=rating, usual=usual, low=min(price, *earlier), high=max(price, *earlier))
