"""Keeps a lake quick as it ages: packs small files, and deletes what is not history."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pricelake.core.errors import PricelakeError, collecting
from pricelake.expectations.data_docs import REPORTS_PER_SITE
from pricelake.lake import (
    audit_log,
    catalogue,
    compaction,
    discoveries,
    jobs,
    journal,
    lessons,
    retention,
    search_log,
    sweep,
    url_rules,
    watchlist,
)
from pricelake.lake.home import Home
from pricelake.lake.lease import Lease
from pricelake.lake.storage import GRACE
from pricelake.spiders.discovery.run import RECALLED_PAGES, RECALLED_SEARCHES
from pricelake.transforms import reply_expiry

_PACKED = "Batches packed"
_REPLACED = "Files deleted that were packed or merged before"


@dataclass
class Report:
    done: Counter[str] = field(default_factory=Counter)
    problems: list[PricelakeError] = field(default_factory=list)
    """What was left alone. The rest of the work was done."""

    def __str__(self) -> str:
        lines = [f"{what}: {count}" for what, count in self.done.items() if count]
        if self.done[_PACKED]:
            hours = GRACE.total_seconds() / 3600
            lines.append(
                f"Their own files stay for {hours:.0f} hours, in case they are being read. "
                "The first run after that deletes them."
            )
        return "\n".join(lines) or "Nothing to do."

    def check(self) -> None:
        if self.problems:
            causes = dict.fromkeys(map(str, self.problems))
            raise PricelakeError("\n".join(["Maintenance left these alone:", *causes]))


def maintain(home: Home, now: datetime | None = None) -> Report:
    """It may run beside anything else, and be killed at any point."""
    lake, report = home.lake, Report()
    done = report.done
    with Lease(lake, "maintenance") as lease:
        now = now or datetime.now(UTC)
        # What frees space comes first, as packing needs some.
        done["Dead builds deleted"] += retention.dead_builds(lake, now)
        done["Half-written files deleted"] += retention.partial_files(home, now)
        done["Airflow runs whose logs were deleted"] += retention.task_logs(home, now)
        done["Old jobs deleted"] += jobs.expire(lake, now)
        done["Logged searches deleted"] += retention.all_but_latest(
            lake, search_log.FOLDER, now, RECALLED_SEARCHES
        )
        with collecting(report.problems):
            recalled = discoveries.files_with_latest(lake, RECALLED_PAGES)
            done["Discovery runs whose pages were deleted"] += retention.all_but_latest(
                lake, discoveries.folder("pages"), now, recalled
            )
        by_site = (*lake.folders(url_rules.FOLDER), *lake.folders(lessons.FOLDER))
        for folder in (watchlist.FOLDER, audit_log.FOLDER, *by_site):
            with collecting(report.problems):
                done[_REPLACED] += journal.merge(lake, folder, now, lease)
        for site in catalogue.sites(lake):
            with collecting(report.problems):
                _maintain_site(home, site, now, lease, report)
    return report


def _maintain_site(home: Home, site: str, now: datetime, lease: Lease, report: Report) -> None:
    lake, done, on_error = home.lake, report.done, report.problems.append
    landed = catalogue.stored(lake, site)
    done["Files of old replies deleted"] += reply_expiry.expire(home, site, now)
    done["Old reports deleted"] += retention.reports(lake, site, landed, now, REPORTS_PER_SITE)
    done["Unfinished batches deleted"] += sweep.unfinished(lake, site, landed, now, on_error)
    done[_REPLACED] += sweep.replaced(lake, site, landed, now, lease, on_error)
    done[_PACKED] += compaction.compact(lake, site, landed, now, lease, on_error)
