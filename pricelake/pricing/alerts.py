"""Alerts: what holds now, sent once to each destination through apprise."""

import hashlib
import logging
import os
from dataclasses import dataclass

from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import format_money
from pricelake.core.text import tidy
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.lake.storage import FORMAT
from pricelake.search.warehouse import Row, Warehouse

logger = logging.getLogger(__name__)

VARIABLE = "PRICELAKE_ALERT_URLS"
PER_MESSAGE = 20
_LOG = "log"
_MESSAGES = {
    "target": "Under your target of {other}: {name} is {price} at {site}",
    "drop": "Price drop: {name} is {price} at {site}, down from {other}",
    "restock": "Back in stock: {name} is {price} at {site}",
    "undercut": "Undercut: {name} is {price} at {site}, against your {other}",
    "incomparable": "Cannot compare your target of {other} with {name}, which is {price} at {site}",
}
_UNHEALTHY_SITES = "FROM site_health WHERE state IN ('held', 'failed', 'stale') ORDER BY site"


@dataclass(frozen=True)
class Alert:
    key: str
    """The same for as long as the alert holds."""
    text: str


def current(home: Home) -> list[Alert]:
    with Warehouse(home) as warehouse:
        sites = warehouse.sql(_UNHEALTHY_SITES)
        products = warehouse.sql("FROM work.alerts ORDER BY ALL")
    return [*map(_of_site, sites), *map(_of_product, products)]


def _of_site(row: Row) -> Alert:
    why = row["reason"] or f"its last good data is from {row['last_good_at']:%Y-%m-%d}"
    key = f"site {row['site']} {row['state']}"
    return Alert(key, tidy(f"Site {row['site']} is {row['state']}: {why}") or "")


def _of_product(row: Row) -> Alert:
    price, other = (format_money(row[f"{it}price"], row[f"{it}currency"]) for it in ("", "other_"))
    text = _MESSAGES[row["kind"]].format_map(row | {"price": price, "other": other})
    return Alert(f"{row['kind']} {row['what']}", tidy(f"{text} {row['url'] or ''}") or "")


def notify(home: Home) -> None:
    """Send each destination what it has not had. One that fails stops no other, and is raised."""
    failed = []
    with Lease(home.lake, "alerts"):
        alerts = current(home)
        for place, url in enumerate([_LOG, *_destinations()]):
            if not _send_unsent(home, url, alerts):
                failed.append(place)
    _raise_for(failed, "What it missed is sent after the next build, or by `pricelake alerts`.")


def send_test() -> None:
    if not (urls := _destinations()):
        raise PricelakeError(f"Set {VARIABLE} to one or more apprise URLs, between spaces.")
    failed = [n for n, url in enumerate(urls, 1) if not _send(url, ["Alerts will arrive here."])]
    _raise_for(failed, "Check its URL.")
    logger.info("Sent a test message to each destination")


def _send_unsent(home: Home, url: str, alerts: list[Alert]) -> bool:
    # A URL holds a secret, so the lake knows it only by its digest.
    record = f"alerts/{hashlib.sha256(url.encode()).hexdigest()[:16]}.json"
    before = set(home.lake.read_json(record)["sent"]) if home.lake.exists(record) else set()
    # Forgetting an alert that has ended lets it fire when it next begins.
    sent = before & {alert.key for alert in alerts}
    due = [alert for alert in alerts if alert.key not in sent]
    if sent != before:
        home.lake.put_json(record, {"format": FORMAT, "sent": sorted(sent)})
    for start in range(0, len(due), PER_MESSAGE):
        message = due[start : start + PER_MESSAGE]
        if not _send(url, [alert.text for alert in message]):
            return False
        sent |= {alert.key for alert in message}
        home.lake.put_json(record, {"format": FORMAT, "sent": sorted(sent)})
    return True


def _send(url: str, lines: list[str]) -> bool:
    if url == _LOG:
        for line in lines:
            logger.info("Alert: %s", line)
        return True
    import apprise

    logging.getLogger("apprise").disabled = True  # Its messages quote URLs, secrets and all.
    # A shop must not be able to page a whole chat room by naming a product "@everyone".
    body = "\n".join(lines).replace(" @", " @\u200b")
    title = f"pricelake: {len(lines)} alert{'s' * (len(lines) > 1)}"
    sender = apprise.Apprise()
    plain = apprise.NotifyFormat.TEXT
    return sender.add(url) and bool(sender.notify(body, title, body_format=plain))


def _destinations() -> list[str]:
    return list(dict.fromkeys(os.environ.get(VARIABLE, "").split()))


def _raise_for(failed: list[int], advice: str) -> None:
    if failed:
        places = ", ".join(map(str, failed))
        raise PricelakeError(
            f"Destination {places} of {VARIABLE} is no apprise URL, or did not take the message. "
            + advice
        )
