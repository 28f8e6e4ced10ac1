"""Finds the arrays, queues and streams that a launch can reach."""

from __future__ import annotations

import collections
import contextlib
import functools
import itertools
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tunedb_arrays import Array, as_array, is_instance
from tunedb_libraries import is_installed

_DEEPEST = 8
_MOST_ITEMS = 1000
_MOST_OBJECTS = 20_000
Named = Iterable[tuple[str, object]]


def globals_named_by(function: Any) -> Named:
    """Yields the globals that a function or one of its inner functions names."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        yield from ((name, function.__globals__[name]) for name in code.co_names if name in function.__globals__)


def _parts_of(name: str, value: Any) -> Iterator[tuple[str, object]]:
    if isinstance(value, types.FunctionType):
        for variable, cell in zip(value.__code__.co_freevars, value.__closure__ or ()):
            with contextlib.suppress(ValueError):
                yield variable, cell.cell_contents
        parameters = value.__code__.co_varnames[: value.__code__.co_argcount]
        yield from zip(reversed(parameters), reversed(value.__defaults__ or ()))
        if not is_installed(value.__code__.co_filename):
            yield from globals_named_by(value)
    elif isinstance(value, (types.MethodType, types.BuiltinMethodType)):
        yield "self", value.__self__
    elif isinstance(value, functools.partial):
        yield from [(name, value.func), ("args", value.args), *value.keywords.items()]
    elif isinstance(value, dict):
        items = itertools.islice(value.items(), _MOST_ITEMS)
        yield from ((f"{name}[{key!r}]", item) for key, item in items if isinstance(key, (str, int, tuple)))
    elif isinstance(value, (list, tuple)):
        yield from ((f"{name}[{index}]", item) for index, item in enumerate(value[:_MOST_ITEMS]))
    elif not isinstance(value, (type, types.ModuleType)):
        yield from ((f"{name}.{key}", item) for key, item in getattr(value, "__dict__", {}).items())


class Reach:
    """What is found by following variables, containers and attributes from some named values."""

    def __init__(self, roots: Named, is_result: bool = False) -> None:
        self.arrays: dict[str, Array] = {}  # One array may have several names.
        self.ids: dict[str, int] = {}  # The id of each of those names' values.
        self.waits: list[Callable[[], object]] = []  # Each returns once an OpenCL queue is idle.
        self.gpu_library: str | None = None
        self.has_gpu_queue = False
        self.has_streams = False
        self.seen: dict[int, tuple[object, Array | None]] = {}  # Each value, by its id.
        seen = self.seen
        waiting = collections.deque((name, value, 0) for name, value in roots)
        while waiting and len(seen) < _MOST_OBJECTS:
            name, value, depth = waiting.popleft()
            if isinstance(value, (str, bytes)) or (isinstance(value, (int, float)) and not (is_result and depth < 1)):
                continue
            is_new = id(value) not in seen
            if is_new:
                seen[id(value)] = value, as_array(value, is_result)
            if array := seen[id(value)][1]:
                self.arrays.setdefault(name, array)
                self.ids.setdefault(name, id(value))
                self.gpu_library = self.gpu_library or array.gpu_library
            if is_new and depth < _DEEPEST:
                waiting += [(*part, depth + 1) for part in self._follow(name, value, array)]

    def arrays_not_in(self, *others: Reach) -> dict[str, Array]:
        new = {id(array) for key, (_, array) in self.seen.items() if all(key not in one.seen for one in others)}
        return {name: array for name, array in self.arrays.items() if id(array) in new}

    def _follow(self, name: str, value: Any, array: Array | None) -> Named:
        if is_instance(value, "pyopencl", "CommandQueue"):
            self.waits.append(value.finish)
            self.has_gpu_queue = self.has_gpu_queue or "NVIDIA" in value.device.vendor
        elif is_instance(value, "torch.cuda", "Stream") or is_instance(value, "cupy.cuda", "Stream"):
            self.has_streams = True
        elif is_instance(value, "tunedb.cuda", "Timer"):
            self.gpu_library = value.library_name
            return [(name, value.launch)]
        elif is_instance(value, "pyopencl.array", "Array"):
            return [(name, value.queue)]
        elif array is None:
            return _parts_of(name, value)
        return []
