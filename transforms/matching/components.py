"""The connected components of a graph, found in DuckDB so that it need not fit in memory."""

from itertools import count, islice

from pricelake.transforms.workspace import Workspace


def find_components(work: Workspace, edges: str, rounds: int | None = None) -> None:
    """Make `components (node, component)` from a table of `node` and `other`.

    Each round shrinks a component by a steady share. After too few, a large one is left in pieces.
    """
    work.db.execute(
        f"CREATE OR REPLACE TABLE open_edges AS SELECT node, other FROM {edges};"
        "CREATE OR REPLACE TABLE components (node, component) AS FROM open_edges LIMIT 0"
    )
    for turn in islice(count(), rounds):
        if not work.count("open_edges"):
            break
        work.run("sql/matching/contract", turn=str(turn))
