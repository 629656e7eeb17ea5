"""When a site is crawled."""

import re
from datetime import date, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from croniter import croniter
from pydantic import Field, field_validator, model_validator

from lake.yaml_file import Section

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Schedule(Section):
    """A cron or an interval. With neither, the site is crawled once a day."""

    cron: str | None = Field(default=None, description='Write five fields, such as "0 6 * * *".')
    every: timedelta | None = None
    timezone: str = Field(default="UTC", description="Name a zone such as Europe/Berlin.")
    window: tuple[time, time] | None = None
    start: date | None = Field(default=None, description="Write a date such as 2027-01-31.")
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
        return self
