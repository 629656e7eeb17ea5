"""The gate: holds a whole batch whose rows may each be fine, but which cannot be right."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from duckdb import DuckDBPyConnection

from pricelake.config.sites import Gate
from pricelake.expectations.baseline import Baseline
from pricelake.expectations.queries import sql
from pricelake.lake.batches import Manifest

WATCHED_FIELDS = ("price", "sku", "gtin", "mpn", "brand", "availability", "url")
MIN_FIELD_RATIO = 0.25
MAX_CURRENCY_CHANGES = 0.2
MIN_COMMON_OFFERS = 3

_ADVICE = {
    "crawl": {
        "empty": "Check the site's start_urls, and that its pages still show offers",
        "smaller": "Check whether the shop was down or changed its links",
        "field": "Check whether the shop changed its pages, and the site file's `fields`",
        "currency": "Check whether the shop served another country's pages",
        "prices": "Check that the right amount is read, and the site file's `locale`",
    },
    "import": {
        "empty": "Check that it is the right file",
        "smaller": "Check whether the file was cut short, or import it as partial",
        "field": "Check the file's headers and cells",
        "currency": "Check the file's currency column and --currency",
        "prices": "Check the price column's unit (cents?) and --locale",
    },
}


@dataclass(frozen=True)
class Check:
    name: str
    found: str
    advice: str | None = None
    """What to do. Only a check that holds the batch has any."""

    @property
    def reason(self) -> str | None:
        return f"{self.found}. {self.advice}" if self.advice else None


def check_arrival(manifest: Manifest, rows: int, quarantined: int) -> Iterator[Check]:
    """The checks that need no baseline."""
    if manifest.blocked:
        advice = "Wait, raise throttle.delay, or ask the shop for access"
        yield Check("Access", f"blocked: {manifest.blocked.rstrip('.')}", advice)
    elif manifest.kind == "crawl":
        yield Check("Access", "not blocked")
    found = f"{quarantined:,} of {rows:,} rows are in quarantine"
    # A budget may go wholly on pages that have gone. Holding that would only repeat the crawl.
    if not rows and not ("budget" in manifest.counts and manifest.counts.get("gone")):
        yield Check("Rows", "empty: 0 offers were read", _ADVICE[manifest.kind]["empty"])
    elif quarantined > rows / 2:
        yield Check("Rows", found, "Their reasons are in Data Docs and the quarantine table")
    else:
        yield Check("Rows", found)


@dataclass(frozen=True)
class Comparison:
    """The checks against a baseline whose sightings are loaded into `db`."""

    db: DuckDBPyConnection
    manifest: Manifest
    baseline: Baseline
    limits: Gate

    def checks(self) -> list[Check]:
        sizes = dict(self.db.sql(sql("sizes")).fetchall())
        offers = sizes.get(self.manifest.batch_id, 0)
        usual = [sizes.get(batch.id, 0) for batch in self.baseline.whole]
        return [self._size(offers, usual), *self._fields(offers), self._currency(), self._prices()]

    def _hold(self, name: str, found: str, fault: str) -> Check:
        return Check(name, found, _ADVICE[self.manifest.kind][fault])

    def _size(self, offers: int, recent: list[int]) -> Check:
        if not (self.manifest.whole and recent):
            why = "no earlier whole batch" if self.manifest.whole else "the batch is partial"
            return Check("Size", f"{offers:,} offers, not compared: {why}")
        usual, ratio = median(recent), self.limits.min_size_ratio
        found = f"{offers:,} offers against the usual {usual:,.0f}"
        if offers >= ratio * usual:
            return Check("Size", found)
        found = f"far smaller: {found} (gate.min_size_ratio is {ratio:g})"
        return self._hold("Size", found, "smaller")

    def _fields(self, offers: int) -> Iterator[Check]:
        # A few offers may well lack a field, unless those few are most of the shop.
        enough = min(5, max(offers / 2, 1 if self.manifest.whole else MIN_COMMON_OFFERS))
        for field in WATCHED_FIELDS:
            kinds = self.db.execute(sql("fields"), {"field": field}).fetchall()
            for kind, total, present, expected in kinds:
                found = (
                    f"{present:,} of {total:,} offers on {kind}s have it, "
                    f"where earlier batches suggest {expected:,.0f}"
                )
                if expected >= enough and present < MIN_FIELD_RATIO * expected:
                    yield self._hold(f"Field {field}", f"{field} is missing: {found}", "field")
                elif expected:
                    yield Check(f"Field {field}", found)

    def _currency(self) -> Check:
        [(common, changed, old, new)] = self.db.sql("""
            SELECT count(*), count(*) FILTER (currency != old_currency),
                mode(old_currency) FILTER (currency != old_currency),
                mode(currency) FILTER (currency != old_currency)
            FROM pairs""").fetchall()
        if changed > MAX_CURRENCY_CHANGES * common:
            found = f"the currency changed from {old} to {new} on {changed:,} of {common:,} offers"
            return self._hold("Currency", found, "currency")
        [(main, known)] = self.db.sql("""
            SELECT mode(currency) FILTER (is_new), list(DISTINCT currency) FILTER (NOT is_new)
            FROM sightings WHERE price IS NOT NULL""").fetchall()
        if main and known and main not in known:
            found = f"the currency changed from {', '.join(sorted(known))} to {main}"
            return self._hold("Currency", found, "currency")
        return Check("Currency", f"{changed:,} of {common:,} known offers changed currency")

    def _prices(self) -> Check:
        [(common, ratio)] = self.db.sql(
            "SELECT count(*), median(ratio) FROM pairs WHERE currency = old_currency"
        ).fetchall()
        if common < MIN_COMMON_OFFERS:
            return Check("Prices", f"only {common} known offers have a price to compare")
        low, high = self.limits.price_ratio
        found = f"the median price is {ratio:.3g} times what it was, over {common:,} offers"
        if low <= ratio <= high:
            return Check("Prices", found)
        found = f"prices jumped together: {found} (gate.price_ratio is {low:g} to {high:g})"
        return self._hold("Prices", found, "prices")
