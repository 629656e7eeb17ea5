from datetime import UTC, datetime
from decimal import Decimal

import duckdb
import pytest

from pricelake.config.site_files import site_or_default
from pricelake.core.errors import PricelakeError
from pricelake.core.offer import Offer, Reading
from pricelake.lake import batch_writer, catalogue
from pricelake.lake.home import Home
from tests.batches import land, land_clean


def test_a_batch_streams_in_parts_and_counts_only_once_committed(home, monkeypatch):
    monkeypatch.setattr(batch_writer, "PART_ROWS", 2)
    writer = batch_writer.BatchWriter(home.lake, site_or_default(home, "a"))
    for price in ("1.23456", "0", "1e30"):
        reading = Reading(offer=Offer(name="x", price=Decimal(price)), kind="row", extractor="t")
        writer.observe(reading, datetime.now(UTC), "test")
    assert len(home.lake.keys("batches")) == 1
    assert catalogue.read(home.lake) == []

    manifest = writer.commit(kind="import", scope="import", whole=False, complete=False)
    rows = home.lake.scan(duckdb.connect(), manifest.files("observations"))
    assert rows.select("price, fault").fetchall() == [
        (Decimal("1.2346"), None),
        (None, None),
        (None, "price is out of range"),
    ]
    assert catalogue.find(home.lake, manifest.batch_id).status == "pending"


def test_the_latest_decision_holds(home):
    batch_id = land_clean(home, "a", [{"name": "x"}])
    for action, status in (("retract", "retracted"), ("accept", "published")):
        catalogue.decide(home.lake, batch_id, action)
        assert catalogue.find(home.lake, batch_id).status == status


def test_a_failed_or_unknown_batch_cannot_be_accepted(home):
    with pytest.raises(PricelakeError, match="no answer"):
        catalogue.decide(home.lake, land(home, "a", [], error="no answer"), "accept")
    with pytest.raises(PricelakeError, match="not a batch id"):
        catalogue.decide(home.lake, "../x", "accept")


def test_a_lake_of_a_later_format_is_refused(home):
    home.lake.put_json("format.json", {"format": 99})
    with pytest.raises(PricelakeError, match="Upgrade pricelake"):
        catalogue.read(Home(home.path).lake)
