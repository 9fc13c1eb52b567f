"""Measure the wall time and the peak memory of a function call."""

import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class ProcessResult:
    value: Any
    peak_megabytes: float


def time_call(function: Callable[[], Any], rounds: int = 1) -> tuple[float, Any]:
    """Return the median seconds of `rounds` calls, and the return value of the last call."""
    durations = []
    for _ in range(rounds):
        start_time = time.perf_counter()
        value = function()
        durations.append(time.perf_counter() - start_time)
    return statistics.median_high(durations), value


def run_in_subprocess(function: Callable[..., Any], *arguments: Any) -> ProcessResult:
    """Call `function` in a new process, so that earlier calls do not affect the peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call_and_measure, function, arguments).result()


def _call_and_measure(function: Callable[..., Any], arguments: tuple[Any, ...]) -> ProcessResult:
    return ProcessResult(function(*arguments), _read_peak_megabytes())


def _read_peak_megabytes() -> float:
    # On Linux, getrusage inherits the parent's peak, and VmHWM does not.
    if sys.platform == "linux":
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
