"""The decorator that makes a function a benchmark."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, TypeVar, overload

Prepare = Callable[..., Callable[[], object]]
_Function = TypeVar("_Function", bound=Prepare)


class Skip(Exception):
    """A benchmark's function raises this to say that a state does not apply to it."""


class Launch:
    """A benchmark returns this in place of its launch, to say what tunedb cannot find out.

    Args:
        launch: The function that is timed.
        outputs: The arrays that must agree with base's. By default, they are all that it writes or returns.
        reset: A function that is called before each launch, untimed.
    """

    def __init__(
        self,
        launch: Callable[[], object],
        outputs: Iterable[object] | None = None,
        reset: Callable[[], object] | None = None,
    ) -> None:
        self.launch, self.reset = launch, reset
        self.outputs: list[object] | None = None
        if outputs is not None:
            self.outputs = [outputs] if hasattr(outputs, "size") else [*outputs]

    def __call__(self) -> object:
        return self.launch()


class Benchmark(NamedTuple):
    """A decorated function, with what the decorator was given."""

    name: str
    function: Prepare
    parameters: Mapping[str, Iterable[object]]
    axes: Mapping[str, Iterable[object]]
    base: Mapping[str, object]
    where: list[str]
    device: str
    maximize: list[str]
    sources: list[str]
    require: list[str]
    objective: str | None
    variants: Iterable[Mapping[str, object]] | None
    states: Iterable[Mapping[str, object]] | None
    tolerance: float | None


benchmarks: list[Benchmark] = []
"""Every benchmark that has been declared, in that order."""


def _listed(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else [str(text) for text in texts]


@overload
def benchmark(function: _Function, /) -> _Function: ...


@overload
def benchmark(
    *,
    parameters: Mapping[str, Iterable[object]] | None = None,
    axes: Mapping[str, Iterable[object]] | None = None,
    base: Mapping[str, object] | None = None,
    where: str | Iterable[str] = (),
    device: Literal["cpu", "gpu"] = "cpu",
    name: str | None = None,
    maximize: str | Iterable[str] = (),
    sources: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    objective: str | None = None,
    variants: Iterable[Mapping[str, object]] | None = None,
    states: Iterable[Mapping[str, object]] | None = None,
    tolerance: float | None = None,
) -> Callable[[_Function], _Function]: ...


def benchmark(
    function: _Function | None = None,
    /,
    *,
    parameters: Mapping[str, Iterable[object]] | None = None,
    axes: Mapping[str, Iterable[object]] | None = None,
    base: Mapping[str, object] | None = None,
    where: str | Iterable[str] = (),
    device: Literal["cpu", "gpu"] = "cpu",
    name: str | None = None,
    maximize: str | Iterable[str] = (),
    sources: str | Iterable[str] = (),
    require: str | Iterable[str] = (),
    objective: str | None = None,
    variants: Iterable[Mapping[str, object]] | None = None,
    states: Iterable[Mapping[str, object]] | None = None,
    tolerance: float | None = None,
) -> _Function | Callable[[_Function], _Function]:
    """Declares a benchmark, and leaves the function as it is.

    The function takes each parameter and axis by name. It compiles and allocates, untimed, and returns its launch:
    a function without arguments that tunedb calls and times for each sample. The arrays that the launch writes must
    agree with base's. If it returns a dict, that holds its metrics, and a "time" there, in seconds, replaces
    tunedb's own timing.

    Args:
        parameters: The values to try for each parameter, as a list or as a range such as "32:256:*2".
        axes: The values of each property of the input, such as its size. Every variant is measured in all.
        base: The values that variants are compared with. The default is each parameter's first.
        where: Conditions that a variant must meet, such as "tile * threads <= 256".
        device: With "gpu", it runs on a card even if tunedb cannot see that its launch uses one.
        name: The benchmark's name. The default is the function's.
        maximize: The metrics of which a higher value is better.
        sources: Patterns for files whose edits start a new revision, besides those that it is seen to read.
        require: Limits on its metrics that a winner must keep in every call, such as "error <= 2 * base.error".
        objective: The metric by which variants are ranked. The default is the time.
        variants: In place of ``parameters``: just these combinations, each a dict. The first is base.
        states: In place of ``axes``: just these combinations, each a dict.
        tolerance: How far floats may differ from base's, as a share of their size. By default, their type decides.
    """
    if tolerance is not None and not tolerance >= 0:
        raise ValueError(f"tolerance cannot be {tolerance!r}; give a number such as 1e-2, or math.inf for no check")
    if device not in ("cpu", "gpu"):
        raise ValueError(f"device cannot be {device!r}; write 'cpu' or 'gpu'")

    def declare(function: _Function) -> _Function:
        benchmarks.append(
            Benchmark(
                name or function.__name__,
                function,
                dict(parameters or {}),
                dict(axes or {}),
                dict(base or {}),
                _listed(where),
                device,
                _listed(maximize),
                _listed(sources),
                _listed(require),
                None if objective is None else str(objective),
                variants,
                states,
                None if tolerance is None else float(tolerance),
            )
        )
        return function

    if function is not None and not callable(function):
        raise TypeError("give tunedb.benchmark its arguments by name, as in parameters={'tile': [16, 32]}")
    return declare if function is None else declare(function)
