"""Writes a benchmark, with the present values of all that it names, into a file that a worker can load."""

from __future__ import annotations

import ast
import builtins
import dis
import inspect
import io
import linecache
import os
import pickle
import sys
import textwrap
import types
from typing import Any

from tunedb._benchmark import Benchmark
from tunedb._program import Error


def _globals_used_by(code: types.CodeType) -> list[str]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return names + [
        name for inner in code.co_consts if isinstance(inner, types.CodeType) for name in _globals_used_by(inner)
    ]


def _definition_of(value: Any) -> Any:
    """Returns the syntax tree of a function or a class. A notebook keeps the text of its cells in `linecache`."""
    if inspect.isfunction(value):
        tree = ast.parse(textwrap.dedent(inspect.getsource(value)))
        kind: Any = ast.Lambda if value.__name__ == "<lambda>" else (ast.FunctionDef, ast.AsyncFunctionDef)
        return next(node for node in ast.walk(tree) if isinstance(node, kind))
    method = next(
        member
        for member in vars(value).values()
        if inspect.isfunction(member) and member.__code__.co_filename[0] != "<"
    )
    tree = ast.parse("".join(linecache.getlines(method.__code__.co_filename)))
    return next(node for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and node.name == value.__name__)


class _Writer:
    """Collects statements that give names their present values: imports, definitions, literals and pickles."""

    def __init__(self, function: Any, stem: str) -> None:
        self.module = function.__module__
        self.script = function.__globals__ if str(function.__globals__.get("__file__")).endswith(".py") else {}
        self.stem = stem
        self.statements: list[str] = []
        self.names: set[str] = set()

    def is_own(self, value: object) -> bool:
        return isinstance(value, (type, types.FunctionType)) and value.__module__ == self.module

    def add(self, name: str, value: Any) -> None:
        if name in self.names:
            return
        self.names.add(name)
        # A decorator such as triton.jit or numba.njit keeps the function in one of these attributes.
        inner = value
        while not self.is_own(inner) and (
            keys := [key for key in ("fn", "py_func", "__wrapped__") if hasattr(inner, key)]
        ):
            inner = getattr(inner, keys[0])
        if isinstance(value, types.ModuleType):
            self.statements.append(f"import {value.__name__} as {name}")
        elif self.is_own(inner):
            self.define(name, inspect.unwrap(inner) if inspect.isfunction(inner) else inner)
        else:
            self.statements.append(f"{name} = {self.expression_for(name, value)}")

    def define(self, name: str, value: Any, decorator: str | None = None) -> None:
        node = _definition_of(value)
        if decorator is not None:
            node.decorator_list = []
        scope = dict(getattr(value, "__globals__", None) or vars(sys.modules[self.module]))
        if inspect.isfunction(value):
            scope.update(zip(value.__code__.co_freevars, (cell.cell_contents for cell in value.__closure__ or ())))
        text = ast.unparse(node)
        for used in _globals_used_by(compile(text, name, "exec")):
            if used in scope and not used.startswith("__") and scope[used] is not getattr(builtins, used, self):
                self.add(used, scope[used])
        for part in ast.walk(node):
            if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
                module = f"{getattr(scope.get(part.value.id), '__name__', '')}.{part.attr}"
                self.statements += [f"__import__({module!r})"] * (module in sys.modules)
        if isinstance(node, ast.Lambda):
            self.statements.append(f"{name} = {text}")
        else:
            self.statements.append((decorator or "") + text + ("" if name == node.name else f"\n{name} = {node.name}"))

    def expression_for(self, name: str, value: object) -> str:
        if isinstance(value, range):
            return repr(value)
        try:
            if type(value).__module__ == "builtins" and ast.literal_eval(repr(value)) == value:
                return repr(value)
        except (ValueError, SyntaxError):
            pass
        writer, data = self, io.BytesIO()

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: Any) -> str | None:
                if not writer.is_own(part):
                    return None
                if part.__name__ == "<lambda>":
                    raise TypeError("a lambda in it has no lasting name")
                writer.add(part.__name__, part)
                return str(part.__name__)

        try:
            Pickler(data).dump(value)
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            # A queue or a compiled kernel of a script is made again by the script's own lines.
            if name in self.script and self.script[name] is value:
                return f"_variables_of({os.path.abspath(self.script['__file__'])!r})[{name!r}]"
            raise Error(f"{name} cannot be passed to another process ({error}); make it inside the function") from None
        with open(f"{self.stem}.{name}.pickle", "wb") as file:
            file.write(data.getvalue())
        return f"_load({name!r})"


_PREAMBLE = """import contextlib, functools, os, pickle, sys
sys.path[:0] = {paths!r}
os.chdir({folder!r})
import tunedb

def _load(name):
    with open(f"{{__file__[:-3]}}.{{name}}.pickle", "rb") as file:
        return type("Reader", (pickle.Unpickler,), {{"persistent_load": lambda _, key: globals()[key]}})(file).load()

@functools.cache
def _variables_of(script):
    scope, declared = {{"__name__": "tunedb_script", "__file__": script}}, len(tunedb._benchmark.benchmarks)
    with open(script, "rb") as file, contextlib.suppress(tunedb._search.SearchReached):
        exec(compile(file.read(), script, "exec"), scope)
    del tunedb._benchmark.benchmarks[declared:]
    return scope
"""


def write_standalone_file(benchmark: Benchmark, directory: str) -> str:
    """Returns the path of the file, which holds the function and all that it names."""
    folder = os.path.abspath(os.path.join(directory, ".tunedb", "python"))
    os.makedirs(folder, exist_ok=True)
    stem = os.path.join(folder, "benchmark_" + benchmark.name.replace(".", "_"))
    function = inspect.unwrap(benchmark.function)
    writer = _Writer(function, stem)
    writer.names.add(function.__name__)
    given = {key: value for key, value in benchmark._asdict().items() if key != "function"}
    given["sources"] = [os.path.abspath(pattern) for pattern in benchmark.sources]
    arguments = ", ".join(f"{key}={writer.expression_for('_' + key, value)}" for key, value in given.items())
    try:
        writer.define(function.__name__, function, f"@tunedb.benchmark({arguments})\n")
    except (OSError, StopIteration, SyntaxError):
        raise Error(f"the source of {benchmark.name} or of what it names cannot be found; put it in a file") from None
    paths = [
        os.path.abspath(path) for path in sys.path if "-packages" not in path and not path.startswith(sys.base_prefix)
    ]
    with open(stem + ".py", "w", encoding="utf-8") as file:
        print(_PREAMBLE.format(paths=paths, folder=os.getcwd()), *writer.statements, sep="\n\n", file=file)
    return stem + ".py"
