"""Runs a job in a subprocess, because Scrapy can run only once in a process."""

import logging
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import IO, Any

from pricelake.core.errors import StorageError
from pricelake.spiders.job import Job, Report

logger = logging.getLogger(__name__)


class Crashed(Exception):
    """The subprocess ended without a report."""


def run(job: Job) -> Report:
    """Crawl or probe a shop."""
    report: Report = call("pricelake.spiders.shop_crawl:work", job, job.site.name)
    return report


def call(work: str, job: object, label: str) -> Any:
    """What "module:function" returns for (job, tell). What it tells is logged here, under `label`.

    The function is named, so that only the subprocess imports Scrapy. Any exception here ends it.
    """
    with (
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(
            # -P: a file such as scrapy.py in the current folder must not be imported.
            [sys.executable, "-P", "-m", "pricelake.spiders.child"],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,  # Ctrl-C is for the caller, who then ends the child.
        ) as child,
    ):
        assert child.stdin
        assert child.stdout
        try:
            with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                pickle.dump((work, job), child.stdin)
                return _listen(label, open(child.stdout.fileno(), "rb", closefd=False))
            code = child.wait()
        finally:
            child.kill()
        stderr.seek(0)
        trace = stderr.read().decode(errors="replace").strip()
    logger.debug("%s", trace)
    cause = f"killed by signal {-code}" if code < 0 else trace.rpartition("\n")[2]
    raise Crashed(f"the crawler crashed: {cause or f'exit code {code}'}")


def _listen(label: str, messages: IO[bytes]) -> Any:
    while isinstance(message := pickle.load(messages), str):
        logger.info("%s: %s", label, message)
    if isinstance(message, StorageError):
        raise message  # The failure could not be recorded either. The next crawl resumes.
    if isinstance(message, Exception):
        raise Crashed(str(message))
    return message
