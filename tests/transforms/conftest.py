from datetime import datetime
from functools import partial

import pytest

from pricelake.lake.home import Home
from pricelake.transforms import plan
from pricelake.transforms.build import build
from tests.batches import ask, days_ago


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


@pytest.fixture
def set_clock(monkeypatch):
    def to(days):
        stopped = type("Stopped", (datetime,), {"now": lambda zone: days_ago(days, 23)})
        monkeypatch.setattr(plan, "datetime", stopped)

    return to
