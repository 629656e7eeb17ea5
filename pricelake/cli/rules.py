"""The URL rules that crawls have learned."""

from typing import TYPE_CHECKING, Any

import click

from pricelake.cli import options, terminal
from pricelake.cli.build import finish
from pricelake.cli.options import commands
from pricelake.core.errors import PricelakeError
from pricelake.lake.home import Home

if TYPE_CHECKING:
    from pricelake.core.url_rules import Rule
    from pricelake.lake.url_rules import Event, Rulebook


@commands.group(invoke_without_command=True)
@click.option("--site", help="Only this site's rules.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def rules(home: Home, site: str | None, as_json: bool) -> None:
    """List the rules that spare duplicate URLs, with their evidence; or pin or ban one."""
    from pricelake.lake import url_rules

    rows = [
        {"site": name, "id": rule.id, "state": state, "rule": str(rule)} | _evidence(book, rule)
        for name, book in url_rules.read_all(home.make().lake).items()
        if site in (None, name)
        for rule, state in book.states.items()
    ]
    if as_json:
        click.echo(terminal.to_json(rows))
        return
    for row in rows:
        click.echo(_LISTED.format_map(row))
        if row["refuted_by"]:
            click.echo("  wrong:   {}\n       and {}".format(*row["refuted_by"]))
    if not rows:
        whose = f"The site {site} has no" if site else "There are no"
        click.echo(f"{whose} URL rules. A walk learns them if it meets duplicates.", err=True)


_LISTED = """{site} {id} {state}: {rule}
  learned in {learned_in} from {pages} pages, {held_out} of them held out; \
{checks} checks passed since
  example: {example[0]}
       and {example[1]}"""


def _evidence(book: "Rulebook", rule: "Rule") -> dict[str, Any]:
    entries = [entry for entry in book.entries if entry.rule == rule]
    learned = [entry for entry in entries if entry.event == "learned"][-1]
    since = entries[entries.index(learned) :]
    return {
        "learned_in": learned.batch_id,
        "pages": learned.pages,
        "held_out": learned.held_out,
        "example": learned.example,
        "checks": sum(entry.pages for entry in since if entry.event == "checked"),
        "refuted_by": next((entry.example for entry in since if entry.event == "retired"), None),
    }


def _add_decision(name: str, event: "Event", help: str) -> None:
    @rules.command(name, help=help)
    @click.argument("site")
    @click.argument("rule_id", metavar="RULE")
    @options.no_build
    def decide(home: Home, site: str, rule_id: str, no_build: bool) -> None:
        from pricelake.lake import url_rules

        book = url_rules.read_all(home.make().lake).get(site, url_rules.Rulebook())
        if not (rule := next((rule for rule in book.states if rule.id == rule_id), None)):
            raise PricelakeError(
                f"The site {site} has no rule {rule_id}. `pricelake rules` lists them."
            )
        url_rules.record(home.lake, site, [url_rules.Entry(rule, event)])
        click.echo(f"{site} {rule_id} {url_rules.read(home.lake, site).states[rule]}: {rule}")
        finish(home, build=not no_build)


_add_decision("pin", "pinned", "Keep a rule in force, whatever crawls find, then build.")
_add_decision(
    "ban", "banned", "Never use a rule or learn it again, then build, which undoes its merges."
)
_add_decision("release", "released", "Take back a pin or a ban, then build.")
