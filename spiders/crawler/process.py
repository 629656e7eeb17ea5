"""Runs a job in a subprocess, because Scrapy can run only once in a process."""

import logging
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import IO

from spiders.crawler.job import Job, Report

logger = logging.getLogger(__name__)


class Crashed(Exception):
    """The subprocess ended without a report."""


def run(job: Job) -> Report:
    """Log the job's progress here, and return its report. Any exception ends the subprocess."""
    with (
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(
            # -P: a file such as scrapy.py in the current folder must not be imported.
            [sys.executable, "-P", "-m", "spiders.crawler.child"],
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
                pickle.dump(job, child.stdin)
                return _listen(job, open(child.stdout.fileno(), "rb", closefd=False))
            code = child.wait()
        finally:
            child.kill()
        stderr.seek(0)
        trace = stderr.read().decode(errors="replace").strip()
    logger.debug("%s", trace)
    cause = f"killed by signal {-code}" if code < 0 else trace.rpartition("\n")[2]
    raise Crashed(f"the crawler crashed: {cause or f'exit code {code}'}")


def _listen(job: Job, messages: IO[bytes]) -> Report:
    while not isinstance(message := pickle.load(messages), Report):
        logger.info("%s: %s", job.site.name, message)
    return message
