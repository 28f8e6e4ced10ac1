"""Tells the tunedb program what a Python file declares, and turns its values back into Python's objects."""

from __future__ import annotations

import ast
import contextlib
import itertools
import math
import numbers
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Union

from tunedb_libraries import is_installed, is_safe_to_fork

import tunedb

Plain = Union[int, float, str]
# One more than the program takes, so that the program refuses a list that is too long, or endless.
_MOST_VALUES = 10_001
# These arguments of the decorator say what is tried and what wins, and change no result.
_NOT_CODE = ("parameters", "axes", "variants", "states", "where", "require", "objective")
_CALLS_THAT_ONLY_LIST = {"range", "list", "tuple", "dict", "set", "sorted", "zip", "product", "itertools.product"}


def plain_value(value: object) -> Plain:
    """Returns what stands for a value in the database. It must be the same in every process."""
    if isinstance(value, numbers.Integral) and -(2**63) <= int(value) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, int) and math.isfinite(value):
        return float(value)
    text = str(getattr(value, "__name__", value))
    if not isinstance(value, str) and (" at 0x" in text or text == "<lambda>" or isinstance(value, (set, frozenset))):
        raise ValueError(f"the value {text} has no lasting name; list names, and look the object up by its name")
    return text


def literals_of(objects: dict[str, dict[Plain, object]]) -> dict[str, str]:
    """Returns an expression for each object that its plain value does not spell, by "NAME=VALUE"."""
    literals = {}
    for name, by_value in objects.items():
        for plain, value in by_value.items():
            if type(value) is not type(plain) and (literal := _literal_of(value)):
                literals[f"{name}={plain}"] = literal
    return literals


def _literal_of(value: object) -> str | None:
    with contextlib.suppress(ValueError, SyntaxError):
        if ast.literal_eval(repr(value)) == value:
            return repr(value)
    # Types, functions and PyTorch's dtypes can be imported by their names.
    module = getattr(value, "__module__", None) or type(value).__module__
    name = str(getattr(value, "__name__", value)).removeprefix(module + ".")
    if module != "__main__" and name.isidentifier() and getattr(sys.modules.get(module), name, None) is value:
        return f"__import__({module!r}, fromlist=['_']).{name}"
    return None


class Declared:
    """One benchmark, with the object that each plain value stands for."""

    def __init__(self, benchmark: tunedb.Benchmark) -> None:
        self.benchmark = benchmark
        self.objects: dict[str, dict[Plain, object]] = {}
        self.parameters = [[name, self.listed(name, given)] for name, given in benchmark.parameters.items()]
        self.axes = [[name, self.listed(name.partition("{")[0], given)] for name, given in benchmark.axes.items()]
        self.variants, self.states = self.rows(benchmark.variants), self.rows(benchmark.states)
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
            values.sort(key=lambda value: (isinstance(plain_value(value), str), plain_value(value)))
        for value in values:
            self.objects.setdefault(name, {}).setdefault(plain_value(value), value)
        return [plain_value(value) for value in values]

    def rows(self, given: Iterable[Mapping[str, object]] | None) -> list[list[list[Plain]]] | None:
        if given is None:
            return None
        return [
            [[name, self.listed(name.partition("{")[0], [value])[0]] for name, value in row.items()]
            for row in itertools.islice(given, _MOST_VALUES)
        ]

    def parameter_names(self) -> list[str]:
        entries: Any = self.variants[0] if self.variants else self.parameters
        return [str(entry[0]) for entry in entries]

    def objects_for(self, values: dict[str, Plain]) -> dict[str, object]:
        """Returns the arguments of one variant in one state. A number need not be among the declared values."""
        return {name: self.objects.get(name, {}).get(value, value) for name, value in values.items()}

    def describe(self) -> dict[str, Any]:
        declared = self.benchmark
        return {
            "name": declared.name,
            "line": getattr(getattr(declared.function, "__code__", None), "co_firstlineno", 1),
            "parameters": self.parameters,
            "axes": self.axes,
            "variants": self.variants,
            "states": self.states,
            "literals": literals_of(self.objects),
            "tolerance": None if declared.tolerance is None else repr(declared.tolerance),
            "base": self.base,
            "where": declared.where,
            "device": declared.device,
            "maximize": declared.maximize,
            "sources": declared.sources,
            "require": declared.require,
            "objective": declared.objective,
        }


def _makes_objects(argument: ast.AST) -> bool:
    """An object can change while its name, which stands for it in the results, stays the same."""
    calls = (ast.unparse(node.func) for node in ast.walk(argument) if isinstance(node, ast.Call))
    return not set(calls) <= _CALLS_THAT_ONLY_LIST


def _code_of(source: bytes, last_line: int | None) -> str:
    """Returns a file's code without its comments and its spaces to search, so that widening one keeps a sweep."""
    tree = ast.parse(source)
    tree.body = [node for node in tree.body if last_line is None or (node.end_lineno or 0) < last_line]
    for node in ast.walk(tree):
        for decorator in getattr(node, "decorator_list", ()):
            if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) in ("tunedb.benchmark", "benchmark"):
                decorator.keywords = [
                    keyword for keyword in decorator.keywords if keyword.arg not in _NOT_CODE or _makes_objects(keyword)
                ]
    return ast.dump(tree)


def describe_file(source: bytes, last_line: int | None, declared: Iterable[Declared]) -> dict[str, Any]:
    """Returns the benchmarks, the file's code, and the installed modules that it imports."""
    paths = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return {
        "benchmarks": [one.describe() for one in declared],
        "code": _code_of(source, last_line),
        "python": sys.version + sys.prefix,
        "installed": [path for path in paths if isinstance(path, str) and path.isascii() and is_installed(path)],
        "may_use_gpu": "tunedb.cuda" in sys.modules or "cupy" in sys.modules,
        "starts_a_device": not is_safe_to_fork(),
    }
