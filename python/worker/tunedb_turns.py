"""Takes a prepared variant's samples."""

from __future__ import annotations

import gc
import os
import resource
import time
from collections.abc import Callable
from typing import Any

# A turn ends early once it has taken this long, since the machine's speed holds only for so long.
_TURN_SECONDS = 0.002
# A shorter launch is called once more, untimed, because another process's turn has emptied the caches.
_SHORT_SECONDS = 0.0005


def _numbers_in(result: object) -> dict[str, float]:
    """Returns the entries of a launch's dict that are numbers, as NumPy's and PyTorch's scalars also are."""
    numbers = {}
    for name, value in result.items() if isinstance(result, dict) else ():
        if isinstance(name, str) and hasattr(value, "__float__") and getattr(value, "ndim", 0) == 0:
            numbers[name] = float(value)
        elif name == "time":
            raise TypeError(f"the launch's 'time' is {value!r}; return seconds as a number")
    return numbers


class Launcher:
    """The function that a benchmark returned, with what is known of how it runs."""

    def __init__(self, launch: Callable[[], object]) -> None:
        if not callable(launch):
            raise TypeError(f"the benchmark returned a {type(launch).__name__}; return the function to be timed")
        self.launch = launch
        self.seconds: float | None = None
        self.has_one_thread = False
        self.untimed: list[dict[str, float]] = []  # The metrics of untimed calls, which must meet a requirement too.

    def warm_up(self) -> None:
        """Calls the launch for the first time, and sees whether other threads or processes work for it."""
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        process, thread, start = time.process_time(), time.thread_time(), time.perf_counter()
        self.untimed = [_numbers_in(self.launch())]
        self.seconds = time.perf_counter() - start
        in_this_thread = time.thread_time() - thread
        self.has_one_thread = (
            time.process_time() - process - in_this_thread < 0.05 * in_this_thread
            and resource.getrusage(resource.RUSAGE_CHILDREN) == children
        )

    def take_turn(self, samples: int, core: int) -> dict[str, Any]:
        """Returns the times and the metrics of up to so many calls, made on this core unless it is -1."""
        cores = os.sched_getaffinity(0)
        is_pinned = self.has_one_thread and core in cores
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            if is_pinned:
                os.sched_setaffinity(0, {core})
            return self.sample(samples)
        finally:
            if is_pinned:
                os.sched_setaffinity(0, cores)
            if was_collecting:
                gc.enable()

    def sample(self, samples: int) -> dict[str, Any]:
        launch, clock = self.launch, time.perf_counter_ns
        if self.seconds is not None and self.seconds < _SHORT_SECONDS and samples > 0:
            self.untimed.append(_numbers_in(launch()))
        values: dict[str, list[float]] = {}
        spent = 0.0
        for _ in range(samples):
            start = clock()
            result = launch()
            self.seconds = max(1, clock() - start) / 1e9
            for name, value in {"time": self.seconds, **_numbers_in(result)}.items():
                values.setdefault(name, []).append(value)
            del result
            spent += self.seconds
            if spent >= _TURN_SECONDS:
                break
        times = values.pop("time", [])
        while self.untimed:
            for name, value in self.untimed.pop().items():
                if name != "time":
                    values.setdefault(name, []).append(value)
        for seconds in times:
            if not 1e-30 < seconds < 1e30:
                raise ValueError(f"the launch's 'time' is {seconds}; return seconds above zero")
        # JSON has no NaN or infinity, so the metrics go as text.
        return {"times": times, "metrics": {name: list(map(repr, seen)) for name, seen in values.items()}}
