"""The demo's made-up past, imported as any price list would be."""

import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pricelake import pipeline
from pricelake.demo.catalogue import Shop
from pricelake.lake.home import Home

DAYS = 90
_COLUMNS = (
    *("observed_at", "name", "url", "sku", "price", "list_price", "currency", "availability"),
    *("gtin", "brand", "mpn", "category"),
)


def import_history(home: Home, origins: dict[Shop, str]) -> None:
    for shop, origin in origins.items():
        path = home.path / "imports" / f"{shop.site}-made-up-history.csv"
        _write_history(path, shop, origin)
        pipeline.validate(home, pipeline.import_file(home, path, shop.site))


def _write_history(path: Path, shop: Shop, origin: str) -> None:
    today = datetime.now(UTC).date()
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.DictWriter(file, _COLUMNS)
        rows.writeheader()
        for days_ago in range(DAYS, 0, -1):
            day = today - timedelta(days=days_ago)
            for offer in shop.offers(day):
                row = {"observed_at": f"{day}T12:00:00Z", "url": f"{origin}{offer.url}"}
                rows.writerow({column: getattr(offer, column) for column in _COLUMNS[1:]} | row)
