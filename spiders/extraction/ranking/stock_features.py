"""What the stock ranker sees of each statement, button and markup value."""

from collections import Counter
from dataclasses import dataclass

from pricelake.core.offer import Availability
from pricelake.spiders.extraction.candidates import Candidate, Candidates
from pricelake.spiders.extraction.class_names import roles_named
from pricelake.spiders.extraction.ranking.price_features import FAR
from pricelake.spiders.extraction.ranking.ranker import Features

_NEAR = 20
"""So close to the heading, what seems to be another product's statement may be the page's own."""


@dataclass(frozen=True, slots=True)
class StockCandidate:
    says: Availability
    source: str
    features: Features


def stock_candidates(found: Candidates, price: Candidate | None) -> list[StockCandidate]:
    """`price` is where the price was read."""
    amount = price.amount if price else None
    offers = {name: one[0] for name, one in found.stated(amount).items()}
    offers["opengraph"] = found.tags
    if price and price.source == "app-state" and price.stated:
        offers[price.source] = price.stated
    stated = {name: offer.availability for name, offer in offers.items() if offer.availability}
    own = [one for one in found.stock if not (one.foreign or one.is_elsewhere)]
    said = Counter(one.says for one in own if not one.is_button)
    lines = [one.shown.line for one in found.shown if one.shown and one.amount == amount]
    page: Features = {
        "page has a price": price is not None,
        "page shows its price": bool(lines),
        "page has a button": found.button is not None,
        "page can buy": any(one.can_buy for one in own),
        "page variants": max(map(len, found.markup.values())),
        **{f"page markup {state}": 1 for state in stated.values()},
        **{f"page says {state}": count for state, count in said.items()},
        **{f"page plainly {one.says}": 1 for one in own if one.is_plain},
    }

    def candidate(says: Availability, source: str, features: Features) -> StockCandidate:
        agreed = {"agreeing": said[says], "markup agrees": says in stated.values()}
        return StockCandidate(says, source, page | agreed | features | {f"says {says}": 1})

    listed = [candidate(says, name, {"markup": 1, name: 1}) for name, says in stated.items()]
    for one in found.stock:
        if one.foreign and found.layout.distance(one.line) > _NEAR:
            continue
        below, above = found.layout.levels_to(one.around[0])
        features: Features = {
            "lines from the heading": found.layout.distance(one.line),
            "lines from the price": min((abs(one.line - line) for line in lines), default=FAR),
            "lines from the button": abs(one.line - found.button.line) if found.button else FAR,
            "levels below": below,
            "heading levels below": above,
            "statements before": own.index(one) if one in own else FAR,
            "foreign": bool(one.foreign),
            "elsewhere": one.is_elsewhere,
            "button": one.is_button,
            "in a button": any(node.tag in ("button", "input") for node in one.around),
            "disabled": one.is_disabled,
            "plain": one.is_plain,
            "badge": any("badge" in roles_named(name) for name in one.named),
            "discontinued": "discontinued" in one.kinds,
            "words": len(one.text.split()),
        }
        listed.append(candidate(one.says, f"page {one.text!r}", features))
    return listed
