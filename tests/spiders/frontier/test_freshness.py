"""The scheduler, on pages whose changes are made up."""

from dataclasses import fields
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.spiders.frontier.change_rates import Rates
from pricelake.spiders.frontier.history.edges import Edges
from pricelake.spiders.frontier.spending import best_first, worth


def unseen(cohorts):
    return Rates(np.array(cohorts), *np.zeros((len(fields(Rates)) - 1, len(cohorts))))


def crawl_daily(true_rates, weights, budget, days=300):
    """The rates that were learned, and the days on which each page was asked for."""
    count, random = len(true_rates), np.random.default_rng(1)
    rates, stale = unseen([0] * count), np.zeros(count, bool)
    visits = [[0] for _ in range(count)]
    for day in range(1, days):
        stale |= random.poisson(true_rates) > 0
        asked = np.zeros(count, bool)
        for row in islice(best_first(worth(rates, weights, day, budget), Edges()), budget):
            asked[row] = True
            visits[row].append(day)
        rates.learn(asked, stale & asked, np.full(count, day))
        stale &= ~asked
    return rates, visits


def test_rates_are_learned_and_the_budget_follows_them_but_nothing_starves():
    true_rates = np.repeat([0, 0.1, 50], [20, 19, 1])
    rates, visits = crawl_daily(true_rates, np.ones(40), budget=8)
    assert rates.per_day()[:20].mean() < 0.02
    assert rates.per_day()[20:39].mean() == pytest.approx(0.1, rel=0.3)
    counts = np.array([len(days) for days in visits])
    assert counts[20:39].mean() > 1.5 * counts[:20].mean()
    assert max(np.diff([*days, 300]).max() for days in visits) <= 4 * 40 / 8


def test_a_watched_page_is_asked_for_more_often():
    _, visits = crawl_daily(np.full(40, 0.02), np.repeat([25.0, 1], [1, 39]), budget=4)
    assert len(visits[0]) > 3 * len(visits[1])


def test_a_change_sends_the_crawl_to_the_rest_of_its_cohort():
    rates = unseen([0] * 10 + [1] * 10)
    asked = np.arange(20) % 10 < 4
    rates.learn(asked, asked & (rates.cohort == 1), np.ones(20))
    assert rates.surge[14] > 0 > rates.surge[4]
    order = list(best_first(worth(rates, 1.0 * ~asked, 1.1, 6), Edges()))
    assert sorted(order[:6]) == list(range(14, 20))


@given(
    st.lists(st.integers(1, 9), min_size=8, max_size=8),
    st.lists(st.sets(st.integers(0, 7), min_size=1), max_size=4),
)
def test_each_request_buys_the_most_that_is_left_and_all_is_bought(values, shelves):
    pairs = [(8 + n, item) for n, items in enumerate(shelves) for item in items]
    priced = Edges(*np.array(pairs, np.int64).reshape(-1, 2).T)
    value = np.array(values + [0] * len(shelves), float)
    buys = [{row} for row in range(8)] + shelves
    left = set(range(8))
    for row in best_first(value, priced):
        gains = [sum(values[item] for item in each & left) for each in buys]
        assert gains[row] == max(gains) > 0
        left -= buys[row]
    assert not left
