"""Commands that review matches, and overrule them."""

import click

import pricelake
from pricelake.cli import options, terminal
from pricelake.cli.build import finish
from pricelake.cli.options import commands
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home


@commands.group(invoke_without_command=True)
def match(home: Home) -> None:
    """Review which offers are one product; confirm or split them."""
    click.get_current_context().invoke(review)


@match.command()
@click.option("--product", type=options.ID, metavar="ID", help="Show every pair of this product.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=20, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of pairs.")
def review(home: Home, product: int | None, limit: int, as_json: bool) -> None:
    """List the doubtful pairs, the likeliest first."""
    with pricelake.connect(home) as warehouse:
        which, values = "decision = 'doubtful'", [limit]
        if product:
            which = "$2 IN (product_id, other_product_id)"
            values.append(_current_id(warehouse, "product", product))
        pairs = warehouse.sql(
            f"FROM matches WHERE {which} ORDER BY score DESC NULLS FIRST, offer_id, other_offer_id"
            " LIMIT $1",
            values,
        )
    if as_json:
        click.echo(terminal.to_json(pairs))
        return
    for pair in pairs:
        score = "" if pair["score"] is None else f" {pair['score']:.2f}"
        click.echo(f"{pair['decision']}{score}: {pair['reasons']}")
        one = ["", pair["offer_id"], pair["site"], pair["name"]]
        other = ["", pair["other_offer_id"], pair["other_site"], pair["other_name"]]
        terminal.print_columns([one, other])
    advice = "Decide with `pricelake match confirm OFFER OTHER` or `... split OFFER OTHER`."
    click.echo(advice if pairs else "No pair to review.", err=True)


@match.command()
@click.argument("offer", type=options.ID)
@click.argument("others", type=options.ID, nargs=-1, required=True)
@options.no_build
def confirm(home: Home, offer: int, others: tuple[int, ...], no_build: bool) -> None:
    """Say that these offers, given by id, are one product."""
    _decide(home, offer, others, same=True)
    finish(home, build=not no_build)


@match.command()
@click.argument("offer", type=options.ID)
@click.argument("others", type=options.ID, nargs=-1)
@options.no_build
def split(home: Home, offer: int, others: tuple[int, ...], no_build: bool) -> None:
    """Keep an offer apart from others; by default, from the rest of its product."""
    _decide(home, offer, others, same=False)
    finish(home, build=not no_build)


def _decide(home: Home, offer: int, others: tuple[int, ...], *, same: bool) -> None:
    from pricelake.lake import match_decisions

    with pricelake.connect(home) as warehouse:
        offer, *other_ids = (_current_id(warehouse, "offer", given) for given in (offer, *others))
        if offer in other_ids:
            raise PricelakeError(f"Offer {offer} is named twice. Name different offers.")
        other_ids = other_ids or _rest_of_product(warehouse, offer)
    match_decisions.record(home.lake, "confirm" if same else "split", offer, other_ids)
    named = ", ".join(map(str, other_ids))
    click.echo(f"Offer {offer} is {'' if same else 'not '}the same product as {named}.")


def _current_id(warehouse: "pricelake.Warehouse", kind: str, given: int) -> int:
    found = warehouse.current_id(kind, given)
    if not warehouse.sql(f"FROM {kind}s WHERE {kind}_id = ?", [found]):
        raise PricelakeError(
            f"There is no {kind} {given}. `pricelake export {kind}s` lists the ids."
        )
    return found


def _rest_of_product(warehouse: "pricelake.Warehouse", offer: int) -> list[int]:
    rows = warehouse.sql(
        "SELECT b.offer_id FROM offers a JOIN offers b USING (product_id)"
        " WHERE a.offer_id = $1 AND b.offer_id <> $1 ORDER BY ALL",
        [offer],
    )
    if not rows:
        raise PricelakeError(
            f"Offer {offer} is alone in its product. Name the offer to keep it apart from."
        )
    return [row["offer_id"] for row in rows]
