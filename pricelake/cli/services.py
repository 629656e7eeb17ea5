"""Commands that start servers."""

import click

from lake.home import Home

commands = click.Group()


@commands.command()
@click.pass_obj
def demo(home: Home) -> None:
    """Run the whole pipeline on three bundled shops.

    Unless --home says otherwise, its data goes to ~/pricelake-demo.
    """
    from pricelake.demo import run

    run(home.make())


@commands.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)
@click.pass_obj
def up(home: Home, port: int) -> None:
    """Run Airflow on loopback until stopped."""
    from pricelake.launcher import up

    up(home.make(), port)
