"""Runs the tunedb program."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import warnings
from typing import Any

_GATE_TRIPPED = 3


class Error(RuntimeError):
    """The tunedb program failed. The text is its message."""


def _program() -> str:
    """Returns the program that came in the same wheel as this module, or else the one on PATH."""
    packaged = os.path.join(os.path.dirname(__file__), "native", "bin", "tunedb")
    return packaged if os.path.exists(packaged) else "tunedb"


def command_line(command: str, *arguments: object, **flags: object) -> list[str]:
    words = [_program(), command]
    for key, given in flags.items():
        flag = f"-{key}" if len(key) == 1 else "--" + key.replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None and value is not False:
                words += [flag] if value is True else [flag, str(value)]
    return words + [str(argument) for argument in arguments]


def environment() -> dict[str, str]:
    """Returns the variables with which the program runs benchmarks in this very interpreter."""
    if shutil.which(_program()) is None:
        raise Error("there is no tunedb on PATH; install the wheel, or add the program's folder to PATH")
    return {"TUNEDB_PYTHON": sys.executable, **os.environ}


def rows(command: str, *arguments: object, **flags: object) -> list[dict[str, Any]]:
    """Runs a command, and returns its rows as its ``--format json`` gives them.

    Each keyword is a flag: ``top=5`` is ``--top 5``, ``R="blur"`` is ``-R blur``, ``True`` gives the flag alone,
    and a list repeats it. ``pandas.json_normalize`` of the result has a column for each parameter, axis and metric.
    The program's warnings become Python's. A failure raises Error, but a gate that trips does not.
    """
    flags.setdefault("format", "json")
    words = command_line(command, *arguments, **flags)
    done = subprocess.run(
        words, capture_output=True, encoding="utf-8", errors="replace", env=environment(), check=False
    )
    if done.returncode not in (0, _GATE_TRIPPED):
        raise Error(done.stderr.strip())
    for line in done.stderr.splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=2)
    found: list[dict[str, Any]] = json.loads(done.stdout)
    return found


def main() -> None:
    """Becomes the packaged program. This is the wheel's ``tunedb`` command."""
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # A tool that pipx has installed has an environment of its own, which lacks the user's packages.
    is_isolated = any(
        os.path.exists(os.path.join(sys.prefix, name)) for name in ("pipx_metadata.json", "uv-receipt.toml")
    )
    os.execve(_program(), ["tunedb", *sys.argv[1:]], os.environ if is_isolated else environment())
