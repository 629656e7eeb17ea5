"""The group that every command joins, and the options that several of them share."""

import click

commands = click.Group()
"""Each one's function is given the home, and then its parameters."""

ID = click.IntRange(1, 2**63 - 1)

no_build = click.option("--no-build", is_flag=True, help="Leave the warehouse as it is.")
name = click.option("--name", help="The site's name. Default: from its host.")
currency = click.option("--currency", help="ISO 4217 code, for prices that name none.")
delay = click.option(
    "--delay",
    type=float,
    metavar="SECONDS",
    help="Between requests to one host. Default: 1. Use 0 only on servers of your own.",
)
queries = click.option(
    "--query",
    "queries",
    multiple=True,
    metavar="WORDS",
    help="Track only the shop's search results for these words. May be repeated.",
)
