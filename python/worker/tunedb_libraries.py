"""Finds the installed libraries that a file imports, and imports them ahead of it in the parent of the workers."""

from __future__ import annotations

import builtins
import contextlib
import json
import os
import sys
import sysconfig
from collections.abc import Iterator
from typing import Any

_STANDARD_FOLDERS = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib"))
_HARMLESS_DEVICES = ("/dev/null", "/dev/tty", "/dev/pts/", "/dev/random", "/dev/urandom")


def is_installed(path: str) -> bool:
    """Tells whether a file or a folder belongs to Python or to an installed package, and not to the user."""
    path += os.sep
    return "-packages" + os.sep in path or path.startswith(_STANDARD_FOLDERS)


@contextlib.contextmanager
def recording_imports(found: list[str]) -> Iterator[None]:
    """Adds to `found`, as JSON, each import of a library that the user's code makes.

    A library may read variables as it is imported, so those that the user's code has set by then go with it.
    """
    real_import = builtins.__import__
    seen = dict(os.environ)
    set_by_user: dict[str, str | None] = {}

    def record(name: str, scope: Any = None, _: Any = None, parts: Any = (), level: int = 0) -> Any:
        nonlocal seen
        if level > 0 or is_installed((scope or {}).get("__file__") or _STANDARD_FOLDERS[0]):
            return real_import(name, scope, None, parts, level)
        set_by_user.update({key: os.environ.get(key) for key, _ in set(seen.items()) ^ set(os.environ.items())})
        seen, modules_before = dict(os.environ), len(sys.modules)
        path = list(filter(is_installed, sys.path))
        module = real_import(name, scope, None, parts, level)
        if len(sys.modules) > modules_before and is_installed(getattr(sys.modules.get(name), "__file__", None) or ""):
            found.append(json.dumps([name, list(parts or ()), set_by_user, path]))
            seen = dict(os.environ)
        return module

    builtins.__import__ = record  # type: ignore[assignment]
    try:
        yield
    finally:
        if builtins.__import__ is record:
            builtins.__import__ = real_import


def _set_variables(values: dict[str, str | None]) -> None:
    for key, value in values.items():
        if value is None:
            os.environ.pop(key, None)
        else:
            os.environ[key] = value


def has_threads_or_devices() -> bool:
    """Tells whether this process has started what a fork cannot take along, as CUDA, OpenCL and OpenMP do."""
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            target = os.readlink(f"/proc/self/fd/{descriptor}")
            if target.startswith("/dev/") and not target.startswith(_HARMLESS_DEVICES):
                return True
    return len(os.listdir("/proc/self/task")) > 1


def is_safe_to_fork() -> bool:
    """A library that is ready for forks, as OpenBLAS is, ends its threads before the first, so this makes one."""
    if (pid := os.fork()) == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    return not has_threads_or_devices()


def import_ahead(recorded: str) -> bool:
    """Makes a recorded import, and returns whether that worked and this process may still be forked."""
    name, parts, variables, path = json.loads(recorded)
    variables_before = {key: os.environ.get(key) for key in variables}
    _set_variables(variables)
    sys.path[:] = path
    try:
        __import__(name, fromlist=parts)
    except (Exception, SystemExit):
        return False
    _set_variables(variables_before)
    return is_safe_to_fork()
