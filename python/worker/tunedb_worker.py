"""The process that tunedb starts to prepare and measure the benchmarks of one Python file.

It reads a request in JSON from each line of descriptor 3, and answers each with a line. The first request has it
load the file.
"""

from __future__ import annotations

import contextlib
import faulthandler
import json
import os
import sys
import time
import traceback
import types
from collections.abc import Callable, Iterator
from typing import Any

sys.dont_write_bytecode = True
# An installed tunedb is preferred to the one beside this file.
sys.path.append(sys.path.pop(0))

import tunedb_declarations as declarations  # noqa: E402
import tunedb_libraries as libraries  # noqa: E402
from tunedb_checks import Checker, WrongOutput  # noqa: E402
from tunedb_leftovers import Leftovers  # noqa: E402
from tunedb_reference import Reference  # noqa: E402
from tunedb_seeds import rewinders_of, seed_generators  # noqa: E402
from tunedb_setup import set_up  # noqa: E402
from tunedb_turns import Sampler  # noqa: E402

import tunedb  # noqa: E402
import tunedb._search as searching  # noqa: E402

Message = dict[str, Any]
# A worker that takes longer than this to start is worth keeping for another variant.
_SLOW_START_SECONDS = 0.1
_PR_SET_PTRACER = 0x59616D61


class Worker:
    """One loaded file, and the variant of it that is prepared."""

    def __init__(self, file: str, imports: list[str] | None) -> None:
        """With `imports`, it records there the libraries that the file imports."""
        self.file = file
        self.imports = imports
        self.search_path = json.dumps(sys.path)
        self.sampler: Sampler | None = None
        self.rewinders: list[Callable[[], object]] = []
        self.declared: dict[str, declarations.Declared] = {}
        self.source = b""
        self.last_line: int | None = None  # A script is loaded only as far as its call of `tunedb.search`.
        self.starts_slowly = False
        self.leftovers: Leftovers | None = None
        self.variant: object = None

    def load(self) -> Message:
        start = time.perf_counter()
        with open(self.file, "rb") as stream:
            self.source = stream.read()
        module = types.ModuleType(self.module_name())
        module.__file__ = self.file
        sys.modules[module.__name__] = module
        seed_generators()
        searching.is_in_worker = True
        try:
            with contextlib.nullcontext() if self.imports is None else libraries.recording_imports(self.imports):
                exec(compile(self.source, self.file, "exec", dont_inherit=True), module.__dict__)
        except searching.SearchReached as reached:
            self.last_line = traceback.extract_tb(reached.__traceback__)[1].lineno
        self.rewinders = rewinders_of(module.__dict__)
        for benchmark in tunedb.benchmarks:
            if benchmark.name in self.declared:
                raise ValueError(f"two benchmarks are named {benchmark.name}; rename one, or give it a name=")
            self.declared[benchmark.name] = declarations.Declared(benchmark)
        self.starts_slowly = time.perf_counter() - start > _SLOW_START_SECONDS
        return {}

    def module_name(self) -> str:
        """Returns a name by which a child that `multiprocessing` spawns finds the file's functions."""
        name = os.path.basename(self.file).removesuffix(".py")
        if name not in sys.modules and "." not in name:
            sys.modules["__main__"].__file__ = None
            return name
        # Such a child loads its parent's main file under this name, which importing multiprocessing would take.
        __import__("multiprocessing")
        sys.modules["__main__"].__file__ = self.file
        return "__mp_main__"

    def answer(self, request: Message) -> Message:
        if "load" in request:
            return self.load()
        if "describe" in request:
            described = declarations.describe_file(self.source, self.last_line, self.declared.values())
            return {**described, "libraries": self.imports, "search_path": self.search_path}
        if "prepare" in request:
            self.prepare(self.declared[request["prepare"]], request)
            return {"is_worth_reusing": self.is_worth_reusing()}
        assert self.sampler is not None
        if self.sampler.timed_call is None:
            with self.untimed_work():
                self.sampler.warm_up()
            if self.leftovers and self.leftovers.may_inherit():
                return {"may_inherit": True}
        turn = self.sampler.take_turn(request["samples"], request["core"], request["checks_again"])
        return {**turn, "is_worth_reusing": self.is_worth_reusing()}

    def is_worth_reusing(self) -> bool:
        return self.starts_slowly and self.leftovers is not None and self.leftovers.allows_another()

    def prepare(self, declared: declarations.Declared, request: Message) -> None:
        values = request["values"]
        variant = [values[name] for name in declared.parameter_names()]
        if request["is_watched"]:
            self.leftovers = self.leftovers or Leftovers()
            if variant != self.variant:
                self.leftovers.begin_variant()
            self.variant = variant
        # The last variant's memory is freed before the next one allocates.
        if self.sampler:
            self.sampler.launch.restore_updated()
        self.sampler = None
        seed_generators()
        for rewind in self.rewinders:
            rewind()
        tolerance = None if request["tolerance"] is None else float(request["tolerance"])
        with self.untimed_work():
            launch = set_up(declared.benchmark.function, declared.objects_for(values), tolerance)
        self.sampler = Sampler(
            Checker(launch, Reference(request["reference"]), None if request["is_base"] else repr(variant))
        )

    @contextlib.contextmanager
    def untimed_work(self) -> Iterator[None]:
        """Notes whether the user's code starts a device or imports a library, which a new worker would repeat."""
        start, modules = time.perf_counter(), len(sys.modules)
        with self.leftovers.watching() if self.leftovers else contextlib.nullcontext():
            yield
        if time.perf_counter() - start > _SLOW_START_SECONDS and not self.starts_slowly:
            self.starts_slowly = len(sys.modules) > modules or libraries.has_threads_or_devices()

    def failure(self, error: BaseException) -> Message:
        """Logs the traceback, and returns the cause with the user's line."""
        if isinstance(error, tunedb.Skip):
            return {"skip": str(error)}
        if isinstance(error, WrongOutput):
            return {"wrong": str(error)}
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.file]
        traceback.print_exception(type(error), error, error.__traceback__)
        place = f"{os.path.basename(self.file)}:{lines[-1]}: " if lines else ""
        return {"error": f"{place}{type(error).__name__}: {error}".encode(errors="replace").decode()}


def serve(file: str, log: str, imports: list[str] | None) -> None:
    sys.argv[:] = [file]
    # A pipe that is full would stall a launch that prints, and the wait would count as its time.
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_TRUNC)
    os.dup2(output, 1)
    os.dup2(output, 2)
    faulthandler.enable()
    os.set_inheritable(3, False)
    # Under Yama, only a process that allows it can be traced by one that is not its ancestor.
    if os.path.exists("/proc/sys/kernel/yama"):
        ctypes = __import__("ctypes")
        ctypes.CDLL(None).prctl(_PR_SET_PTRACER, ctypes.c_ulong(-1), 0, 0, 0)
    worker = Worker(file, imports)
    with open(3, "rb") as requests, open(3, "wb", closefd=False) as answers:
        for line in requests:
            os.ftruncate(output, 0)
            try:
                answer = worker.answer(json.loads(line))
            except (Exception, SystemExit) as error:
                answer = worker.failure(error)
            sys.stdout.flush()
            sys.stderr.flush()
            answers.write(json.dumps(answer).encode() + b"\n")
            answers.flush()


if __name__ == "__main__":
    # The user's folder comes first, as for a script.
    sys.path.insert(0, os.path.dirname(sys.argv[1]))
    serve(sys.argv[1], sys.argv[2], [])
