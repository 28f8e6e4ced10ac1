"""Lets tunedb tune the kernels of a Triton program, inside that program and on its own arguments.

At each new key this starts the tunedb program, describes the kernel in a line of JSON, and answers its requests with
a line each, until it names the winner.
"""

from __future__ import annotations

import concurrent.futures
import faulthandler
import itertools
import json
import math
import os
import random
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import tunedb_triton_table as table
from tunedb_agreement import is_blank
from tunedb_arrays import Array, Contents
from tunedb_checks import Checker, WrongOutput
from tunedb_launch import Launch
from tunedb_reference import Reference
from tunedb_turns import Sampler

Message = dict[str, Any]
_MOST_WIDENED = 5000
_UNSET = "unset"


def _widened(configs: list[Any]) -> list[Any]:
    """Returns the other combinations of the values that the configs have."""
    listed = [table.texts_of(config) for config in configs]
    names = sorted({name for texts in listed for name in texts})
    columns = [sorted({texts.get(name, _UNSET) for texts in listed}) for name in names]
    rows: Any = itertools.product(*columns)
    if math.prod(map(len, columns)) > _MOST_WIDENED:
        draw = random.Random(0).choice
        rows = sorted({tuple(draw(column) for column in columns) for _ in range(_MOST_WIDENED)})
    others = ({name: text for name, text in zip(names, row) if text != _UNSET} for row in rows)
    return [table.config_with(configs, texts) for texts in others if texts not in listed]


def _code_of_grid(grid: object) -> str:
    """A grid that is a function decides how much of the work each config does."""
    code = getattr(grid, "__code__", None)
    constants = code and [value for value in code.co_consts if not isinstance(value, type(code))]
    return repr(code and (code.co_code, code.co_names, constants))


def _timer_library() -> str | None:
    """Triton's interpreter needs no driver, and is then timed on the CPU."""
    try:
        sys.modules["triton"].runtime.driver.active.get_device_interface()
    except RuntimeError:
        return None
    return "triton"


class _ConfigLaunch(Launch):
    owns_its_data = False
    library: str | None = None

    def gpu_library(self) -> str | None:
        return self.library


class _Tuning:
    """One kernel at one key."""

    def __init__(self, tuner: Any, keywords: dict[str, Any], prune: Callable[..., Any], widens: bool) -> None:
        self.tuner, self.arguments, self.keywords = tuner, dict(tuner.nargs), keywords
        self.listed = len(tuner.configs)
        others = _widened(tuner.configs) if widens else []
        self.configs = [*tuner.configs, *others]
        self.numbers = {table.key_of(one): number for number, one in reversed(list(enumerate(self.configs)))}
        self.allowed: list[int] = []
        for configs in (tuner.configs, others) if others else (tuner.configs,):
            self.allowed += map(self.number_of, table.allowed_among(tuner, configs, keywords, prune))
        self.library = _timer_library()
        self.has_no_atomics = "atomic" not in table.source_of(tuner)
        self.samplers: dict[int, Sampler] = {}
        self.reference = Reference()
        self.base = -1
        self.shared: Launch | None = None  # It keeps what every config starts from.
        self.replaced: list[tuple[Array, Contents]] = []  # These arguments hold random values for now.

    def number_of(self, config: Any) -> int:
        """Pruning may give copies of configs, or new ones."""
        number = self.numbers.setdefault(table.key_of(config), len(self.configs))
        self.configs[number : number + 1] = [config]
        return number

    def describe(self) -> Message:
        def pairs(texts: dict[str, str], names: list[str]) -> list[list[object]]:
            found = ((name, texts.get(name, _UNSET)) for name in names)
            return [[name, int(text) if text.isdigit() and len(text) < 19 else text] for name, text in found]

        name, source, model = table.identity_of(self.tuner)
        all_texts = [table.texts_of(config) for config in self.configs]
        names = sorted({name for texts in all_texts for name in texts})
        axes = table.axes_of(self.tuner, self.keywords)
        triton = sys.modules["triton"]
        return {
            "name": name,
            "source": source,
            "model": model,
            "grid": _code_of_grid(self.keywords.get("grid")),
            "version": triton.__version__ + "-interpreted" * (os.environ.get("TRITON_INTERPRET", "0") != "0"),
            "card": triton.runtime.driver.active.get_current_device() if self.library else None,
            "configs": [pairs(texts, names) for texts in all_texts],
            "listed": self.listed,
            "allowed": list(dict.fromkeys(self.allowed)),
            "axes": [pairs(axes, list(axes))],
        }

    def call(self, number: int, **overrides: object) -> Any:
        keywords = {**self.keywords, **self.configs[number].all_kwargs(), **overrides}
        if (hook := self.configs[number].pre_hook) is not None and not overrides:
            hook({**self.arguments, **keywords})
        return self.tuner.fn.run(*self.arguments.values(), **keywords)

    def compile(self, numbers: list[int], jobs: int) -> list[str | None]:
        """Returns the error of each config. Triton's compiler releases the GIL, so threads use all cores."""
        driver = sys.modules["triton"].runtime.driver
        card = driver.active.get_current_device() if self.library else None

        def compile_one(number: int) -> str | None:
            try:
                if card is not None:
                    driver.active.set_current_device(card)
                self.call(number, warmup=True)
            except Exception as error:
                return _cause_of(error)
            return None

        # A config's hook may change the arguments that are compiled for, so such a config compiles at its first launch.
        ahead = [number for number in numbers if self.configs[number].pre_hook is None]
        with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
            errors = dict(zip(ahead, pool.map(compile_one, ahead)))
        return [errors.get(number) for number in numbers]

    def new_launch(self, number: int, tolerance: float | None) -> Launch:
        tuner = self.tuner
        named = {**self.arguments, **self.keywords, **self.configs[number].all_kwargs()}

        def run() -> None:
            self.call(number)
            if tuner.user_defined_post_hook:
                tuner.post_hook(named, exception=None)

        launch = _ConfigLaunch(lambda: None, [(name, named.get(name)) for name in tuner.arg_names], tolerance)
        launch.function, launch.library = run, self.library
        # A lock that holds the pattern would never be released.
        launch.may_fill_integers = self.has_no_atomics
        if tuner.user_defined_pre_hook:
            launch.reset = lambda: tuner.pre_hook(named)
        return launch

    def sampler_of(self, number: int, tolerance: float | None) -> Sampler:
        if number not in self.samplers:
            if self.shared is None:
                self.shared = self.new_launch(number, tolerance)
                self.tuner.pre_hook(
                    {**self.arguments, **self.keywords, **self.configs[number].all_kwargs()}, reset_only=True
                )
                self.shared.keep_initial_contents()
            launch = self.new_launch(number, tolerance)
            launch.arrays = self.shared.arrays
            self.samplers[number] = Sampler(
                Checker(launch, self.reference, None if number == self.base else str(number))
            )
            self.shared.restore()
        return self.samplers[number]

    def start_base(self, number: int, tolerance: float | None) -> None:
        """A warm-up call on zeros would let any config pass, so constant floats then give way to random ones."""
        self.base, self.reference, self.samplers = number, Reference(), {}
        sampler = self.sampler_of(number, tolerance)
        sampler.warm_up()
        if sampler.checker.verdict[0] or not sampler.launch.compares or self.replaced:
            return
        torch = sys.modules["torch"]
        generator = torch.Generator().manual_seed(0)
        for array in sampler.launch.distinct_arrays().values():
            if array.tolerance is not None and is_blank(array.initial):
                self.replaced.append((array, array.initial))
                noise = torch.rand(len(array.initial), generator=generator, device="cpu") + 0.5
                array.initial = noise.to(array.initial)
        if self.replaced:
            self.start_base(number, tolerance)

    def is_base_outvoted(self, others: list[int], tolerance: float | None) -> bool:
        """Tells whether some configs, which all disagree with base, agree with each other."""
        reference = Reference()
        try:
            for number in others:
                launch = self.sampler_of(number, tolerance).launch
                launch.restore()
                Checker(launch, reference, None if number == others[0] else str(number)).check()
        except WrongOutput:
            return False
        return True

    def answer(self, request: Message) -> Message:
        tolerance = None if request.get("tolerance") is None else float(request["tolerance"])
        try:
            if "compile" in request:
                return {"errors": self.compile(request["compile"], request["jobs"])}
            if "vote" in request:
                return {"is_outvoted": self.is_base_outvoted(request["vote"], tolerance)}
            if request["is_base"] and request["turn"] != self.base:
                self.start_base(request["turn"], tolerance)
            return self.sampler_of(request["turn"], tolerance).take_turn(
                request["samples"], -1, request["checks_again"]
            )
        except WrongOutput as wrong:
            return {"wrong": str(wrong)}
        except Exception as error:
            try:
                self.restore()
            except Exception:
                return {"fault": _cause_of(error)}
            return {"error": _cause_of(error)}

    def restore(self) -> None:
        """Puts the arguments back as they were. It raises if a fault has left the card unusable."""
        if self.shared:
            self.shared.wait_for_devices()
            self.shared.restore()


def _cause_of(error: Exception) -> str:
    lines = str(error.__cause__ or error).strip().splitlines() or [""]
    return f"{type(error).__name__}: {lines[-1] if 'Compil' in type(error).__name__ else lines[0]}"


def _choose(tuner: Any, keywords: dict[str, Any], prune: Callable[..., Any]) -> Any:
    settings = json.loads(os.environ["TUNEDB_TRITON"])
    tuning = _Tuning(tuner, keywords, prune, "--widen" in settings["command"])
    if len(set(tuning.allowed)) == 1:
        return None
    ours, theirs = socket.socketpair()
    variables = {**os.environ, "TUNEDB_TRITON_CHANNEL": "0"}
    process = subprocess.Popen(
        settings["command"], stdin=theirs.fileno(), stdout=2, cwd=settings["folder"], env=variables
    )
    theirs.close()
    had_fault_handler = faulthandler.is_enabled()
    # A crash then tells tunedb that it was one, and not a signal from outside.
    faulthandler.enable(ours.fileno(), all_threads=False)
    request: Message = {}
    try:
        with ours.makefile("rb") as requests:
            ours.sendall(json.dumps(tuning.describe()).encode() + b"\n")
            for line in requests:
                if "winner" in (request := json.loads(line)):
                    break
                ours.sendall(json.dumps(tuning.answer(request)).encode() + b"\n")
    finally:
        faulthandler.disable()
        if had_fault_handler:
            faulthandler.enable()
        ours.close()
        process.wait()
    if "winner" not in request:
        raise RuntimeError(f"tunedb could not tune {table.identity_of(tuner)[0]}; its message above says why")
    for array, contents in tuning.replaced:
        array.initial = contents
    tuning.restore()
    return None if request["winner"] is None else tuning.configs[request["winner"]]


def install() -> None:
    table.replace_tuning(_choose)
