import pytest

import pricelake
from pricelake.transforms.build import build


@pytest.fixture
def built(home):
    """Build, then answer queries with lists of tuples."""

    def run(**options):
        build(home, **options)
        warehouse = pricelake.connect(home)
        return lambda sql, *values: [tuple(row.values()) for row in warehouse.sql(sql, values)]

    return run
