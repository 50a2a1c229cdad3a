"""Timing, and the list of workloads. Each `bench_*.py` beside this file adds its own."""

import gc
import time
import tracemalloc
from dataclasses import dataclass, field

REFERENCE_LOOP_NS = 17.7
"""One pass of `calibrate`'s loop on the machine where the targets were set."""

SIZES = (1, 100, 10_000, 100_000, 1_000_000)

WORKLOADS = []


@dataclass
class Workload:
    name: str
    run: object
    sizes: tuple
    unit: str
    target: dict = field(default_factory=dict)
    """By size. In `unit`, on the reference machine."""
    scales: bool = True
    """Whether the figure is a time, which the calibration scales."""

    @property
    def is_for_each(self):
        """Figures in the smallest units are for each item of the size; others are for the whole."""
        return self.unit in ("ns", "bytes")


def workload(name, sizes=(10_000, 100_000), unit="ns", target=None, scales=True):
    """Register `function(size)`, which checks its final state and returns a figure in `unit`.

    `target` is one number, or a mapping by size.
    """

    def register(function):
        targets = target if isinstance(target, dict) else dict.fromkeys(sizes, target)
        WORKLOADS.append(Workload(name, function, tuple(sizes), unit, targets, scales))
        return function

    return register


def timed(function):
    """The nanoseconds that one call takes, with the collector held off."""
    gc.disable()
    try:
        start = time.perf_counter_ns()
        function()
        return time.perf_counter_ns() - start
    finally:
        gc.enable()


def best(function, repeats=6, before=None):
    """The least time of several calls. `before` runs ahead of each, untimed."""
    times = []
    for _ in range(repeats):
        if before:
            before()
        times.append(timed(function))
    return min(times)


def bytes_kept(function):
    tracemalloc.start()
    function()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept


def check(condition, what):
    """Stop if a workload did not do its work."""
    if not condition:
        raise SystemExit(f"the benchmark's result is wrong: {what}")


def calibrate():
    """Nanoseconds for one pass of a plain Python loop on this machine."""

    def loop():
        x = 0.0
        for _ in range(1_000_000):
            x = x * 0.999 + 1.0

    return best(loop, 10) / 1e6
