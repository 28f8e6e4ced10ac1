"""Takes a prepared variant's samples."""

from __future__ import annotations

import gc
import os
import resource
import time
import warnings
from collections.abc import Callable
from typing import Any

from tunedb_checks import Checker
from tunedb_launch import numbers_in

# A turn ends early once it has taken this long, since the machine's speed holds only for so long.
_TURN_SECONDS = 0.002
# A shorter launch is called once more, untimed, because another process's turn has emptied the caches.
_SHORT_SECONDS = 0.0005


class Sampler:
    """One launch that takes turns. Its output is checked before the first."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.launch = checker.launch
        self.timed_call: Callable[[], object] | None = None
        self.has_one_thread = False
        self.seconds_checking = 0.0
        self.seconds_sampling = 0.0

    def check(self) -> None:
        start = time.perf_counter()
        with warnings.catch_warnings():
            # NumPy warns of the NaNs in the pattern.
            warnings.simplefilter("ignore", RuntimeWarning)
            self.checker.check()
        self.seconds_checking += time.perf_counter() - start

    def warm_up(self) -> None:
        """Makes the first call, and sees whether other threads or processes work for it."""
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        process, thread = time.process_time(), time.thread_time()
        self.check()
        self.seconds_checking = 0
        in_this_thread = time.thread_time() - thread
        self.has_one_thread = (
            time.process_time() - process - in_this_thread < 0.05 * min(in_this_thread, self.launch.seconds)
            and resource.getrusage(resource.RUSAGE_CHILDREN) == children
        )
        self.timed_call = self.launch.timed_call()

    def take_turn(self, samples: int, core: int, checks_again: bool) -> dict[str, Any]:
        """Returns the times and the metrics of up to so many calls, made on this core unless it is -1."""
        if self.timed_call is None:
            self.warm_up()
        # Checking again takes at most about twice the time of the samples.
        elif checks_again and self.checker.reference.results and self.seconds_checking <= 2 * self.seconds_sampling:
            self.check()
        cores = os.sched_getaffinity(0)
        is_pinned = self.has_one_thread and core in cores
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            if is_pinned:
                os.sched_setaffinity(0, {core})
            values = self.sample(samples)
        finally:
            if is_pinned:
                os.sched_setaffinity(0, cores)
            if was_collecting:
                gc.enable()
        times = values.pop("time", [])
        for seconds in times:
            if not 1e-30 < seconds < 1e30:
                raise ValueError(f"the launch's 'time' is {seconds}; return seconds above zero")
        return {
            "times": times,
            # JSON has no NaN or infinity, so the metrics go as text.
            "metrics": {name: list(map(repr, seen)) for name, seen in values.items()},
            "check": self.checker.verdict,
            "uses_gpu": bool(self.launch.gpu_library()) or self.launch.reach.has_gpu_queue,
        }

    def sample(self, samples: int) -> dict[str, list[float]]:
        launch, call, clock = self.launch, self.timed_call, time.perf_counter_ns
        assert call is not None
        prepare = (lambda: None) if call is launch.timer else launch.before_sample
        if launch.seconds < _SHORT_SECONDS and samples > 0:
            prepare()
            launch.untimed_metrics.append(numbers_in(call()))
        values: dict[str, list[float]] = {}
        spent = 0.0
        for _ in range(samples):
            prepare()
            start = clock()
            result = call()
            launch.seconds = max(1, clock() - start) / 1e9
            for name, value in {"time": launch.seconds, **numbers_in(result)}.items():
                values.setdefault(name, []).append(value)
            del result
            spent += launch.seconds
            if spent >= _TURN_SECONDS:
                break
        self.seconds_sampling += spent
        while launch.untimed_metrics:
            for name, value in launch.untimed_metrics.pop().items():
                if name != "time":
                    values.setdefault(name, []).append(value)
        return values
