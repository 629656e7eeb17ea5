"""`pricelake reprice`: what the rules of pricing.yaml suggest now, and would have in the past."""

from pathlib import Path

import click

from pricelake.cli import options, terminal
from pricelake.cli.options import commands
from pricelake.lake.home import Home

_STALE = "The warehouse is stale. Run `pricelake build` for today's figures."
_LIMITS = ("min_margin", "map", "max_step")


@commands.command()
@options.output("Write the SKUs whose price changes to this .csv or .xlsx file.")
@click.option("--backtest", metavar="DAYS", help="Run the rules over the past, such as 90d.")
def reprice(home: Home, output: Path | None, backtest: str | None) -> None:
    """Suggest prices by the rules of pricing.yaml. It changes no shop."""
    from pricelake.pricing import repricing

    if backtest is not None:
        if output:
            raise click.UsageError("A backtest has no prices to upload. Leave out -o.")
        _print_backtest(home.make(), backtest)
        return
    form = (output and output.suffix.lower()[1:]) or "csv"
    if form not in ("csv", "xlsx"):
        raise click.UsageError(f"Cannot write a .{form} file. End its name in .csv or .xlsx.")
    upload = repricing.write_upload(home.make(), output, form) if output else None
    summary = repricing.summarise(home.make())
    # The file itself may be going to stdout.
    if not upload:
        terminal.print_table(summary.rules)
        print()
        print_suggestions(home)
    remarks = [f"The rule {name!r} applies to no SKU." for name in summary.idle]
    remarks += [f"No suggestion for {_skus(n)}: {why}." for why, n in summary.reasons.items()]
    remarks += [f"For {_skus(n)}, {note}." for note, n in summary.notes.items()]
    if upload and upload.unnamed:
        remarks.append(f"Changes left out, as the SKU is missing or shared: {upload.unnamed:,}.")
    if upload and upload.formulas:
        remarks.append(
            f"Changes left out, as the SKU reads as a formula: {upload.formulas:,}. "
            "An .xlsx file holds them."
        )
    if upload:
        remarks.append(f"Wrote the new price of {_skus(upload.written)} to {output}.")
    elif summary.is_stale:
        remarks.append(_STALE)
    else:
        remarks.append("`pricelake export price_suggestions` shows each SKU.")
    click.echo("\n".join(remarks), err=True)


def print_suggestions(home: Home, limit: int = 10) -> None:
    from pricelake.pricing.repricing import largest_changes

    rows = largest_changes(home, limit)
    terminal.print_table(
        [
            {
                "sku": row["sku"],
                "price": row["price"],
                "suggested": row["suggested_price"],
                "change": None if row["change"] is None else f"{row['change']:+z.1%}",
                "rule": row["rule"],
                "rival": row["rival_site"],
                "target": terminal.rounded(row["target_price"], row["currency"]),
                "limited_by": row["limited_by"],
            }
            for row in rows
        ]
    )
    if not rows:
        print("No price would change.")
    elif more := rows[0]["changes"] - len(rows):
        print(f"and {more:,} more")


def _print_backtest(home: Home, period: str) -> None:
    from pricelake.config.report import period_days
    from pricelake.pricing.backtest import MAX_DAYS, backtest

    try:
        days = period_days(period, MAX_DAYS)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--backtest") from None
    past = backtest(home, days)
    print(f"From {past.first_day} to {past.last_day}, at the end of each UTC day.")
    if (covered := (past.last_day - past.first_day).days + 1) < days:
        print(f"Your own prices are known for only {covered} of the {days} days.")
    for row in past.rules:
        print(f"\n{row['rule']}: {_skus(row['skus'])}, {row['sku_days']:,} SKU-days")
        sides = ("actual", "suggested")
        terminal.print_columns(
            [
                ["", *sides],
                [
                    f"average price, {row['currency']}",
                    *(terminal.rounded(row[f"{s}_price"], row["currency"]) for s in sides),
                ],
                ["average margin", *(_percent(row[f"{s}_margin"]) for s in sides)],
                ["days cheapest", *(_percent(row[f"{s}_cheapest"]) for s in sides)],
                ["price changes", *(row[f"{s}_changes"] for s in sides)],
                *([f"days limited by {limit}", "", row[limit]] for limit in _LIMITS),
                ["days with no suggestion", "", row["no_suggestion"]],
            ]
        )
    print("\nThis says nothing of sales, or of how rivals would have answered.")
    if past.is_stale:
        click.echo(_STALE, err=True)


def _skus(count: int) -> str:
    return f"{count:,} SKU{'s' * (count != 1)}"


def _percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.1%}"
