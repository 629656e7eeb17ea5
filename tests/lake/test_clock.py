"""What was written while the clock was a year ahead."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from pricelake.lake import batch_writer, batches, catalogue, clock, journal, lease
from pricelake.transforms import plan
from tests.batches import ask, land_clean


@contextmanager
def clock_at(days):
    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=days)

    with pytest.MonkeyPatch.context() as patch:
        for module in (batches, batch_writer, catalogue, plan):
            patch.setattr(module, "datetime", Shifted)
        yield Shifted.now(UTC)


def crawl(home, price, days=0):
    with clock_at(days) as now:
        return land_clean(home, "a", [{"name": "Mug", "sku": "1", "price": price}], at=now)


def statuses(home, days=0):
    with clock_at(days):
        landed = sorted(catalogue.read(home.lake), key=lambda batch: batch.manifest.number)
    return [batch.status for batch in landed]


@pytest.mark.slow
def test_a_batch_dated_ahead_is_set_aside_even_after_a_build_took_it(home, cli):
    crawl(home, 10)
    ahead = crawl(home, 11, days=365)
    with clock_at(365):
        cli("build")
    assert "is held: a batch is dated ahead" in cli("build").err
    assert ask(home, "SELECT offer_id, price FROM offers") == [(1, 10)]
    assert "dated ahead" in cli("accept", ahead, code=1).err

    crawl(home, 12)
    cli("build")
    assert ask(home, "SELECT offer_id, price, fresh FROM offers") == [(1, 12, True)]
    assert ask(home, "SELECT state FROM site_health") == [("ok",)]
    assert f"pricelake retract {ahead}" in cli("status").out


def test_it_stays_out_when_its_day_comes(home):
    for days in (0, 365, 0):
        crawl(home, 10, days)
    assert statuses(home) == statuses(home, 366) == ["published", "misdated", "published"]


def test_an_idle_year_and_a_clock_that_was_behind_cost_no_batch(home):
    for days in (-400, -399, -1, -700, 0):
        crawl(home, 10, days)
    assert statuses(home) == ["published"] * 5


def test_clocks_that_nearly_agree_are_believed():
    times = [datetime(2020, 1, 1, 12, minute, tzinfo=UTC) for minute in (0, 5, 3, 50, 6, 7)]
    assert clock.out_of_order(times) == {3}


def test_a_later_decision_has_the_last_word(home):
    batch_id = crawl(home, 10)
    with clock_at(365):
        catalogue.decide(home.lake, batch_id, "retract")
        journal.append(home.lake, "notes", [{"n": 1}], None)
    catalogue.decide(home.lake, batch_id, "accept")
    journal.append(home.lake, "notes", [{"n": 2}], None)
    assert statuses(home) == ["published"]
    assert [row["n"] for row in journal.read(home.lake, "notes")] == [1, 2]


def test_a_claim_dated_ahead_expires_when_it_is_not_renewed(home, monkeypatch):
    monkeypatch.setattr(lease, "LIFETIME", 0.2)
    claim = {"machine": "other 1", "pid": 1, "expires": time.time() + 3e7}
    home.lake.put_json("leases/build/old.json", claim)
    with lease.Lease(home.lake, "build", timeout=60):
        assert not home.lake.exists("leases/build/old.json")
