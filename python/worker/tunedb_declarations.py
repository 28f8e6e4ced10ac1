"""Tells the tunedb program what a Python file declares, and turns its values back into Python's objects."""

from __future__ import annotations

import ast
import itertools
import math
import numbers
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable
from typing import Any, Union

import tunedb

Plain = Union[int, float, str]
# One more than the program takes, so that the program refuses a list that is too long, or endless.
_MOST_VALUES = 10_001
# These arguments of the decorator say what is tried and what wins, and change no result.
_NOT_CODE = ("parameters", "axes", "where", "require", "objective")


def _plain(value: object) -> Plain:
    """Returns what stands for a value in the database. It must be the same in every process."""
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, int) and math.isfinite(value):
        return float(value)
    text = str(getattr(value, "__name__", value))
    if not isinstance(value, str) and (" at 0x" in text or text == "<lambda>" or isinstance(value, (set, frozenset))):
        raise ValueError(f"the value {text} has no lasting name; list names, and look the object up by its name")
    return text


class Declared:
    """One benchmark, with the object that each plain value stands for."""

    def __init__(self, benchmark: tunedb.Benchmark) -> None:
        self.benchmark = benchmark
        self.objects: dict[str, dict[Plain, object]] = {}
        self.parameters = [[name, self.listed(name, given)] for name, given in benchmark.parameters.items()]
        self.axes = [[name, self.listed(name.partition("{")[0], given)] for name, given in benchmark.axes.items()]
        self.base = [[name, self.listed(name, [value])[0]] for name, value in benchmark.base.items()]

    def listed(self, name: str, given: Iterable[object]) -> list[Plain] | str:
        """Returns the plain values, or the text of a range."""
        if isinstance(given, str):
            return given
        if isinstance(given, range) and given and given.step > 0:
            return f"{given.start}:{given[-1]}:{given.step}"
        if not isinstance(given, Iterable):
            raise TypeError(f"{name} needs a list of values, as in [{given!r}]")
        values = list(itertools.islice(given, _MOST_VALUES))
        # A set's order differs from process to process, and with it the first value, which base takes.
        if isinstance(given, (set, frozenset)):
            values.sort(key=lambda value: (isinstance(_plain(value), str), _plain(value)))
        for value in values:
            self.objects.setdefault(name, {}).setdefault(_plain(value), value)
        return [_plain(value) for value in values]

    def call(self, values: dict[str, Plain]) -> Callable[[], object]:
        """Prepares one variant in one state. A number need not be among the declared values."""
        arguments = {name: self.objects.get(name, {}).get(value, value) for name, value in values.items()}
        return self.benchmark.function(**arguments)

    def describe(self) -> dict[str, Any]:
        own = self.benchmark
        return {
            "name": own.name,
            "line": getattr(getattr(own.function, "__code__", None), "co_firstlineno", 1),
            "parameters": self.parameters,
            "axes": self.axes,
            "base": self.base,
            "where": own.where,
            "device": own.device,
            "maximize": own.maximize,
            "sources": own.sources,
            "require": own.require,
            "objective": own.objective,
        }


def _code_of(source: bytes) -> str:
    """Returns a file's code without its comments and its spaces to search, so that widening one keeps a sweep."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for decorator in getattr(node, "decorator_list", ()):
            if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) in ("tunedb.benchmark", "benchmark"):
                decorator.keywords = [
                    keyword for keyword in decorator.keywords if keyword.arg not in _NOT_CODE
                ]
    return ast.dump(tree)


def describe_file(file: str, source: bytes, declared: Iterable[Declared]) -> dict[str, Any]:
    """Returns the benchmarks, the user's modules that the file imported, and the versions of the other ones."""
    installed = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib"))
    files = []
    versions = [sys.version]
    for name, module in sorted(sys.modules.items()):
        attributes = getattr(module, "__dict__", {})
        path = attributes.get("__file__")
        if not isinstance(path, str) or name.startswith("tunedb") or name in ("__main__", "sitecustomize"):
            continue
        if "-packages" + os.sep in path:
            if "." not in name and isinstance(attributes.get("__version__"), str):
                versions.append(f"{name} {attributes['__version__']}")
        elif not path.startswith(installed) and os.path.isfile(path):
            files.append(os.path.abspath(path))
    return {
        "benchmarks": [one.describe() for one in declared],
        "settings": "\n".join([_code_of(source), *versions]),
        "files": files,
    }
