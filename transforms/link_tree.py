"""The links that hold each product together: the maximum spanning tree of its accepted ones."""

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_array, csgraph

from pricelake.transforms.workspace import Workspace

# Ids begin at 1, so 0 can be the one root that every product's anchor hangs from.
_SUREST_FIRST = """
    SELECT offer_id, other_id FROM (
        SELECT offer_id, other_id, probability FROM accepted_links
        UNION ALL
        SELECT 0, offer_id, 1 FROM anchors
    )
    ORDER BY probability DESC, offer_id, other_id
"""


def link_tree(work: Workspace) -> None:
    """See, as `link_tree`, each offer's neighbour on the way to its product's anchor."""
    ids = np.concatenate([[0], *work.db.sql(_SUREST_FIRST).fetchnumpy().values()])
    offers, places = np.unique(ids, return_inverse=True)
    ends, size = tuple(places[1:].reshape(2, -1)), len(offers)
    ranks = coo_array((np.arange(1.0, len(ends[0]) + 1), ends), shape=(size, size))
    tree = csgraph.minimum_spanning_tree(ranks)
    reached, parents = csgraph.breadth_first_order(tree, 0, directed=False)
    columns = {"offer_id": offers[reached[1:]], "parent_id": offers[parents[reached[1:]]]}
    work.db.register("link_tree", pa.table(columns, pa.schema(dict.fromkeys(columns, pa.int64()))))
