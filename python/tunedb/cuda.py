"""Times CUDA launches with events and a cold L2 cache, for CuPy and PyTorch.

This module has not yet run on a GPU.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

_LEAST_BYTES_TO_CLEAR = 256 << 20
# An H100 clears the cache in about 80 microseconds, so this many clearings hide about 20 ms of Python's time.
_MOST_CLEARINGS = 256


class _Library(NamedTuple):
    """What the timer needs of CuPy or PyTorch. Each call works on the library's current stream."""

    clear_cache: Callable[[], object]
    new_event: Callable[[], Any]
    has_happened: Callable[[Any], bool]
    milliseconds: Callable[[Any, Any], float]


@functools.cache
def _load(name: str) -> _Library:
    if name == "cupy":
        cupy = importlib.import_module("cupy")
        size = max(_LEAST_BYTES_TO_CLEAR, 2 * cupy.cuda.Device().attributes["L2CacheSize"])
        buffer = cupy.empty(size // 4, dtype="int32")
        return _Library(
            lambda: buffer.fill(0), cupy.cuda.Event, lambda event: bool(event.done), cupy.cuda.get_elapsed_time
        )
    if name == "torch":
        torch = importlib.import_module("torch")
        properties = torch.cuda.get_device_properties(torch.cuda.current_device())
        # PyTorch tells the cache's size from 2.5 on.
        size = max(_LEAST_BYTES_TO_CLEAR, 2 * getattr(properties, "L2_cache_size", 0))
        tensor = torch.empty(size // 4, dtype=torch.int32, device="cuda")
        return _Library(
            tensor.zero_,
            lambda: torch.cuda.Event(enable_timing=True),
            lambda event: bool(event.query()),
            lambda start, end: float(start.elapsed_time(end)),
        )
    raise ValueError(f"library cannot be {name!r}; write 'cupy', or 'torch' for PyTorch and Triton")


class _Timer:
    """Times one launch at each call.

    The card must stay busy until Python has queued the whole launch, or it waits for Python between the two events.
    Clearing the cache keeps it busy. A sample for which that was too short is taken again, after more clearing.
    """

    def __init__(self, launch: Callable[[], object], library: _Library) -> None:
        self._launch = launch
        self._library = library
        self._start, self._end = library.new_event(), library.new_event()
        self._clearings = 1
        self._launch_waits_for_card = False

    def __call__(self) -> dict[str, object]:
        if self._launch_waits_for_card:
            return self._sample()[0]
        for _ in range(_MOST_CLEARINGS.bit_length()):
            result, was_queued_in_time = self._sample()
            if was_queued_in_time:
                return result
            self._clearings = min(2 * self._clearings, _MOST_CLEARINGS)
        # No clearing outlasts a launch that synchronizes, so its time on the host is part of its time.
        self._launch_waits_for_card, self._clearings = True, 1
        return result

    def _sample(self) -> tuple[dict[str, object], bool]:
        for _ in range(self._clearings):
            self._library.clear_cache()
        self._start.record()
        metrics = self._launch()
        self._end.record()
        was_queued_in_time = not self._library.has_happened(self._start)
        self._end.synchronize()
        seconds = self._library.milliseconds(self._start, self._end) / 1e3
        return {**(metrics if isinstance(metrics, dict) else {}), "time": seconds}, was_queued_in_time


def timed(launch: Callable[[], object], library: Literal["cupy", "torch"]) -> Callable[[], dict[str, object]]:
    """Returns a function for a benchmark to return, which reports the time that ``launch`` took on the card.

    ``launch`` queues its work on the library's current stream, and need not wait for it. It may be called more than
    once for a sample. Metrics that it returns are passed on.
    """
    return _Timer(launch, _load(library))
