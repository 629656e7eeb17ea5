"""Commands that bear on which prices are compared, and how."""

from datetime import date, datetime
from decimal import Decimal, InvalidOperation

import click

from pricelake import pipeline
from pricelake.cli.collect import finish, no_build_option
from pricelake.core.errors import PricelakeError
from pricelake.core.formatting import format_amount, format_money
from pricelake.lake.home import Home
from pricelake.search.warehouse import Warehouse

commands = click.Group()

_SPELLS = """
    SELECT price, currency FROM price_history
    WHERE offer_id = coalesce((SELECT id FROM id_aliases WHERE kind = 'offer' AND old_id = $1), $1)
        AND price IS NOT NULL
        AND ($2::DATE IS NULL OR $2 BETWEEN valid_from::DATE AND coalesce(valid_to::DATE, $2))
    ORDER BY valid_from
"""
_ALL_IDS = """
    WITH aliases AS (FROM id_aliases WHERE kind = 'offer'),
    offer AS (SELECT coalesce((SELECT id FROM aliases WHERE old_id = $1), $1) AS id)
    FROM offer UNION SELECT old_id FROM aliases JOIN offer USING (id)
"""


@commands.command()
@click.argument("source", required=False)
@no_build_option
@click.pass_obj
def rates(home: Home, source: str | None, no_build: bool) -> None:
    """Load exchange rates, then build.

    SOURCE is a CSV file or URL with the columns date, base, quote and rate; `ecb` for the European
    Central Bank's last 90 days; or `ecb-history` for all of them. Default: the rates_feed setting.
    """
    if not (source := source or home.settings.rates_feed):
        raise PricelakeError("Say where the rates are: `pricelake rates FILE`, or `rates ecb`.")
    loaded = pipeline.load_rates(home.make(), source)
    click.echo(f"{loaded} {'rate is' if loaded == 1 else 'rates are'} new or corrected")
    finish(home, build=not no_build)


def _amount(context: click.Context, argument: click.Parameter, text: str) -> Decimal:
    try:
        if (amount := Decimal(text)).is_finite():
            return amount
    except InvalidOperation:
        pass
    raise click.BadParameter("write it as a plain number, such as 1299.50.")


@commands.command()
@click.argument("offer_id", type=click.IntRange(1, 2**63 - 1))
@click.argument("price", callback=_amount)
@click.option("--on", type=click.DateTime(["%Y-%m-%d"]), help="Only where it held on this UTC day.")
@click.option("--undo", is_flag=True, help="Take an exclusion back.")
@no_build_option
@click.pass_obj
def exclude(
    home: Home, offer_id: int, price: Decimal, on: datetime | None, undo: bool, no_build: bool
) -> None:
    """Keep a wrong price of an offer out of best prices, lows, trends and deals, then build."""
    from pricelake.lake import exclusions

    day = on.date() if on else None
    with Warehouse(home) as warehouse:
        history = warehouse.sql(_SPELLS, [offer_id, day])
        ids = {row["id"] for row in warehouse.sql(_ALL_IDS, [offer_id])}
    if not (spells := [spell for spell in history if spell["price"] == price]):
        had = ", ".join(dict.fromkeys(format_amount(spell["price"]) for spell in history[-10:]))
        raise PricelakeError(
            f"Offer {offer_id} had no price of {price}{f' on {day}' if day else ''}. "
            + (f"It had: {had}." if had else "`pricelake export price_history` lists the prices.")
        )
    shown = f"{format_money(price, spells[0]['currency'])} of offer {offer_id}"
    if undo and not _is_excluded(home, ids, price):
        raise PricelakeError(
            f"{shown} is not excluded, so there is nothing to undo. "
            "`pricelake export price_history` shows each price's flag."
        )
    exclusions.decide(home.lake, offer_id, spells[0]["price"], day, excluded=not undo)
    click.echo(f"{shown} is {'no longer ' if undo else ''}excluded{f' on {day}' if day else ''}")
    finish(home, build=not no_build)


def _is_excluded(home: Home, offer_ids: set[int], price: Decimal) -> bool:
    """On any day. The lake is asked, as the warehouse lacks what was decided with --no-build."""
    from pricelake.lake import exclusions, journal

    days: set[date | None] = set()
    for row in journal.read(home.lake, exclusions.FOLDER):
        if row["offer_id"] in offer_ids and row["price"] == price:
            if row["excluded"]:
                days.add(row["day"])
            else:
                days = days - {row["day"]} if row["day"] else set()
    return bool(days)
