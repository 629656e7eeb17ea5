from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricelake.config.schedule import Schedule
from pricelake.config.yaml_file import check
from pricelake.core.errors import PricelakeError

BERLIN = {"timezone": "Europe/Berlin"}


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def runs(schedule, now, count):
    """What a scheduler that is never down would run."""
    found = []
    while len(found) < count and (due := schedule.next_run(found[-1] if found else None, now)):
        found.append(due)
        now = max(now, due)
    return found


@pytest.mark.parametrize(
    ("keys", "now", "expected"),
    [
        ({}, "2027-01-01 10:00", ["01-01 10:00", "01-02 10:00", "01-03 10:00"]),
        ({"cron": "@daily"}, "2027-01-01 10:00", ["01-02 00:00", "01-03 00:00", "01-04 00:00"]),
        (
            {"every": "5h", "window": "22:00-06:00"},
            "2027-01-01 10:00",
            ["01-01 22:00", "01-02 03:00", "01-02 22:00"],
        ),
        (
            {"cron": "0 */6 * * *", "window": "18:00-06:00"},
            "2027-01-01 10:00",
            ["01-01 18:00", "01-02 00:00", "01-02 18:00"],
        ),
        (  # Both dates count, on the site's clock.
            {"cron": "0 0 * * *", "start": "2027-02-01", "end": "2027-02-02"} | BERLIN,
            "2027-01-01 10:00",
            ["01-31 23:00", "02-01 23:00"],
        ),
        ({"end": "2026-12-31"}, "2027-01-01 10:00", []),
        (  # Berlin has no 02:30 on 28 March.
            {"cron": "30 2 * * *"} | BERLIN,
            "2027-03-27 00:00",
            ["03-27 01:30", "03-28 01:30", "03-29 00:30"],
        ),
        (  # It has two on 31 October.
            {"cron": "30 2 * * *"} | BERLIN,
            "2027-10-30 00:00",
            ["10-30 00:30", "10-31 00:30", "11-01 01:30"],
        ),
        (
            {"every": "1d"} | BERLIN,
            "2027-03-27 09:00",
            ["03-27 09:00", "03-28 08:00", "03-29 08:00"],
        ),
        (
            {"every": "6h"} | BERLIN,
            "2027-03-27 22:00",
            ["03-27 22:00", "03-28 04:00", "03-28 10:00"],
        ),
    ],
)
def test_runs(keys, now, expected):
    assert [f"{run:%m-%d %H:%M}" for run in runs(Schedule(**keys), utc(now), 3)] == expected


@pytest.mark.parametrize("keys", [{"cron": "0 23 * * *"}, {"every": "1d", "window": "23:00-04:00"}])
def test_one_run_makes_up_for_a_month_of_downtime(keys):
    schedule, now = Schedule(**keys), utc("2027-02-01 01:00")
    assert schedule.next_run(utc("2027-01-01 23:00"), now) == now
    assert schedule.next_run(now, now) >= utc("2027-02-01 23:00")


def test_a_missed_run_waits_for_the_window():
    schedule = Schedule(cron="0 23 * * *", window="22:00-06:00")
    due = schedule.next_run(utc("2027-01-01 23:00"), utc("2027-02-01 12:00"))
    assert due == utc("2027-02-01 23:00")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"cron": "0 12 * * *", "window": "22:00-06:00"}, "never fires inside `window`"),
        ({"cron": "0 0 30 2 *"}, "never fires|not a cron"),
        ({"start": "9999-12-31"}, "start: .* Write a date"),
    ],
)
def test_a_schedule_that_cannot_run_is_refused(keys, complaint):
    with pytest.raises(PricelakeError, match=complaint):
        check("shop.yaml", Schedule, keys)


@st.composite
def schedules(draw):
    crons = ["*/20 * * * *", "30 2,12,23 * * *", "30 2,12,23 * * 0"]
    rhythms = [{"cron": c} for c in crons] + [{"every": e} for e in ("45m", "7h", "1d", "2w")]
    zones = ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]
    return Schedule(
        **draw(st.sampled_from(rhythms)),
        timezone=draw(st.sampled_from(zones)),
        window=draw(st.sampled_from([None, "22:00-06:00", "09:00-17:30", "02:00-03:00"])),
        start=draw(st.none() | st.dates(date(2027, 1, 1), date(2027, 6, 1))),
        end=draw(st.none() | st.just(date.max) | st.dates(date(2027, 6, 1), date(2028, 1, 1))),
    )


clock_changes = ["2027-03-28", "2027-04-04", "2027-09-05", "2027-10-03", "2027-10-31"]
moments = st.builds(
    lambda day, minutes: utc(day) + timedelta(minutes=minutes),
    st.sampled_from(clock_changes),
    st.integers(-1500, 600),
)


@given(schedules(), moments)
def test_runs_move_forward_and_keep_to_the_window_and_dates(schedule, now):
    found = runs(schedule, now, 8)
    assert len(found) == 8 or schedule.end
    assert all(earlier < later for earlier, later in pairwise(found))
    for run in found:
        clock = run.astimezone(ZoneInfo(schedule.timezone))
        assert run > now - timedelta(minutes=2)
        assert (schedule.start or date.min) <= clock.date() <= (schedule.end or date.max)
        if schedule.window:
            opens, closes = (time.hour * 60 + time.minute for time in schedule.window)
            assert (clock.hour * 60 + clock.minute - opens) % 1440 < (closes - opens) % 1440


@given(schedules(), moments, st.floats(0, 1))
def test_asking_again_while_waiting_gives_the_same_run(schedule, last, share):
    due = schedule.next_run(last, last)
    later = last + ((due or last) - last) * share
    assert schedule.next_run(last, later.replace(microsecond=0)) == due


@given(schedules())
def test_a_schedule_survives_airflows_database(schedule):
    assert Schedule(**schedule.model_dump(mode="json")) == schedule


@pytest.mark.parametrize("given", [{"every": "6h"}, {"cron": "0 */6 * * *"}])
def test_a_run_dated_a_year_ahead_holds_up_no_other(given):
    schedule, last = Schedule.model_validate(given), utc("2028-01-01 06:00")
    for now in (utc("2027-01-01 07:00"), utc("2027-01-01 11:59")):
        assert schedule.next_run(schedule.not_ahead(last, now), now) == utc("2027-01-01 12:00")
