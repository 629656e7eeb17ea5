"""`pricelake sync`: the marts into Postgres."""

import os

import click

from pricelake.cli.options import commands
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

_VARIABLE = "PRICELAKE_POSTGRES_URL"


@commands.command()
@click.argument("words", nargs=-1, metavar="URL")  # click would print any extra word of a password.
@click.option("--schema", help="The schema for the marts. Default: the settings', or pricelake.")
@click.option(
    "--private/--no-private",
    default=None,
    help="Also send cost, margin, suggestions and all models. Default: no.",
)
@click.option("--model", "models", multiple=True, help="Also send this model. Repeat for more.")
def sync(home: Home, words: tuple[str, ...], **given: object) -> None:
    """Load the marts into Postgres, in one transaction.

    URL is postgresql://USER@HOST/DATABASE, by default from $PRICELAKE_POSTGRES_URL. The password
    can be in it, in $PGPASSWORD or in ~/.pgpass.
    """
    from pricelake.config import yaml_file
    from pricelake.config.postgres import SyncOptions
    from pricelake.postgres.sync import sync

    if not (url := " ".join(words) or os.environ.get(_VARIABLE)):
        raise click.UsageError(f"Give a URL such as postgresql://USER@HOST/DB, or set {_VARIABLE}.")
    options = yaml_file.check("sync", SyncOptions, given)
    # Each sync removes what it does not send, so this one must not undo what the task sends.
    if (task := home.settings.postgres) and given["schema"] in (None, task.schema_name):
        if task.private and given["private"] is None:
            raise PricelakeError(
                f"The settings send private columns to the schema {task.schema_name}. Give "
                "--private to send them too, or --no-private to remove them."
            )
        models = [*task.models, *options.models]
        options = options.model_copy(update={"schema_name": task.schema_name, "models": models})
    if problems := sync(home, url, options):
        raise PricelakeError("\n".join(problems))
