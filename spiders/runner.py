"""The one way in which pricelake starts Scrapy: in a subprocess, as it runs only once in each."""

import gc
import logging
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from pricelake.core.errors import PricelakeError, StorageError
from pricelake.core.text import printable
from pricelake.spiders.job import Job, Report
from pricelake.spiders.secrets import Mask

logger = logging.getLogger(__name__)

SPIDERS = {
    "shop": "pricelake.spiders.shop:ShopSpider",
    "flow": "pricelake.spiders.flow:FlowSpider",
    "own": "pricelake.spiders.own.spider:OwnSpider",
    "probe": "pricelake.spiders.probe:ProbeSpider",
    "page": "pricelake.spiders.page:PageSpider",
    "shard": "pricelake.spiders.shard:ShardSpider",
    "discovery": "pricelake.spiders.discovery.spider:DiscoverySpider",
}
"""By path, so that the caller imports no Scrapy, and the subprocess no spider but its own."""

_DOWNLOADER_STATS = "scrapy.downloadermiddlewares.stats.DownloaderStats"
# Each page takes a few megabytes, which glibc and Arrow's mimalloc would hand back to the system
# and ask for again. In huge pages, that memory is also quicker to reach.
_MALLOC = {
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MIMALLOC_PURGE_DELAY": "5000",  # Milliseconds.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def run(spider: str, job: Job | None = None, **arguments: object) -> Report:
    """Run a spider to its end, and log what it logs. Any exception here ends it."""
    label, mask = (job.site.name, Mask(job.hidden)) if job else (spider, Mask(()))
    last_line: deque[str] = deque(maxlen=1)

    def log(line: str) -> None:
        last_line.append(mask(printable(line)))
        logger.info("%s: %s", label, last_line[0])

    read_end, write_end = os.pipe()
    relay = threading.Thread(target=_relay, args=(read_end, log), daemon=True)
    relay.start()
    try:
        result = _run_child((SPIDERS[spider], arguments | ({"job": job} if job else {})), write_end)
    finally:
        os.close(write_end)
        relay.join(5)  # A browser that outlives the crawler may hold the pipe open.
    if isinstance(result, Report):
        return result
    if isinstance(result, StorageError):
        raise result  # The failure could not be recorded either. The next crawl resumes.
    if isinstance(result, PricelakeError):
        return Report(error=mask(str(result)), crashed=True)
    cause = f"killed by signal {-result}" if result < 0 else "".join(last_line)
    return Report(error=f"the crawler crashed: {cause or f'exit code {result}'}", crashed=True)


def _run_child(order: object, stderr: int) -> Report | PricelakeError | StorageError | int:
    """The child's answer or, if it gave none, its exit code."""
    with subprocess.Popen(
        # -P: a file such as scrapy.py in the current folder must not be imported.
        [sys.executable, "-P", "-m", __name__],
        bufsize=0,
        env=_MALLOC | dict(os.environ),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,  # Ctrl-C is for the caller, who then ends the child.
    ) as child:
        assert child.stdin
        assert child.stdout
        try:
            with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                pickle.dump(order, child.stdin)
                answer: Report = pickle.load(open(child.stdout.fileno(), "rb", closefd=False))  # noqa: SIM115
                return answer
            return child.wait()
        finally:
            child.kill()


def _relay(pipe: int, log: Callable[[str], None]) -> None:
    with open(pipe, encoding="utf-8", errors="replace") as lines:
        for line in filter(None, map(str.rstrip, lines)):
            log(line)


def _crawl(spider: str, arguments: dict[str, object]) -> Report:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from pricelake.spiders.status import CrawlStatus

    settings = Settings()
    settings.setmodule("pricelake.spiders.settings")
    settings.setdict({"SPIDER_MODULES": [], "LOG_LEVEL": "ERROR"}, "cmdline")
    if spider != SPIDERS["own"]:  # Nothing here reads Scrapy's statistics, or sets its extensions.
        settings["EXTENSIONS_BASE"] = {}
        settings["DOWNLOADER_MIDDLEWARES"][_DOWNLOADER_STATS] = None
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(pkgutil.resolve_name(spider))
    crawling = process.crawl(crawler, **arguments)
    # A page makes thousands of objects, and the collector would go over the libraries' each time.
    gc.freeze()
    gc.set_threshold(20_000)
    process.start(install_signal_handlers=False)
    crawling.result()
    status = CrawlStatus.of(crawler)
    if status.crash:
        raise status.crash
    return status.report


def _main() -> None:
    """The child: it reads its order from stdin, logs to stderr, and answers on stdout."""
    order = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    progress = logging.getLogger("pricelake")
    progress.setLevel(logging.INFO)
    progress.handlers, progress.propagate = [logging.StreamHandler()], False
    with os.fdopen(os.dup(1), "wb") as parent:
        os.dup2(2, 1)  # A stray print must not garble the answer.
        sys.stdout = sys.stderr
        try:
            pickle.dump(_crawl(*order), parent)
        except (PricelakeError, StorageError) as error:
            pickle.dump(error, parent)


def _die_with_parent() -> None:
    os.read(0, 1)  # Returns when the pipe closes, however the parent ended.
    os._exit(1)


if __name__ == "__main__":
    _main()
