"""Lets Airflow's scheduler follow a site file's schedule."""

from datetime import UTC, datetime
from typing import Any, Self

import pendulum
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable

from pricelake.config.schedule import Schedule


class SiteTimetable(Timetable):
    """The dates live here and not on the DAG, where they would also bind manual runs."""

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.description = str(schedule)

    @property
    def summary(self) -> str:
        return self.description

    def serialize(self) -> dict[str, Any]:
        return self.schedule.model_dump(mode="json", exclude_none=True)

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(Schedule.model_validate(data))

    def infer_manual_data_interval(self, *, run_after: pendulum.DateTime) -> DataInterval:
        return DataInterval.exact(run_after)

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        if restriction.catchup:  # A backfill: no crawl can fetch yesterday's prices.
            return None
        interval = last_automated_data_interval
        last = datetime.fromtimestamp(interval.end.timestamp(), UTC) if interval else None
        now = datetime.now(UTC).replace(microsecond=0)
        due = self.schedule.next_run(last and self.schedule.not_ahead(last, now), now)
        return DagRunInfo.exact(pendulum.instance(due)) if due else None


class TimetablePlugin(AirflowPlugin):
    name = "pricelake_timetable"
    timetables = [SiteTimetable]  # noqa: RUF012
