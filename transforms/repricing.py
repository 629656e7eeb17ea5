"""The rules of pricing.yaml, as the tables that sql/repricing/ reads."""

import logging

import pyarrow as pa

from pricelake.transforms.workspace import Workspace

logger = logging.getLogger(__name__)

_SHARE, _AMOUNT = pa.decimal128(8, 6), pa.decimal128(18, 4)
RULES = pa.schema(
    {
        **dict.fromkeys(("place", "fields"), pa.int32()),
        **dict.fromkeys(("rule", "target"), pa.string()),
        **dict.fromkeys(("by_share", "min_margin", "max_step"), _SHARE),
        **dict.fromkeys(("by_amount", "ending"), _AMOUNT),
    }
)
_CONDITIONS = pa.schema({"place": pa.int32(), "field": pa.string(), "value": pa.string()})


def view_rules(work: Workspace) -> None:
    rules, conditions = [], []
    for place, rule in enumerate(work.plan.pricing.rules):
        where = rule.where.model_dump(exclude_none=True)
        rules.append(rule.terms() | {"place": place, "fields": len(where)})
        conditions += [(place, field, value) for field in where for value in where[field]]
    work.db.register("pricing_rules", pa.Table.from_pylist(rules, RULES))
    work.view_rows("rule_conditions", conditions, _CONDITIONS)


def report_idle_rules(work: Workspace) -> None:
    used = {name for (name,) in work.rows("SELECT DISTINCT rule FROM work.ruled_items")}
    if idle := [rule.name for rule in work.plan.pricing.rules if rule.name not in used]:
        logger.warning("These rules of pricing.yaml apply to no SKU: %s", ", ".join(idle))
