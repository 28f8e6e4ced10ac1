"""Makes whatever a benchmark returned into a launch that can be run to its end, restored and timed."""

from __future__ import annotations

import inspect
import math
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from tunedb_arrays import Array, is_instance
from tunedb_reach import Named, Reach
from tunedb_seeds import seed_generators

import tunedb

RESULT = "result"


def numbers_in(result: object) -> dict[str, float]:
    """Returns the entries of a launch's dict that are numbers, as NumPy's and PyTorch's scalars also are."""
    numbers = {}
    for name, value in result.items() if isinstance(result, dict) else ():
        if isinstance(name, str) and hasattr(value, "__float__") and getattr(value, "ndim", 0) == 0:
            numbers[name] = float(value)
        elif name == "time":
            raise TypeError(f"the launch's 'time' is {value!r}; return seconds as a number")
    return numbers


def _will_end(thread: threading.Thread) -> bool:
    """The threads of a pool, and daemons, stay for later work."""
    owners = type(thread).__module__ + str(getattr(getattr(thread, "_target", None), "__module__", ""))
    return not thread.daemon and "concurrent" not in owners


class Launch:
    """The function that is timed, with the arrays that it can reach."""

    # These two are false in a Triton program, whose data and generators are not the benchmark's own.
    owns_its_data = True
    may_fill_integers = True

    def __init__(self, returned: Any, variables: Named, tolerance: float | None) -> None:
        """`variables` are those of the function that made it. With an infinite `tolerance`, nothing is compared."""
        self.tolerance = tolerance
        self.compares = tolerance != math.inf
        self.reset: Callable[[], object] | None = None
        self.timer: Any = None
        outputs = None
        while isinstance(returned, tunedb.Launch) or is_instance(returned, "tunedb.cuda", "Timer"):
            if isinstance(returned, tunedb.Launch):
                outputs, self.reset = returned.outputs, returned.reset
            else:
                self.timer = returned
            returned = returned.launch
        if not callable(returned):
            raise TypeError(f"the benchmark returned a {type(returned).__name__}; return the function to be timed")
        self.function: Callable[[], Any] = returned
        self.names_outputs = outputs is not None
        listed = [(f"outputs[{index}]", output) for index, output in enumerate(outputs or ())]
        self.reach = Reach([*listed, *variables, ("launch", returned)])
        self.arrays = self.reach.arrays
        self.named_outputs = [name for name, _ in listed]
        if missing := [name for name in self.named_outputs if name not in self.arrays]:
            raise TypeError(f"{missing[0]} is no array of NumPy, PyTorch, CuPy or PyOpenCL that can be written")
        self.parameters: dict[str, int] = {}  # Those of its arguments that are integers, and so may be tiles.
        self.updated: list[Array] = []  # These are restored before each sample.
        self.untimed_metrics: list[dict[str, float]] = []  # A requirement must hold in untimed calls too.
        self.reports_time = False
        self.makes_threads = True
        self.seconds = math.inf  # What the latest call took.
        self.event_loop: Any = None

    def keep_initial_contents(self) -> None:
        self.wait_for_devices()
        for array in self.distinct_arrays().values():
            array.initial = array.read()

    def forget_initial_contents(self, besides: list[Array]) -> None:
        for array in self.arrays.values() if self.owns_its_data else ():
            if array not in self.updated and array not in besides:
                array.initial = None

    def distinct_arrays(self) -> dict[str, Array]:
        names = {id(array): name for name, array in reversed(self.arrays.items())}
        return {name: array for name, array in self.arrays.items() if names[id(array)] == name}

    def follow_variables(self) -> Reach:
        """Returns what the function can reach now. If it has swapped arrays, each name follows its variable."""
        now = Reach([("launch", self.function)] if self.owns_its_data and not self.names_outputs else [])
        names = [name for name in now.arrays if name in self.arrays]

        def kinds(reach: Reach) -> list[object]:
            return [reach.arrays[name].kind for name in names]

        is_swap = sorted(now.ids[name] for name in names) == sorted(self.reach.ids[name] for name in names)
        for name in names if is_swap and kinds(now) == kinds(self.reach) else ():
            self.arrays[name].source = now.arrays[name].source
        return now

    def tolerance_for(self, by_type: float | None) -> float | None:
        return by_type if by_type is None or self.tolerance is None or not self.compares else self.tolerance

    def restore(self) -> None:
        for array in self.distinct_arrays().values():
            if array.initial is not None:
                array.write(array.initial)

    def restore_updated(self) -> None:
        for array in self.updated:
            array.write(array.initial)

    def before_sample(self) -> None:
        self.restore_updated()
        if self.reset:
            self.reset()
            for wait in self.reach.waits:
                wait()

    def gpu_library(self) -> str | None:
        """Returns the library through which it uses a GPU, if it does."""
        torch = sys.modules.get("torch")
        found = self.timer.library_name if self.timer else self.reach.gpu_library
        return found or ("torch" if torch and not self.arrays and torch.cuda.is_initialized() else None)

    def wait_for_devices(self) -> None:
        for wait in self.reach.waits:
            wait()
        if library := self.gpu_library():
            __import__("tunedb.cuda").cuda.synchronize(library)

    def call(self) -> Any:
        """Calls the function, and waits for the coroutine, the threads and the OpenCL commands that it starts."""
        before = threading.enumerate() if self.makes_threads else None
        result = self.function()
        if result is not None and inspect.isawaitable(result):
            self.event_loop = self.event_loop or __import__("asyncio").new_event_loop()
            result = self.event_loop.run_until_complete(result)
        if before is not None:
            new = [thread for thread in threading.enumerate() if thread not in before and _will_end(thread)]
            self.makes_threads = bool(new)
            for thread in new:
                thread.join()
        for wait in self.reach.waits:
            wait()
        return result

    def run(self, keeps_metrics: bool = False) -> dict[str, Array]:
        """Makes an untimed call, waits for all its work, and returns the new arrays that it returned or assigned."""
        if self.owns_its_data and self.arrays:
            seed_generators()
        if self.reset:
            self.reset()
        before = self.follow_variables()
        start = time.perf_counter()
        result = self.call()
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise TypeError("the launch is a generator, so calling it does none of its work; replace `yield`")
        self.wait_for_devices()
        self.seconds = time.perf_counter() - start
        metrics = numbers_in(result)
        self.reports_time = "time" in metrics
        if keeps_metrics or not self.arrays:
            self.untimed_metrics.append(metrics)
        if isinstance(result, dict):
            result = {name: value for name, value in result.items() if name not in metrics}
        # A bare number is a result only if it can have come from arrays.
        is_number = type(result) in (int, float)
        found = Reach([] if is_number and not self.arrays else [(RESULT, result)], is_result=True)
        self.reach.gpu_library = self.reach.gpu_library or found.gpu_library
        assigned = self.follow_variables().arrays_not_in(before, found)
        return {**{f"new {name}": array for name, array in assigned.items()}, **found.arrays}

    def timed_call(self) -> Callable[[], object]:
        """Returns what is called for a sample. On a GPU, that is a timer, which also restores the arrays."""
        library = self.gpu_library()
        if library is None or (self.reports_time and not self.timer):
            return self.call
        self.timer = __import__("tunedb.cuda").cuda.timed(self.call, library)
        self.timer.reset = self.before_sample
        self.timer.uses_other_streams = self.reach.has_streams or None
        return self.timer  # type: ignore[no-any-return]
