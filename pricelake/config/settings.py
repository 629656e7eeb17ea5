"""settings.yaml: what holds for every site of a home. The file and each key are optional."""

from pathlib import Path

from pydantic import Field

from pricelake.config import yaml_file
from pricelake.config.postgres import ScheduledSync
from pricelake.config.report import MailedReport
from pricelake.config.requests import Proxy


class Settings(yaml_file.Section):
    lake: str = Field("lake", description="Give a folder, or an s3:// URL.")
    carry_days: int = Field(
        7, ge=0, le=366, description="Give the days that a price holds after it was last seen."
    )
    keep_replies_days: int = Field(
        90, ge=0, le=36_500, description="Give the days that stored replies are kept for replay."
    )
    build_memory_gb: float = Field(
        2.5, ge=0.5, description="Give the GB that a build may use before it spills to disk."
    )
    build_part_offers: int = Field(
        250_000, ge=1, description="Give the offers that one part of a build takes."
    )
    model_timeout_seconds: float = Field(
        300, ge=1, le=86_400, description="Give the seconds that each file of models/ may run."
    )
    base_currency: yaml_file.Currency | None = Field(None, description="Write a code such as EUR.")
    rate_days: int = Field(
        7, ge=0, le=366, description="Give the days that an exchange rate holds after its own."
    )
    rates_feed: str | None = Field(
        None, pattern=r"^(ecb|https?://\S+)$", description="Write ecb, or the URL of a rates file."
    )
    own_site: str | None = Field(None, description="Name the site of your own catalogue.")
    categories: dict[str, str] = Field(
        {}, description="Map shops' categories to yours, such as `Fernseher: Televisions`."
    )
    brands: dict[str, str | None] = Field(
        {},
        description="Map shops' brands to yours, such as `Hewlett-Packard: HP`, or to null for "
        "none. Put quotes around a number.",
    )
    report: MailedReport | None = Field(
        None, description="Write one such as `report: {to: [pricing@example.com], costs: false}`."
    )
    postgres: ScheduledSync | None = Field(
        None, description="Write one such as `postgres: {connection: dashboards, private: false}`."
    )
    searxng_url: str | None = Field(
        None, pattern=r"^https?://[^\s@?#]+$", description="Give your SearXNG server's URL."
    )
    proxy: Proxy | None = Field(
        None, repr=False, description="Write one such as http://proxy:3128."
    )
    log_searches: bool = Field(False, description="Write true or false.")
    contact: str | None = Field(
        None,
        pattern=r"^[ -~]{1,200}$",
        description="Give a URL or e-mail address, in ASCII, where shops can reach you.",
    )


def load_settings(path: Path) -> Settings:
    return yaml_file.load(path, Settings) if path.exists() else Settings.model_validate({})
