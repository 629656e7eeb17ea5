"""What a task costs in time and memory."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float
    """Of the process so far."""


def cost_of(task: Callable[..., object], *arguments: object, **options: object) -> Cost:
    wall, cpu = time.perf_counter(), time.process_time()
    task(*arguments, **options)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak_kb = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return Cost(wall, cpu, peak_kb * 1024 / 1e9)


def in_new_process(task: Callable[..., Result], *arguments: object) -> Result:
    """So that the peak of memory is the task's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(task, *arguments).result()
