"""Commands that review matches, and overrule them."""

import click

from pricelake.cli import terminal
from pricelake.cli.collect import finish
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home
from pricelake.search.warehouse import Row, Warehouse

commands = click.Group()

_OFFER = click.IntRange(1, 2**63 - 1)
_no_build = click.option("--no-build", is_flag=True, help="Leave it to the next build.")


@commands.group(invoke_without_command=True)
@click.pass_context
def match(context: click.Context) -> None:
    """Review which offers are one product; confirm or split them."""
    if not context.invoked_subcommand:
        context.invoke(review)


@match.command()
@click.option("--product", type=_OFFER, metavar="ID", help="Show every pair of this product.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=20, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list of pairs.")
@click.pass_obj
def review(home: Home, product: int | None, limit: int, as_json: bool) -> None:
    """List the doubtful pairs, the likeliest first."""
    with Warehouse(home) as warehouse:
        which, values = "decision = 'doubtful'", [limit]
        if product:
            which = "$2 IN (product_id, other_product_id)"
            values.append(_find(warehouse, "product", product)["product_id"])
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
        terminal.print_columns(
            [
                ["", pair["offer_id"], pair["site"], pair["name"]],
                ["", pair["other_offer_id"], pair["other_site"], pair["other_name"]],
            ]
        )
    advice = "Decide with `pricelake match confirm OFFER OTHER` or `... split OFFER OTHER`."
    click.echo(advice if pairs else "No pair to review.", err=True)


@match.command()
@click.argument("offer", type=_OFFER)
@click.argument("others", type=_OFFER, nargs=-1, required=True)
@_no_build
@click.pass_obj
def confirm(home: Home, offer: int, others: tuple[int, ...], no_build: bool) -> None:
    """Say that these offers, given by id, are one product."""
    from pricelake.lake import match_decisions

    with Warehouse(home) as warehouse:
        offer, *other_ids = _offer_ids(warehouse, offer, *others)
    match_decisions.record(home.lake, "confirm", offer, other_ids)
    click.echo(f"Offer {offer} is the same product as {', '.join(map(str, other_ids))}.")
    finish(home, build=not no_build)


@match.command()
@click.argument("offer", type=_OFFER)
@click.argument("others", type=_OFFER, nargs=-1)
@_no_build
@click.pass_obj
def split(home: Home, offer: int, others: tuple[int, ...], no_build: bool) -> None:
    """Keep an offer apart from others; by default, from the rest of its product."""
    from pricelake.lake import match_decisions

    with Warehouse(home) as warehouse:
        offer, *other_ids = _offer_ids(warehouse, offer, *others)
        other_ids = other_ids or _fellows(warehouse, offer)
    match_decisions.record(home.lake, "split", offer, other_ids)
    click.echo(f"Offer {offer} is not the same product as {', '.join(map(str, other_ids))}.")
    finish(home, build=not no_build)


def _find(warehouse: Warehouse, kind: str, given: int) -> Row:
    """An offer or a product, by its id or by one that was merged into it."""
    alias = "SELECT id FROM id_aliases WHERE kind = $2 AND old_id = $1"
    rows = warehouse.sql(f"FROM {kind}s WHERE {kind}_id = coalesce(({alias}), $1)", [given, kind])
    if not rows:
        raise PricelakeError(
            f"There is no {kind} {given}. `pricelake export {kind}s` lists the ids."
        )
    return rows[0]


def _offer_ids(warehouse: Warehouse, *given: int) -> list[int]:
    ids = [_find(warehouse, "offer", offer)["offer_id"] for offer in given]
    if ids[0] in ids[1:]:
        raise PricelakeError(f"Offer {ids[0]} is named twice. Name different offers.")
    return ids


def _fellows(warehouse: Warehouse, offer: int) -> list[int]:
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
