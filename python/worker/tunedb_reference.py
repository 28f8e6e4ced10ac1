"""Learns what base's launch does with each array, and keeps its results for the variants."""

from __future__ import annotations

import contextlib
import json
import os
import re
import tempfile
from typing import TYPE_CHECKING, Any, NamedTuple

from tunedb_agreement import are_equal, difference, equal_places, has_clear_change, is_blank
from tunedb_arrays import Array, Contents, OpenclBuffer, corner_of

if TYPE_CHECKING:
    from tunedb_launch import Launch

# The roles of an array. A launch's result has none.
INPUT = "input"  # Base reads it, and leaves it alone.
UNUSED = "unused"  # Base neither reads nor writes it.
OUTPUT = "output"  # Base writes it, and its result does not depend on what it held.
UPDATED = "updated"  # Base both reads and writes it.

_MOST_PROBED = 8
_SCRATCH_NAME = re.compile(r"(?<![a-z])(tmp|temp_storage|scratch\w*|work(space)?|partials?)(?![a-z])")


class Layout(NamedTuple):
    """What one of base's arrays is like."""

    shape: list[int]
    type: str
    tolerance: float | None
    first_elements: str  # They tell whether an input of another shape starts as base's does.
    is_judged_by_change: bool  # Base updates it in place, perhaps by far less than the tolerance.


def first_elements_of(array: Array) -> str:
    if array.initial is None:
        return ""
    return repr(corner_of(array.initial, array.shape, [3] * len(array.shape)).tolist())


def _pattern_for(array: Array, result: Contents) -> Contents:
    """Returns contents that differ from a result in every element."""
    result = array.to_device(result)
    if array.tolerance is not None:
        return result * float("nan")
    return ~result if array.type == "bool" else result ^ 1


def fill_with_pattern(array: Array, result: Contents) -> None:
    array.edit(lambda at, _: _pattern_for(array, result[at]))


def _perturbed(array: Array) -> Contents:
    """Returns the contents with a few elements changed. An integer copies its neighbour, so indices stay valid."""
    contents = array.read()
    step = max(1, len(contents) // 61)
    if array.tolerance is None:
        contents[1::step] = array.initial[:-1:step]
    else:
        contents[::step] = contents[::step] * 0.5 + 0.375
    return contents


class Reference:
    """Base's results in one state. With a `folder`, other processes share them."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder
        self.roles: dict[str, str] = {}
        self.layouts: dict[str, Layout] = {}
        self.parameters: dict[str, int] = {}  # Those of base's parameters that are integers.
        # Base's result after its outputs were filled with the pattern. Where some of that remains, the result from
        # the arrays' own contents follows.
        self.results: dict[str, list[Contents]] = {}
        self.blank: list[str] = []
        self.notes: dict[str, str] = {}
        self.is_known = False

    def refresh(self) -> None:
        """Loads the results if another process has learnt them."""
        if not self.is_known and self.folder and os.path.exists(self.folder):
            self._load(self.folder)
            self.is_known = True

    def note(self, key: str, text: str | None = None) -> str:
        """Returns what some process has noted under a key, after noting `text` there if it is given."""
        if text is not None:
            self.notes[key] = text
        if self.folder and self.is_known:
            path = os.path.join(self.folder, "notes")
            with open(path, "a+", encoding="utf-8") as notes:
                if text is not None:
                    print(json.dumps([key, text]), file=notes, flush=True)
                notes.seek(0)
                self.notes.update(map(json.loads, notes))
        return self.notes.get(key, "")

    def learn(self, launch: Launch) -> None:
        """Runs base's launch a few times, and leaves its arrays as they were."""
        arrays = launch.distinct_arrays()
        results = launch.run()
        if arrays or results:
            for array in [*arrays.values(), *results.values()]:
                if isinstance(array, OpenclBuffer) and array.initial is not None:
                    array.guess_type()
            self._learn_roles(launch, arrays, results)
        self.parameters = launch.parameters
        for name, array in {**arrays, **results}.items():
            is_updated = self.roles.get(name) == UPDATED and name in self.results and not launch.reset
            by_change = is_updated and has_clear_change(array, self.results[name][-1])
            self.layouts[name] = Layout(array.shape, array.type, array.tolerance, first_elements_of(array), by_change)
        self.blank = [name for name, contents in self.results.items() if is_blank(contents[-1])]
        if self.folder:
            self._save(self.folder, {**arrays, **results})
        self.is_known = True

    def _learn_roles(self, launch: Launch, arrays: dict[str, Array], results: dict[str, Array]) -> None:
        first = {name: array.read() for name, array in results.items()}
        for name, array in arrays.items():
            if name in launch.named_outputs or not are_equal(array.look(), array.initial):
                first[name] = array.read()
        self.roles = {name: UPDATED if name in first else INPUT for name in arrays}
        if not launch.names_outputs:
            self._probe_unchanged(launch, arrays, first)
        launch.restore()
        for name in self._differing(launch, first):
            self.notes[name] = f"base's {name} differs from launch to launch"
        steady = {name: contents for name, contents in first.items() if name not in self.notes}
        for name in arrays:
            if name in steady and self._is_pure_output(launch, name, steady):
                self.roles[name] = OUTPUT

        launch.restore()
        for name in first:
            if self.roles.get(name) == OUTPUT:
                fill_with_pattern(arrays[name], first[name])
        after = {**launch.run(), **arrays}
        is_compared = (lambda name: name in launch.named_outputs) if launch.names_outputs else after.__contains__
        for name in filter(is_compared, first):
            is_whole = are_equal(after[name].look(), first[name])
            self.results[name] = [first[name]] if is_whole else [after[name].read(), first[name]]
        scratch = [name for name in self.results if _SCRATCH_NAME.search(name.lower())]
        for name in scratch if len(scratch) < len(self.results) else ():
            self.notes[name] = f"{name} is scratch"
        launch.restore()

    def _probe_unchanged(self, launch: Launch, arrays: dict[str, Array], first: dict[str, Contents]) -> None:
        """An array that seems unchanged may have held the result already. A small change in it tells."""
        names = [name for name in arrays if name not in first]
        for name in names[:_MOST_PROBED] if launch.owns_its_data or not first else ():
            launch.restore()
            perturbed = _perturbed(arrays[name])
            arrays[name].write(perturbed)
            with contextlib.suppress(Exception):
                after = {**launch.run(), **arrays}
                if not are_equal(after.pop(name).look(), perturbed):
                    self.roles[name], first[name] = UPDATED, arrays[name].initial
                elif all(are_equal(array.look(), first.get(other, array.initial)) for other, array in after.items()):
                    self.roles[name] = UNUSED

    def _differing(self, launch: Launch, expected: dict[str, Contents]) -> list[str]:
        after = {**launch.run(), **launch.arrays}
        found = {name: after[name].look() for name in expected if name in after}
        return [
            name
            for name, contents in expected.items()
            if len(found.get(name, ())) != len(contents)
            or difference(after[name], found[name], [contents], launch.tolerance_for(after[name].tolerance))
        ]

    def _is_pure_output(self, launch: Launch, name: str, first: dict[str, Contents]) -> bool:
        """The array first keeps its result, which is safe even for a counter, and only then gets the pattern."""
        array = launch.arrays[name]
        if array.tolerance is None and not launch.may_fill_integers:
            return False
        is_written = []

        def undo_pattern(at: slice, found: Contents) -> Contents:
            result = first[name][at]
            untouched = equal_places(found, _pattern_for(array, result)) & equal_places(result, array.initial[at])
            is_written.append(not untouched.all())
            found[untouched] = result[untouched]
            return found

        with contextlib.suppress(Exception):
            launch.restore()
            array.write(first[name])
            if self._differing(launch, first):
                return False
            launch.restore()
            fill_with_pattern(array, first[name])
            others = {other: contents for other, contents in first.items() if other != name and other in launch.arrays}
            if self._differing(launch, others):
                return False
            array.edit(undo_pattern)
            tolerance = launch.tolerance_for(array.tolerance)
            return any(is_written) and not difference(array, array.look(), [first[name]], tolerance)
        return False

    def _save(self, folder: str, arrays: dict[str, Array]) -> None:
        staged = tempfile.mkdtemp(dir=os.path.dirname(folder))
        for number, (name, accepted) in enumerate(self.results.items()):
            for place, contents in enumerate(accepted):
                __import__("numpy").save(f"{staged}/{number}-{place}.npy", arrays[name].to_host(contents))
        counts = {name: len(accepted) for name, accepted in self.results.items()}
        with open(os.path.join(staged, "index"), "w", encoding="utf-8") as index:
            json.dump([self.roles, self.layouts, self.parameters, counts, self.blank, self.notes], index)
        # Base on another card may have been first.
        with contextlib.suppress(OSError):
            os.rename(staged, folder)
        self._load(folder)

    def _load(self, folder: str) -> None:
        with open(os.path.join(folder, "index"), encoding="utf-8") as index:
            self.roles, layouts, self.parameters, counts, self.blank, self.notes = json.load(index)
        self.layouts = {name: Layout(*layout) for name, layout in layouts.items()}
        numpy: Any = counts and __import__("numpy")
        self.results = {
            name: [numpy.asarray(numpy.load(f"{folder}/{number}-{place}.npy", "c")) for place in range(count)]
            for number, (name, count) in enumerate(counts.items())
        }
