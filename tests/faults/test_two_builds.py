"""Two processes that build one lake."""

import os
import shutil
import signal

import psutil
import pytest

from pricelake.core.errors import PricelakeError
from pricelake.lake import generations
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.transforms import build
from tests.batches import copy
from tests.faults.story import move_to_s3, tables
from tests.faults.victim import Victim
from tests.waiting import until


def step_by_step(home):
    if build_id := build.start(home):
        for step in build.STEPS:
            build.run_step(home, build_id, step)
        build.publish(home, build_id)


def test_two_homes_on_one_s3_lake_build_it_once(home, relay, story, tmp_path):
    move_to_s3(story.landed, home)
    other = Home(tmp_path / "other").make()
    shutil.copy(home.path / "settings.yaml", other.path)
    ended = [victim.end() for victim in [Victim(home, "build"), Victim(other, "build")]]
    assert [code for code, _ in ended] == [0, 0]
    assert sorted("up to date" in said for _, said in ended) == [False, True]
    assert tables(home) == tables(other) == story.after


def test_a_whole_build_beside_one_in_steps(home, story):
    copy(story.landed, home.path)
    victims = [Victim(home, step_by_step), Victim(home, "build")]
    assert [victim.end()[0] for victim in victims] == [0, 0]
    assert tables(home) == story.after
    assert len(home.lake.keys("ledger/offer")) == 2


def test_a_holder_that_was_paused_past_its_lease_publishes_nothing(home, story):
    copy(story.landed, home.path)
    paused = Victim(home, "build", at="steps/spans", sign=signal.SIGSTOP, lifetime=4)
    try:
        until(lambda: psutil.Process(paused.pid).status() == psutil.STATUS_STOPPED, pause=0.05)
        assert Victim(home, "build").end()[0] == 0
        published = generations.current(home.lake), home.lake.keys("ledger")
    finally:
        os.kill(paused.pid, signal.SIGCONT)
    code, said = paused.end()
    assert code == 1
    assert "The build lease expired" in said
    assert (generations.current(home.lake), home.lake.keys("ledger")) == published
    assert tables(home) == story.after


def test_a_holder_whose_claim_was_taken_knows_it_whatever_its_clock_says(home):
    with Lease(home.lake, "build") as lease:
        home.lake.delete_folder("leases")
        with pytest.raises(PricelakeError, match="expired"):
            lease.confirm()
