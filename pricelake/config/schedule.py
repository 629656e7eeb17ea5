"""When a site is crawled."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from croniter import CroniterBadDateError, croniter
from pydantic import Field, field_serializer, field_validator, model_validator

from pricelake.config.yaml_file import Section

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAY = timedelta(days=1)
_GRACE = timedelta(minutes=2)
"""How long a cron's very first run stays due, so that a scheduler has time to see it."""


class Schedule(Section):
    """A cron or an interval. With neither, the site is crawled once a day."""

    cron: str | None = Field(default=None, description='Write five fields, such as "0 6 * * *".')
    every: timedelta | None = None
    timezone: str = Field(default="UTC", description="Name a zone such as Europe/Berlin.")
    window: tuple[time, time] | None = None
    start: date | None = Field(
        default=None, lt=date(3000, 1, 1), description="Write a date such as 2027-01-31."
    )
    end: date | None = Field(default=None, description="Write a date such as 2027-01-31.")

    @field_validator("cron")
    @classmethod
    def _cron(cls, cron: str) -> str:
        if len(cron.split()) not in (1, 5) or not croniter.is_valid(cron):
            raise ValueError(f'{cron!r} is not a cron. Write five fields, such as "0 6 * * *".')
        return cron

    @field_validator("every", mode="before")
    @classmethod
    def _every(cls, text: object) -> timedelta:
        if not (found := re.fullmatch(r"([1-9]\d{0,3}) ?([mhdw])", str(text))):
            raise ValueError(f"{text!r} is not an interval. Write one such as 30m, 6h, 1d or 2w.")
        return timedelta(**{_UNITS[found[2]]: int(found[1])})

    @field_validator("timezone")
    @classmethod
    def _timezone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is no time zone. Name one such as Europe/Berlin.") from None

    @field_validator("window", mode="before")
    @classmethod
    def _window(cls, text: object) -> tuple[time, time]:
        clock = r"([01]?\d|2[0-3]):([0-5]\d)"
        if found := re.fullmatch(rf"{clock} ?[-–] ?{clock}", str(text)):
            opens, closes = (time(int(found[n]), int(found[n + 1])) for n in (1, 3))
            if opens != closes:
                return opens, closes
        raise ValueError(f'{text!r} is not a daily window. Write one such as "22:00-06:00".')

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.cron and self.every:
            raise ValueError("both `cron` and `every` are given. Keep one.")
        if self.start and self.end and self.end < self.start:
            raise ValueError("`end` is before `start`. Swap them.")
        if self.cron and not self._tick_after(self.cron, datetime(2000, 1, 1, tzinfo=UTC)):
            where = " inside `window`. Change one of them" if self.window else ". Check its days"
            raise ValueError(f"the cron {self.cron!r} never fires{where}.")
        return self

    @field_serializer("every", when_used="unless-none")
    def _every_text(self, every: timedelta) -> str:
        units = {letter: timedelta(**{unit: 1}) for letter, unit in reversed(_UNITS.items())}
        letter = next(letter for letter, unit in units.items() if not every % unit)
        return f"{every // units[letter]}{letter}"

    @field_serializer("window", when_used="unless-none")
    def _window_text(self, window: tuple[time, time]) -> str:
        return f"{window[0]:%H:%M}-{window[1]:%H:%M}"

    def __str__(self) -> str:
        parts = [self.cron or f"every {self._every_text(self.every or _DAY)}"]
        if self.window:
            parts.append(self._window_text(self.window))
        if self.start:
            parts.append(f"from {self.start}")
        if self.end:
            parts.append(f"until {self.end}")
        return f"{', '.join(parts)} ({self.timezone})"

    def allows(self, moment: datetime) -> bool:
        """Whether a scheduled crawl may start then: within the dates and the window."""
        day = self._clock(moment).date()
        return (self.start or date.min) <= day <= (self.end or date.max) and self._is_open(moment)

    def next_run(self, last: datetime | None, now: datetime) -> datetime | None:
        """When to crawl next, given the last scheduled crawl. None once `end` has passed.

        However many runs were missed, one run makes up for them.
        """
        now = earliest = now.astimezone(UTC)
        if self.start and self._clock(now).date() < self.start:
            earliest = self._moment(datetime.combine(self.start, time()))
        if self.cron:
            due = self._tick_after(self.cron, last or now - _GRACE)
            if due and due < earliest:
                just_before = earliest - timedelta(seconds=1)
                due = now if self.allows(now) else self._tick_after(self.cron, just_before)
        else:
            due = self._when_open(max(earliest, self._interval_after(last)) if last else earliest)
        return due if due and self.allows(due) else None

    def not_ahead(self, last: datetime, now: datetime) -> datetime:
        """The last crawl's time, moved back by whole intervals if a wrong clock put it ahead."""
        if last <= now + _DAY:
            return last
        return now if self.cron else now - (now - last) % (self.every or _DAY)

    def _interval_after(self, last: datetime) -> datetime:
        """Whole days keep their time of day when the clocks change; other intervals elapse."""
        every = self.every or _DAY
        if every % _DAY:
            return last.astimezone(UTC) + every
        return self._moment(self._clock(last) + every)

    def _tick_after(self, cron: str, moment: datetime) -> datetime | None:
        """The cron's next time that lies in the window, if it has one."""
        for _ in range(20):  # Each turn moves on to the next opening; two or three ever suffice.
            # Start an hour early, for a time that the clocks skipped and that so falls later.
            ticks = croniter(cron, self._clock(moment) - timedelta(hours=1))
            try:
                while (tick := self._moment(ticks.get_next(datetime))) <= moment:
                    pass
            except CroniterBadDateError:
                return None
            if self._is_open(tick):
                return tick
            moment = self._when_open(tick) - timedelta(seconds=1)
        return None

    def _is_open(self, moment: datetime) -> bool:
        if not self.window:
            return True
        opens, closes = self.window
        clock = self._clock(moment).time()
        return opens <= clock < closes if opens < closes else not closes <= clock < opens

    def _when_open(self, moment: datetime) -> datetime:
        """The moment itself, or else the window's next opening."""
        if not self.window or self._is_open(moment):
            return moment
        today = datetime.combine(self._clock(moment).date(), self.window[0])
        openings = (self._moment(today + days * _DAY) for days in range(3))
        return next(opening for opening in openings if opening > moment and self._is_open(opening))

    def _clock(self, moment: datetime) -> datetime:
        """What the site's clocks show at a moment."""
        return moment.astimezone(ZoneInfo(self.timezone)).replace(tzinfo=None)

    def _moment(self, clock: datetime) -> datetime:
        """A time that the clocks repeat means its first; one that they skip falls an hour later."""
        return clock.replace(tzinfo=ZoneInfo(self.timezone), fold=0).astimezone(UTC)
