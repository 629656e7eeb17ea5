from functools import partial

import pytest

from pricelake.lake.home import Home
from pricelake.transforms.build import build
from tests.batches import ask


@pytest.fixture
def built(home):
    """Build, then answer queries with lists of tuples."""

    def run(**options):
        build(home, **options)
        return partial(ask, home)

    return run


@pytest.fixture(scope="module")
def query(request, tmp_path_factory):
    """Answers from one build of what all the module's `given_...(home)` functions land.

    Even the smallest build takes over a second, so tests share one, each with sites of its own.
    """
    home = Home(tmp_path_factory.mktemp("shared")).make()
    for name, given in vars(request.module).items():
        if name.startswith("given_"):
            given(home)
    build(home)
    return partial(ask, home)
