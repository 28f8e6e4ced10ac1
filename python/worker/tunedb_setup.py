"""Calls a benchmark's function, and observes what its launch would otherwise hide."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from tunedb_agreement import are_equal
from tunedb_arrays import Array, Contents
from tunedb_launch import Launch
from tunedb_reach import Reach, globals_named_by


class _Observer:
    """Keeps a function's variables when it returns, and what its arrays held before it first tried a launch.

    A benchmark often calls its launch once, to check it. If that sorts in place, every sample would get sorted input.
    """

    def __init__(self, function: Any) -> None:
        self.function = function
        self.variables: dict[str, object] = {}
        self.tried: Any = None  # The code of the first inner function without parameters that was called.
        self.before: list[tuple[Array, Contents]] = []
        self.after: list[Contents] = []

    def reach_of(self, frame: FrameType) -> Reach:
        reach = Reach([*frame.f_locals.items(), *globals_named_by(self.function)])
        for wait in reach.waits:
            wait()
        return reach

    def __call__(self, frame: FrameType, event: str, _argument: object) -> None:
        code, outer = frame.f_code, self.function.__code__
        if event == "return" and code is outer:
            self.variables = dict(frame.f_locals)
        elif event in ("call", "return") and frame.f_back and frame.f_back.f_code is outer and code in outer.co_consts:
            if event == "call" and code.co_argcount == 0 and not self.before:
                arrays = {id(array): array for array in self.reach_of(frame).arrays.values()}
                self.tried, self.before, self.after = code, [(array, array.read()) for array in arrays.values()], []
            elif event == "return" and code is self.tried:
                self.reach_of(frame)
                self.before = [
                    (array, contents) for array, contents in self.before if not are_equal(array.look(), contents)
                ]
                self.after = [array.read() for array, _ in self.before]

    def undo_trial(self, launch: Launch) -> None:
        """Restores the arrays that are still as the function's own call of the launch left them."""
        if getattr(launch.function, "__code__", None) is not self.tried:
            return
        for (array, before), after in zip(self.before, self.after):
            if are_equal(array.look(), after):
                array.write(before)


def set_up(function: Callable[..., object], arguments: dict[str, object], tolerance: float | None) -> Launch:
    plain = inspect.unwrap(function)
    if not inspect.isfunction(plain):
        launch = Launch(function(**arguments), [], tolerance)
    else:
        observer = _Observer(plain)
        sys.setprofile(observer)
        try:
            returned = function(**arguments)
        finally:
            sys.setprofile(None)
        launch = Launch(returned, [*observer.variables.items(), *globals_named_by(plain)], tolerance)
        launch.wait_for_devices()
        observer.undo_trial(launch)
        del observer
    launch.parameters = {name: value for name, value in arguments.items() if type(value) is int and value >= 0}
    launch.keep_initial_contents()
    return launch
