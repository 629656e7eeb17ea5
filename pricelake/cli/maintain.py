"""The command that looks after the lake."""

import click

from pricelake.lake.home import Home

commands = click.Group()


@commands.command()
@click.pass_obj
def maintain(home: Home) -> None:
    """Pack the lake's small files, and delete what has expired."""
    from pricelake import maintenance

    report = maintenance.maintain(home.make())
    click.echo(report)
    report.check()
