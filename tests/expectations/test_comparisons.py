"""The gate's queries, on random sightings, against their rules written out plainly."""

import random
from datetime import UTC, datetime, timedelta
from statistics import mean
from types import SimpleNamespace

import duckdb
import pyarrow as pa
import pytest

from pricelake.expectations.queries import sql

FIELDS = ("sku", "brand")


@pytest.fixture(params=range(6))
def sightings(request):
    """Batches overlap in time and share some moments. No two moments are as far from a third."""
    dice = random.Random(request.param)
    rows = []
    for price in dice.sample(range(1, 10_000), 200):
        batch, offer = dice.choice([0, 1, 2, 2]), dice.randrange(70)
        seconds = 3 ** (3 * batch + dice.randrange(3 + request.param))
        rows.append(
            SimpleNamespace(
                batch_id=str(batch),
                is_new=batch == 2,
                kind=dice.choice(["card", "page", "page", "row"]),
                source=dice.randrange(1000),
                observed_at=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds),
                price=dice.choice([price] * 8 + [None]),
                currency=dice.choice(["EUR", "USD"]),
                offer=offer,
                pages=[100 + offer // 3] * dice.choice([0, 1, 1, 2]),
                has={field: dice.choice([True, False, None]) for field in FIELDS},
            )
        )
    return rows


@pytest.fixture
def db(sightings):
    with duckdb.connect() as db:
        db.from_arrow(pa.Table.from_pylist(list(map(vars, sightings)))).create("sightings")
        yield db


def same_offer(new, old):
    return new.offer == old.offer


def same_page(new, old):
    return bool({*new.pages} & {*old.pages})


def split(rows):
    """The batch's sightings by offer, and the baseline's."""
    offers = {}
    for row in rows:
        if row.is_new:
            offers.setdefault(row.offer, []).append(row)
    return offers.values(), [row for row in rows if not row.is_new]


def test_pairs(db, sightings):
    def distance(pair):
        return abs(pair[0].observed_at - pair[1].observed_at), pair[0].price, pair[1].price

    offers, earlier = split([row for row in sightings if row.price])
    pairs, by_page = [], {}
    for rows in offers:
        both = [(new, old) for new in rows for old in earlier]
        if found := [pair for pair in both if same_offer(*pair)]:
            pairs.append(min(found, key=distance))
        elif found := [pair for pair in both if same_page(*pair)]:
            nearest = min(found, key=distance)
            by_page.setdefault(nearest[0].pages[0], []).append(nearest)
    pairs += [min(found, key=lambda pair: pair[0].price) for found in by_page.values()]
    expected = [(a.source, a.currency, b.currency, a.price / b.price) for a, b in pairs]
    assert sorted(db.execute(sql("pairs")).execute("FROM pairs").fetchall()) == sorted(expected)


def test_fields(db, sightings):
    def latest(rows):
        return max((row.observed_at, row.has[field]) for row in rows)[1]

    def had(rows):
        for is_same in (same_offer, same_page):
            if known := [old for old in earlier if any(is_same(new, old) for new in rows)]:
                return latest(known)
        return mean(latest(o for o in earlier if o.offer == n) for n in {o.offer for o in earlier})

    by_kind = db.sql(sql("fields", FIELDS)).fetchall()
    assert [kind for kind, *_ in by_kind] == ["card", "page", "row"]
    for kind, *counts in by_kind:
        for field, found in zip(FIELDS, counts, strict=True):
            shown = [row for row in sightings if row.kind == kind and row.has[field] is not None]
            offers, earlier = split(shown)
            present = sum(any(row.has[field] for row in rows) for rows in offers)
            assert found == pytest.approx((len(offers), present, sum(map(had, offers))))


def test_sizes(db, sightings):
    pages = [row for row in sightings if row.kind == "page"]
    offers = {}
    for row in sightings:
        shown = {page.offer for page in pages if row.kind == "card" and same_page(row, page)}
        offers.setdefault(row.batch_id, set()).update(shown or {row.offer})
    assert dict(db.sql(sql("sizes")).fetchall()) == {key: len(n) for key, n in offers.items()}
