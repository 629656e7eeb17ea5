"""The command line. Commands import what they need when they run, so that it starts quickly."""

import logging
import sys
from pathlib import Path

import click

from pricelake.cli import (
    collect,
    discover,
    maintain,
    match,
    prices,
    read,
    replies,
    rules,
    services,
    watch,
)
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--home",
    type=click.Path(path_type=Path),
    envvar="PRICELAKE_HOME",
    show_envvar=True,
    help="The folder of site files, lake and warehouse. Default: ~/pricelake.",
)
@click.version_option(package_name="pricelake")
@click.pass_context
def cli(context: click.Context, home: Path | None) -> None:
    """Watch what shops charge. New here? Try `pricelake demo`."""
    # The demo's made-up shops stay out of the user's own data.
    context.obj = Home(home or ("~/pricelake-demo" if context.invoked_subcommand == "demo" else ""))


def _take_home(context: click.Context, option: click.Parameter, home: str | None) -> None:
    if home:
        context.obj = Home(home)


for _module in (collect, discover, maintain, match, prices, read, replies, rules, services, watch):
    for _command in _module.commands.commands.values():
        # People also type --home after the command.
        _late_home = click.option("--home", hidden=True, expose_value=False, callback=_take_home)
        cli.add_command(_late_home(_command))
        for _subcommand in getattr(_command, "commands", {}).values():
            _late_home(_subcommand)


def main() -> None:
    """Results go to stdout; progress and errors go to stderr."""
    logger = logging.getLogger("pricelake")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False
    try:
        cli(prog_name="pricelake")
    except (PricelakeError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
