"""What the marts need to know of the own catalogue: its costs, and each site's tax and shipping."""

import pyarrow as pa
from babel.numbers import get_currency_precision

from pricelake.lake import costs
from pricelake.lake.schema import MONEY
from pricelake.transforms.workspace import Workspace, texts

_TERMS = pa.schema(
    {
        "site": pa.string(),
        **dict.fromkeys(("is_readable", "tax_included"), pa.bool_()),
        **dict.fromkeys(("tax_rate", "flat", "free_over"), MONEY),
    }
)
_COST_CHANGES = pa.schema(
    dict.fromkeys(("site", "item", "variant", "field", "batch_id", "currency"), pa.string())
    | {"observed_at": pa.timestamp("us"), "row": pa.int64(), "value": MONEY}
)
_DECIMALS = pa.schema({"currency": pa.string(), "decimals": pa.int32()})
_CURRENCIES = """
    SELECT currency FROM own_currencies WHERE currency IS NOT NULL
    UNION SELECT currency FROM work.conversions"""


def view_decimals(work: Workspace) -> None:
    work.map_rows(
        "currency_decimals", _CURRENCIES, lambda c: (c, get_currency_precision(c)), _DECIMALS
    )


def view_terms(work: Workspace) -> None:
    rows = [{"site": site} | terms.model_dump() for site, terms in work.plan.pricing.terms.items()]
    work.db.register("site_terms", pa.Table.from_pylist(rows, _TERMS))


def read_costs(work: Workspace) -> None:
    """Make the table `cost_changes`. As in dedupe, only new batches are read where that will do."""
    workload = work.plan.workload()
    if faults := costs.faults(work.lake, workload.batches):
        raise faults[0]
    with_costs = [batch for batch in workload.batches if batch.manifest.costs_sha256]
    work.read([batch for batch in with_costs if batch.quarantine_files])
    work.load_base("cost_changes", schema=_COST_CHANGES)
    work.view("new_costs", list(costs.digests(workload.batches)), costs.SCHEMA)
    work.view_rows("sites_carried", zip(workload.unchanged + workload.appended), texts("site"))
    work.run("sql/own/cost_changes")
