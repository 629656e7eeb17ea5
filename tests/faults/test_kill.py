"""SIGKILL as a step writes. Each run of a test takes up what the killed one before it left."""

import signal

from pricelake.lake import batches, catalogue, url_rules
from tests.batches import copy, days_ago, land_clean
from tests.cli import test_replay
from tests.duplicate_shops import DuplicateShop, land_walk
from tests.faults.story import leftovers, sizes, sizes_of, tables
from tests.faults.victim import Victim
from tests.pricing import test_alerts
from tests.shop_server import rows, write_site

hook = test_alerts.hook


def kill(home, *words, at):
    code, said = Victim(home, *words, at=at).end()
    assert code == -signal.SIGKILL, said


def succeed(home, *words):
    code, said = Victim(home, *words).end()
    assert code == 0, said
    return said


def statuses(home):
    return [batch.status for batch in catalogue.read(home.lake)]


def test_an_import_killed_in_each_step_in_turn_ends_as_one_that_was_not(home, story):
    copy(story.built, home.path)
    for at in ("observations-0", "manifest.json", "verdict.json"):
        kill(home, *story.importing, at=at)
    assert statuses(home) == ["published", "pending"]
    steps = ("done/normalise_urls", "steps/spans", "done/match", "marts/offers", "duckdb.0")
    for at in ("index.html", "plan.json", *steps, "ledger/product", "current.json"):
        kill(home, "build", at=at)
    assert list((home.path.parent / "tmp").iterdir()) == []
    # The pointer has moved, and the home's copy is half made.
    for at in (r"\.copy-.*/products", r"marts/\.current$"):
        kill(home, "build", at=at)
        assert (tables(home), sizes(home)) == (story.before, sizes_of(story.before))
    kill(home, "build", at="home/warehouse.duckdb")
    assert (tables(home), sizes(home)) == (story.before, sizes_of(story.after))
    kill(home, "build", at="delete leases/build/(?!$)")

    succeed(home, *story.importing)
    assert (tables(home), sizes(home)) == (story.after, sizes_of(story.after))
    assert statuses(home) == ["published"] * 2
    assert leftovers(home) == []
    assert len(home.lake.folders("builds")) == 2


def test_a_decision_counts_wholly_or_not_at_all(home, story):
    copy(story.landed, home.path)
    batch_id = catalogue.read(home.lake)[-1].id
    for action, status in (("retract", "retracted"), ("accept", "published")):
        kill(home, action, batch_id, at="decision-")
        assert statuses(home)[-1] != status
        for _ in range(2):
            kill(home, action, batch_id, at="plan.json")
            assert statuses(home)[-1] == status
    assert sum("decision-" in key for key in home.lake.keys("batches")) == 2
    assert tables(home) == story.before


def test_url_rules_are_learned_though_the_kill_came_after_the_verdict(home):
    home.lake.delete(batches.key(land_walk(home, DuplicateShop.of("slug", size=6)), "verdict.json"))
    kill(home, "build", at="url_rules/")
    assert (statuses(home), url_rules.read_all(home.lake)) == (["published"], {})
    kill(home, "build", at="plan.json")
    assert url_rules.read(home.lake, "shop").in_force
    assert home.lake.keys("unfinished") == []


def crawl_once(home):
    test_replay.crawl(home, days_ago(3), 5)


def test_a_killed_replay_corrects_a_crawl_once(home):
    write_site(home, test_replay.SHOP, currency="USD", fields={"price": "i"})
    succeed(home, crawl_once)
    write_site(home, test_replay.SHOP, currency="USD", fields={"price": "b"})
    for at in ("manifest.json", "verdict.json"):
        kill(home, "replay", at=at)
    assert statuses(home) == ["published", "pending"]
    kill(home, "replay", at="plan.json")
    assert statuses(home) == ["superseded", "published"]
    corrected = rows(home, catalogue.read(home.lake)[-1].id, "observations")
    assert [row["price"] for row in corrected] == [5] * 3


def test_an_alert_may_come_twice_but_is_never_lost(home, hook):
    land_clean(home, "a", [{"name": "Mug", "price": 3}], at=days_ago(30))
    kill(home, "build", at="lake/alerts/")
    assert hook.lines == {}
    for _ in range(2):
        succeed(home, "build")
    assert [line[:15] for line in hook.lines["/a"]] == ["Site a is stale"]
