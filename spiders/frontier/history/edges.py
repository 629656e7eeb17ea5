"""Which pages each listing shows or leads to, as arrays of the pages' rows."""

from dataclasses import dataclass, field

import numpy as np

from pricelake.spiders.frontier.change_rates import Rows


def no_rows() -> Rows:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Edges:
    sources: Rows = field(default_factory=no_rows)
    """In rising order."""
    targets: Rows = field(default_factory=no_rows)

    def of(self, source: int) -> Rows:
        first, end = self.sources.searchsorted((source, source + 1))
        return self.targets[first:end]
