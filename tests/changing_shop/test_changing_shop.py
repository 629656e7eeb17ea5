"""No wrong number, and no lost id, however a shop changes. invariants.py says what must hold.

One story:   pytest tests/changing_shop -k pages_move
Other seeds: SHOP_SEEDS=100-139 pytest tests/changing_shop -k weeks
One seed:    SHOP_SEEDS=117 pytest tests/changing_shop -k weeks
"""

import os
from functools import partial

import pytest

from pricelake.lake.home import Home
from tests.changing_shop.changes import CHANGES
from tests.changing_shop.combined import COMBINED, combined
from tests.changing_shop.fewer_requests import DATES, PAGE_SIZES, page_size, sitemap_dates
from tests.changing_shop.story import one_change, random_changes, run


def seeds():
    first, _, last = os.environ.get("SHOP_SEEDS", "10-13").partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.fixture(scope="module")
def stories(request, tmp_path_factory):
    """Those of all the selected tests, after they have run side by side."""
    chosen = [test for test in request.session.items if test.module is request.module]
    stories = {test.name: test.callspec.params["story"]() for test in chosen}
    run(Home(tmp_path_factory.mktemp("home")).make(), list(stories.values()))
    return stories


@pytest.fixture
def story(request, stories):
    return stories[request.node.name]


def check(story):
    print(story.report())
    assert not story.faults, story.report()


def each(make, values, **options):
    params = [pytest.param(partial(make, one, **options), id=str(one)) for one in values]
    return pytest.mark.parametrize("story", params, indirect=True)


@each(random_changes, range(3), crawls=3)
def test_days_of_random_changes(story):
    check(story)


@pytest.mark.slow
@each(random_changes, seeds(), crawls=12)
def test_weeks_of_random_changes(story):
    check(story)


@pytest.mark.slow
@each(one_change, CHANGES)
def test_one_change(story):
    check(story)


@pytest.mark.slow
@each(combined, COMBINED)
def test_changes_together(story):
    check(story)


@pytest.mark.slow
@each(page_size, PAGE_SIZES)
def test_a_larger_page_size(story):
    check(story)


@pytest.mark.slow
@each(sitemap_dates, DATES)
def test_sitemap_dates(story):
    check(story)
