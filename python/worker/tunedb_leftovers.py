"""Tells whether a variant may have left a setting in its worker that would count for the next one.

A setting may live anywhere, also inside a native library, so it is not looked for. Instead, a variant is measured in
a used worker only if it runs every instruction of the user's code that the earlier ones ran. It then sets whatever they
set. Where the same instructions can leave different things behind, in the environment or in the user's dicts, lists
and sets, no other variant follows.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from tunedb_libraries import is_installed

# Watching slows Python's own loops, so it ends after so many instructions, and the worker is not used again.
_MOST_STEPS = 200_000
_WORKER_FOLDER = os.path.dirname(__file__)
_VARIABLE_WRITERS = (type(os.environ).__setitem__.__code__, type(os.environ).__delitem__.__code__)


def _is_users(file: str) -> bool:
    return not file.startswith(("<", _WORKER_FOLDER)) and not is_installed(file)


class Leftovers:
    """What the variants of one worker have done so far."""

    def __init__(self) -> None:
        self.is_sure = True
        self.earlier: set[tuple[object, int]] = set()
        self.present: set[tuple[object, int]] = set()
        self.steps = 0
        self.is_users: dict[str, bool] = {}
        modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        self.scopes = [scope for scope in modules if _is_users(str(scope.get("__file__") or "<"))]
        self.first_contents = self.contents()

    def contents(self) -> list[object]:
        """Returns the keys of the user's global dicts and sets, and the lengths of the lists."""
        return [
            len(value) if isinstance(value, list) else frozenset(value)
            for scope in self.scopes
            for name, value in scope.items()
            if isinstance(value, (dict, list, set)) and not name.startswith("__")
        ]

    def begin_variant(self) -> None:
        self.earlier |= self.present
        self.present = set()

    def may_inherit(self) -> bool:
        """Tells whether the present variant has left out something that an earlier one did."""
        return not self.earlier <= self.present

    def allows_another(self) -> bool:
        return self.is_sure and self.contents() == self.first_contents

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        self.steps = 0
        sys.settrace(self._see_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def _see_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        file = frame.f_code.co_filename
        if file not in self.is_users:
            self.is_users[file] = _is_users(file)
        if self.is_users[file]:
            frame.f_trace_opcodes = True
            return self._see_step
        if frame.f_code in _VARIABLE_WRITERS:
            caller: FrameType | None = frame
            while caller and caller.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
                caller = caller.f_back
            self.is_sure = self.is_sure and not (caller and _is_users(caller.f_code.co_filename))
        return None

    def _see_step(self, frame: FrameType, _event: str, _argument: object) -> Any:
        self.present.add((frame.f_code, frame.f_lasti))
        self.steps += 1
        if self.steps > _MOST_STEPS:
            self.is_sure = False
            sys.settrace(None)
        return self._see_step
