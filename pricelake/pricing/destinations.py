"""Where alerts go: the log, or a service that apprise knows, with its limits and its markup."""

import logging
import re
from functools import cached_property
from typing import Any
from urllib.parse import quote

logger = logging.getLogger(__name__)

LOG = "log"
_ALWAYS_MARKDOWN = {"Discord", "Guilded", "Mattermost", "Zulip"}
"""They show Markdown even in what apprise sends them as plain text."""
_TITLE_ROOM = 40
_URL = re.compile(r"(https?://[^\s<>]+)")


class Destination:
    def __init__(self, url: str) -> None:
        self._url = url

    def room_for(self, lines: list[str]) -> int:
        """How many of the first lines fit in one message. It is at least 1."""
        counts = range(len(lines), 1, -1)
        return next((n for n in counts if self._url == LOG or self._fits(lines[:n])), 1)

    def send(self, lines: list[str]) -> bool:
        if self._url == LOG:
            for line in lines:
                logger.info("Alert: %s", line)
            return True
        import apprise

        if self._service is None:
            return False
        title = f"pricelake: {len(lines)} alert{'s' * (len(lines) > 1)}"
        sender = apprise.Apprise(self._service)
        return bool(sender.notify(self._body(lines), title, body_format=apprise.NotifyFormat.TEXT))

    @cached_property
    def _service(self) -> Any:
        import apprise

        logging.getLogger("apprise").disabled = True  # Its messages quote URLs, secrets and all.
        service: Any = apprise.Apprise.instantiate(self._url)
        if service is not None and service.overflow_mode == apprise.OverflowMode.UPSTREAM:
            service.overflow_mode = apprise.OverflowMode.SPLIT  # For one alert that is too long.
        return service

    def _fits(self, lines: list[str]) -> bool:
        from apprise.conversion import convert_between

        if (service := self._service) is None or 0 < service.body_max_line_count <= len(lines):
            return False
        form = service.resolve_format("text")
        body = convert_between("text", form, self._body(lines))  # type: ignore[no-untyped-call]
        body = service.dialect_convert(body, form)
        # Some services count an emoji as two characters.
        return bool(len(body.encode("utf-16-le")) // 2 + _TITLE_ROOM <= service.body_maxlen)

    def _body(self, lines: list[str]) -> str:
        """A shop must not page a chat room, or show a link of its own, by how it names a product.

        apprise escapes Markdown and HTML where it sends those, but leaves mentions alone.
        """
        service = self._service
        is_plain = service.resolve_format("text") == "text"
        must_escape = is_plain and str(service.service_name) in _ALWAYS_MARKDOWN
        parts = _URL.split("\n".join(lines))
        for n, part in enumerate(parts):
            if n % 2:
                parts[n] = quote(part, safe="/:?&=#%+,;$'")
            else:
                part = re.sub(r"[@<](?=\S)|\](?=\()", "\\g<0>\u200b", part)
                parts[n] = re.sub(r"[\\*_~`|\[\]]", r"\\\g<0>", part) if must_escape else part
        return "".join(parts)
