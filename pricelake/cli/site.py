"""`pricelake site`: rename or remove a site, and keep its history."""

import click

from pricelake.cli import options
from pricelake.cli.build import finish
from pricelake.cli.options import commands
from pricelake.lake.home import Home


@commands.group()
def site(home: Home) -> None:
    """Rename or remove a site, and keep its history."""


@site.command()
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="Join it with a site that already has the new name.")
@options.no_build
def rename(home: Home, old: str, new: str, merge: bool, no_build: bool) -> None:
    """Rename a site, also if you have already renamed its file."""
    from pricelake import site_changes

    site_changes.rename(home.make(), old, new, merge=merge)
    finish(home, build=not no_build)


@site.command()
@click.argument("name")
@options.no_build
def remove(home: Home, name: str, no_build: bool) -> None:
    """Stop following a site. Its offers are delisted, and stay in history."""
    from pricelake import site_changes

    site_changes.remove(home.make(), name)
    finish(home, build=not no_build)
