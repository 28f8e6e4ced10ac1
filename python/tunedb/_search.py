"""Tunes a benchmark from the script or the notebook that declares it."""

from __future__ import annotations

import ast
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from tunedb._benchmark import Benchmark, benchmarks
from tunedb._program import Error, command_line, environment, rows

is_in_worker = False
# The flags of `search` that `best` takes too.
_SHARED_FLAGS = ("C", "db", "a", "axis", "where")


class SearchReached(BaseException):
    """A worker that loads a script has come to its call of `search`, and so has seen all that it needs."""


class Result(NamedTuple):
    """The winner of a search. ``row`` is all that ``tunedb best --format json`` says of it."""

    variant: str
    parameters: dict[str, Any]
    score: float
    time: float
    base_time: float
    verified: bool
    checked: str | None
    row: dict[str, Any]


def _file_that_declares(benchmark: Benchmark) -> str | None:
    """Returns the function's file, if loading that file declares it."""
    code = getattr(benchmark.function, "__code__", None)
    file = str(getattr(benchmark.function, "__globals__", {}).get("__file__"))
    if code is None or not file.endswith(".py") or os.path.abspath(file) != os.path.abspath(code.co_filename):
        return None
    with open(file, "rb") as source:
        top = [node for node in ast.parse(source.read()).body if isinstance(node, ast.FunctionDef)]
    lines = [node.decorator_list[0].lineno for node in top if node.decorator_list]
    # An earlier search in the same script would end the loading before this function.
    return (
        os.path.abspath(file)
        if code.co_firstlineno in lines and code.co_firstlineno < _first_search.get(file, 2**31)
        else None
    )


_first_search: dict[str, int] = {}  # The top-level line of each script at which it first searched.


def _show_progress(words: list[str]) -> None:
    """Runs the program, and passes its lines to Python's own stream, which is the one that a notebook shows."""
    errors = []
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace", env=environment()
    ) as process:
        try:
            for line in process.stdout or ():
                print(line, end="", flush=True)
                errors += [line] if line.startswith("error: ") else []
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            raise
    if process.returncode != 0:
        raise Error("".join(errors).strip() or f"tunedb ended with {process.returncode}")


def _declared_object(benchmark: Benchmark, name: str, plain: object) -> object:
    listed = benchmark.parameters.get(name, ())
    given = [row[name] for row in benchmark.variants or ()] + ([] if isinstance(listed, str) else list(listed))
    given += [benchmark.base[name]] if name in benchmark.base else []
    same = (value for value in given if str(getattr(value, "__name__", value)) == plain or (value == plain) is True)
    return next(same, plain)


def search(function: Callable[..., object], **flags: object) -> Result:
    """Runs ``tunedb search`` on a function that ``@tunedb.benchmark`` decorates, and returns its winner.

    Each keyword is a flag, as for ``rows``: ``time_limit="1m"`` is ``--time-limit 1m``. The function is measured in
    other processes of this interpreter, so a variant that crashes does not end the caller.
    """
    if is_in_worker:
        raise SearchReached
    benchmark = next((one for one in reversed(benchmarks) if one.function is function), None)
    if benchmark is None:
        raise TypeError("tunedb.search takes a function that @tunedb.benchmark(...) decorates")
    file = _file_that_declares(benchmark)
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        if frame.f_code.co_name == "<module>":
            _first_search.setdefault(frame.f_globals.get("__file__"), frame.f_lineno)
    if file is None:
        from tunedb._standalone import write_standalone_file

        file = write_standalone_file(benchmark, str(flags.get("C") or "."))
    name = re.escape(benchmark.name) + "$"
    _show_progress(command_line("search", f=file, R=name, **flags))
    winners = rows("best", R=name, **{key: value for key, value in flags.items() if key in _SHARED_FLAGS})
    if len(winners) != 1:
        raise Error(
            f"{benchmark.name} has {len(winners)} winners, one for each workload and GPU; use tunedb.rows('best')"
        )
    row = winners[0]
    parameters = {key: _declared_object(benchmark, key, value) for key, value in row["parameters"].items()}
    return Result(
        row["variant"], parameters, row["score"], row["time"], row["base_time"], row["verified"], row["checked"], row
    )
