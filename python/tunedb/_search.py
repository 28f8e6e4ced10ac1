"""Tunes a benchmark from the script or the notebook that declares it."""

from __future__ import annotations

import re
import signal
import subprocess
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
