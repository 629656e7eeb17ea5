"""Suggested prices: their summary, and the file to upload to the user's shop."""

from dataclasses import dataclass
from pathlib import Path

from pricelake.core.errors import PricelakeError
from pricelake.lake import generations, installed
from pricelake.lake.home import Home
from pricelake.pricing import table_files
from pricelake.search.warehouse import Row, Warehouse
from pricelake.transforms.plan import make_plan, read_plan

_BY_RULE = """
    SELECT
        rule,
        count(*) AS skus,
        count(*) FILTER (suggested_price < price) AS lower,
        count(*) FILTER (suggested_price > coalesce(price, 0)) AS higher,
        count(*) FILTER (suggested_price = price) AS same,
        count(*) FILTER (suggested_price IS NULL) AS no_suggestion,
        count(*) FILTER (limited_by = 'min_margin') AS min_margin,
        count(*) FILTER (limited_by = 'map') AS "map",
        count(*) FILTER (limited_by = 'max_step') AS max_step
    FROM price_suggestions
    GROUP BY rule
"""
_LARGEST_CHANGES = """
    SELECT
        sku, price, suggested_price, currency, change, rule, rival_site, target_price, limited_by,
        count(*) OVER () AS changes
    FROM price_suggestions
    WHERE suggested_price IS NOT NULL AND suggested_price IS DISTINCT FROM price
    ORDER BY abs(change) DESC, sku
    LIMIT ?
"""
_REASONS = """
    SELECT reason, count(*) AS skus FROM price_suggestions WHERE reason IS NOT NULL
    GROUP BY reason ORDER BY skus DESC, reason
"""
_NOTES = """
    SELECT note, count(*) AS skus
    FROM (SELECT unnest(string_split(note, '; ')) AS note FROM price_suggestions)
    GROUP BY note ORDER BY note
"""
# A shop would not know a SKU that was guarded with a quote, so CSV leaves out any that could run.
_CHANGES = r"""(
    SELECT
        *,
        coalesce(items = 1, false) AS is_named,
        {is_csv} AND regexp_matches(sku, '(?s)^\s*([=@]|[+-].*[^\pL\pN ._/-])') AS is_formula
    FROM price_suggestions
    LEFT JOIN (SELECT sku, count(*) AS items FROM work.own_items GROUP BY sku) USING (sku)
    WHERE suggested_price IS NOT NULL AND suggested_price IS DISTINCT FROM price
)"""
_COUNTS = """
    SELECT
        count(*) FILTER (is_named AND NOT is_formula) AS written,
        count(*) FILTER (is_named AND is_formula) AS formulas,
        count(*) FILTER (NOT is_named) AS unnamed,
        coalesce((SELECT max(decimals) FROM work.ruled_items), 2) AS decimals
    FROM {changes}
"""


class RulesNotBuilt(PricelakeError):
    """The rules have changed since the last build."""


@dataclass(frozen=True)
class Summary:
    rules: list[Row]
    """What each rule that applies to a SKU suggests, in the file's order."""
    idle: list[str]
    """The rules that apply to none."""
    reasons: dict[str, int]
    """For how many SKUs each reason leaves no suggestion."""
    notes: dict[str, int]
    is_stale: bool


@dataclass(frozen=True)
class Upload:
    written: int
    unnamed: int
    """The changes that are left out, as their item has no SKU or shares it with another."""
    formulas: int
    """Those left out of CSV, as a spreadsheet would run their SKU."""


def check_rules(home: Home) -> tuple[list[str], bool]:
    """The rules' names, and whether a build is due. It raises unless the last build had them."""
    plan = make_plan(home, full=True)
    if plan.pricing.rules_mistake:
        raise PricelakeError(plan.pricing.rules_mistake)
    if not plan.pricing.rules:
        raise PricelakeError(
            f"There are no rules in {home.pricing_rules}. Begin with one such as:\n\nrules:\n"
            "  - {name: undercut, target: cheapest, by: -1%, min_margin: 10%}"
        )
    if not plan.pricing.own_site:
        raise PricelakeError(
            "No shop is your own yet. Run `pricelake import FILE --site NAME --own`."
        )
    built = generations.current(home.lake)
    if not built or read_plan(home.lake, built.build_id).pricing.rules != plan.pricing.rules:
        raise RulesNotBuilt(
            "The warehouse was not built with the rules now in pricing.yaml. Run `pricelake build`."
        )
    installed.install(home)
    return [rule.name for rule in plan.pricing.rules], built.inputs != plan.inputs


def summarise(home: Home) -> Summary:
    names, is_stale = check_rules(home)
    with Warehouse(home) as warehouse:
        rows = {row["rule"]: row for row in warehouse.sql(_BY_RULE)}
        return Summary(
            rules=[rows[name] for name in names if name in rows],
            idle=[name for name in names if name not in rows],
            reasons={row["reason"]: row["skus"] for row in warehouse.sql(_REASONS)},
            notes={row["note"]: row["skus"] for row in warehouse.sql(_NOTES)},
            is_stale=is_stale,
        )


def largest_changes(home: Home, limit: int) -> list[Row]:
    """The suggestions that move a price most. Each row's `changes` counts all that move one."""
    with Warehouse(home) as warehouse:
        return warehouse.sql(_LARGEST_CHANGES, [limit])


def write_upload(home: Home, output: Path, form: str) -> Upload:
    """Write the new price of each SKU whose price changes, as CSV or xlsx."""
    if check_rules(home)[1]:
        raise PricelakeError(
            "The warehouse is stale: it was built before today (UTC), or before the latest data "
            "or settings. Run `pricelake build`."
        )
    with Warehouse(home) as warehouse:
        changes = _CHANGES.format(is_csv=form == "csv")
        [counts] = warehouse.sql(_COUNTS.format(changes=changes))
        price = f"suggested_price::DECIMAL(18, {counts.pop('decimals')}) AS price"
        kept = f"{changes} WHERE is_named AND NOT is_formula"
        query = f"SELECT sku, {price}, currency FROM {kept} ORDER BY sku"
        with warehouse.relation(query) as rows:
            table_files.write(table_files.Sheet("prices", rows), output, form, verbatim=True)
    return Upload(**counts)
