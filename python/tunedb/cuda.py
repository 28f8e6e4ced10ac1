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
_NOTICEABLE_MILLISECONDS = 0.005


class _Library(NamedTuple):
    """What the timer needs of CuPy or PyTorch. Each call works on the library's current stream."""

    clear_cache: Callable[[], object]
    new_event: Callable[[], Any]
    has_happened: Callable[[Any], bool]
    milliseconds: Callable[[Any, Any], float]
    synchronize: Callable[[], object]  # It waits for the whole device.


def _like_torch(cuda: Any, buffer: Any) -> _Library:
    return _Library(
        buffer.zero_,
        lambda: cuda.Event(enable_timing=True),
        lambda event: bool(event.query()),
        lambda start, end: float(start.elapsed_time(end)),
        cuda.synchronize,
    )


@functools.cache
def _load(name: str) -> _Library:
    if name == "cupy":
        cupy = importlib.import_module("cupy")
        size = max(_LEAST_BYTES_TO_CLEAR, 2 * cupy.cuda.Device().attributes["L2CacheSize"])
        buffer = cupy.empty(size // 4, dtype="int32")
        return _Library(
            lambda: buffer.fill(0),
            cupy.cuda.Event,
            lambda event: bool(event.done),
            cupy.cuda.get_elapsed_time,
            lambda: cupy.cuda.Device().synchronize(),
        )
    if name == "triton":
        driver = importlib.import_module("triton").runtime.driver.active
        return _like_torch(driver.get_device_interface(), driver.get_empty_cache_for_benchmark())
    if name == "torch":
        torch = importlib.import_module("torch")
        properties = torch.cuda.get_device_properties(torch.cuda.current_device())
        # PyTorch tells the cache's size from 2.5 on.
        size = max(_LEAST_BYTES_TO_CLEAR, 2 * getattr(properties, "L2_cache_size", 0))
        return _like_torch(torch.cuda, torch.empty(size // 4, dtype=torch.int32, device="cuda"))
    raise ValueError(f"library cannot be {name!r}; write 'cupy', or 'torch' for PyTorch and Triton")


def synchronize(library: str) -> None:
    """Waits until the card has done the work of all its streams."""
    _load(library).synchronize()


class Timer:
    """Times one launch at each call.

    The card must stay busy until Python has queued the whole launch, or it waits for Python between the two events.
    Clearing the cache keeps it busy. A sample for which that was too short is taken again, after more clearing.
    """

    def __init__(self, launch: Callable[[], object], library_name: str) -> None:
        self.launch = launch
        self.library_name = library_name
        self.reset: Callable[[], object] = lambda: None  # It is called before each launch, untimed.
        self.uses_other_streams: bool | None = None  # The first call finds that out, unless it is known.
        self._library = library = _load(library_name)
        self._start, self._end = library.new_event(), library.new_event()
        self._clearings = 1
        self._launch_waits_for_card = False

    def __call__(self) -> dict[str, object]:
        if self.uses_other_streams is None:
            self.uses_other_streams = all(self._leaves_work_running() for _ in range(3))
        if self._launch_waits_for_card or self.uses_other_streams:
            return self._sample()[0]
        for _ in range(_MOST_CLEARINGS.bit_length()):
            result, was_queued_in_time = self._sample()
            if was_queued_in_time:
                return result
            self._clearings = min(2 * self._clearings, _MOST_CLEARINGS)
        # No clearing outlasts a launch that synchronizes, so its time on the host is part of its time.
        self._launch_waits_for_card, self._clearings = True, 1
        return result

    def _leaves_work_running(self) -> bool:
        """Tells whether the card is still busy once the launch's own stream is idle."""
        self.reset()
        self._library.synchronize()
        self.launch()
        waits = []
        for _ in range(2):
            self._start.record()
            self._start.synchronize()
            self._library.synchronize()
            self._end.record()
            self._end.synchronize()
            waits.append(self._library.milliseconds(self._start, self._end))
        return waits[0] > 2 * waits[1] + _NOTICEABLE_MILLISECONDS

    def _sample(self) -> tuple[dict[str, object], bool]:
        self.reset()
        for _ in range(self._clearings):
            self._library.clear_cache()
        # Events mark only their own stream, so work on others is enclosed by waits for the whole card.
        if self.uses_other_streams:
            self._library.synchronize()
        self._start.record()
        metrics = self.launch()
        if self.uses_other_streams:
            self._library.synchronize()
        self._end.record()
        was_queued_in_time = not self._library.has_happened(self._start)
        self._end.synchronize()
        seconds = self._library.milliseconds(self._start, self._end) / 1e3
        return {**(metrics if isinstance(metrics, dict) else {}), "time": seconds}, was_queued_in_time


def timed(launch: Callable[[], object], library: Literal["cupy", "torch"]) -> Callable[[], dict[str, object]]:
    """Returns a function for a benchmark to return, which reports the time that ``launch`` took on the card.

    tunedb does this by itself for a launch that can reach an array on the card. ``launch`` need not wait for
    its work. It may be called more than once for a sample. Metrics that it returns are passed on.
    """
    return Timer(launch, library)
