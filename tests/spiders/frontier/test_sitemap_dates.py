from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from pricelake.spiders.frontier.sitemap_dates import have_proved_true


@pytest.mark.parametrize(
    ("crawls", "is_trusted"),
    [
        ([], False),
        ([(2, 19, 0)], False),
        ([(2, 19, 0), (1, 1, 0)], True),
        ([(2, 500, 0), (1, 500, 1)], False),
        ([(80, 0, 1), (1, 500, 0)], False),
        ([(200, 500, 0), (100, 0, 1), (1, 19, 0)], False),
        ([(100, 0, 1), (1, 20, 0)], True),
    ],
)
def test_trust_takes_many_true_dates_and_ends_with_one_false(crawls, is_trusted):
    manifests = [
        SimpleNamespace(
            observed_to=datetime.now(UTC) - timedelta(days=days_ago),
            counts={"lastmod_true": true, "lastmod_false": false},
        )
        for days_ago, true, false in crawls
    ]
    assert have_proved_true(manifests) is is_trusted
