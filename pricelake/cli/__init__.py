"""The command line. Commands import what they need when they run, so that it starts quickly."""

import gc
import logging
import sys
from pathlib import Path

import click

from pricelake.cli import (  # noqa: F401  Each adds its commands to the group.
    add,
    build,
    collect,
    evidence,
    export,
    extract,
    match,
    position,
    prices,
    report,
    reprice,
    rules,
    search,
    services,
    site,
    status,
    superset,
    sync,
    teach,
    watch,
)
from pricelake.cli.options import commands
from pricelake.config.home_location import DEMO_HOME, HOME_VARIABLE, default_home
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--home",
    type=click.Path(path_type=Path),
    envvar=HOME_VARIABLE,
    show_envvar=True,
    help=f"The folder of site files, lake and warehouse. Default: {default_home()}",
)
@click.version_option(package_name="pricelake")
@click.pass_context
def cli(context: click.Context, home: Path | None) -> None:
    """Watch what shops charge. New here? Try `pricelake demo`."""
    # The demo's made-up shops stay out of the user's own data.
    context.meta["home"] = home or (DEMO_HOME if context.invoked_subcommand == "demo" else None)


def _with_home(command: click.Command) -> click.Command:
    """Call the command's function with the home first, and a group's only if it runs alone.

    People also type --home after the command, so the home is opened only as that runs.
    """
    callback = command.callback
    assert callback

    @click.pass_context
    def run(context: click.Context, /, home: str | None, **params: object) -> None:
        context.meta["home"] = home or context.meta["home"]
        if not context.invoked_subcommand:
            callback(Home(context.meta["home"]), **params)

    command.callback = run
    for subcommand in getattr(command, "commands", {}).values():
        _with_home(subcommand)
    return click.option("--home", hidden=True)(command)


for _command in commands.commands.values():
    cli.add_command(_with_home(_command))


def main() -> None:
    """Results go to stdout; progress and errors go to stderr."""
    gc.set_threshold(20_000)  # By default it searches every 700 new objects, which slows imports.
    logger = logging.getLogger("pricelake")
    logger.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False
    try:
        cli(prog_name="pricelake")
    except (PricelakeError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
