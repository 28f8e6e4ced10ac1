"""Holds a launch's outputs against base's."""

from __future__ import annotations

import math

from tunedb_agreement import are_equal, difference
from tunedb_arrays import Array, Contents, Corner, OpenclBuffer, corner_of
from tunedb_launch import RESULT, Launch
from tunedb_padding import is_padded
from tunedb_reference import INPUT, OUTPUT, UPDATED, Reference, fill_with_pattern, first_elements_of


class WrongOutput(Exception):
    """A variant's output differs from base's. The text says which, where, and by how much."""


class Checker:
    """Checks one prepared launch, and finds out which of its arrays must be restored before each sample."""

    def __init__(self, launch: Launch, reference: Reference, variant: str | None) -> None:
        """`variant` tells one variant from another, and is None for base."""
        self.launch, self.reference, self.variant = launch, reference, variant
        self.has_checked = False
        self.other_input = ""  # An input whose padding has changed its values, as it may if they are random.
        self.verdict: tuple[bool, str] = (False, "")  # Whether any output was compared, and which or why none.

    def check(self) -> None:
        """Makes one untimed launch, or several if base's results are not known yet. Raises WrongOutput."""
        launch, reference = self.launch, self.reference
        reference.refresh()
        launch.follow_variables()
        if self.variant is None and not reference.is_known:
            reference.learn(launch)
            if not reference.layouts:
                self.has_checked, self.verdict = True, (False, "the launch reaches no array, and returns none")
                return
        arrays = {name: part for name, array in launch.arrays.items() if (part := self._part_like_base(name, array))}
        filled = [name for name in arrays if reference.roles.get(name) == OUTPUT and name in reference.results]
        launch.restore_updated()
        for name in filled if launch.compares else ():
            fill_with_pattern(arrays[name], self._accepted(name, arrays[name])[-1])
        # A metric that is taken from the outputs would see what remains of the pattern.
        partly_written = [launch.arrays[name] for name in filled if len(reference.results[name]) > 1]
        results = launch.run(keeps_metrics=not partly_written)
        try:
            if not self.has_checked:
                self._review_changes(arrays, partly_written)
            if launch.compares:
                for name, array in results.items():
                    # What is returned must have base's shape. What is only kept in a variable may be scratch.
                    if (part := self._part_like_base(name, array)) or name.startswith(RESULT):
                        arrays[name] = part or array
                self._compare(arrays, {*launch.arrays, *results})
        except WrongOutput:
            launch.restore()
            raise
        for array in partly_written:
            array.write(array.initial)

    def _part_like_base(self, name: str, array: Array) -> Array | None:
        """Returns the array, or of a padded one the part that base's has too."""
        layout = self.reference.layouts.get(name)
        if layout is None:
            return None
        if isinstance(array, OpenclBuffer) and array.initial is not None:
            array.set_type(layout.type)
        if array.shape == layout.shape:
            return array
        is_input = self.reference.roles.get(name) in (INPUT, UPDATED)
        if is_input and not self.has_checked and first_elements_of(array) != layout.first_elements:
            self.other_input = name
        if not is_padded(array.shape, layout.shape, self.launch.parameters, self.reference.parameters):
            return None
        return Corner(array, list(map(min, array.shape, layout.shape)))

    def _accepted(self, name: str, array: Array) -> list[Contents]:
        results = self.reference.results[name]
        if not isinstance(array, Corner):
            return results
        return [corner_of(one, self.reference.layouts[name].shape, array.shape).reshape(-1) for one in results]

    def _review_changes(self, like_base: dict[str, Array], partly_written: list[Array]) -> None:
        launch = self.launch
        roles = {id(array): self.reference.roles.get(name) for name, array in like_base.items()}
        for name, array in launch.distinct_arrays().items():
            role = roles.get(id(array))
            if role == OUTPUT or (role != UPDATED and are_equal(array.look(), array.initial)):
                continue
            if role == INPUT and self.variant is not None and launch.compares and not launch.names_outputs:
                raise WrongOutput(f"it changes {name}, which base only reads")
            launch.updated.append(array)
        launch.forget_initial_contents(partly_written)
        self.has_checked = True

    def _compare(self, found: dict[str, Array], reached: set[str]) -> None:
        reference = self.reference
        compared, causes = [], []
        for name in reference.results:
            if cause := reference.note(name):
                causes.append(cause)
            elif name not in found and not name.startswith(RESULT):
                causes.append(f"{name} has another shape than base's" if name in reached else f"it has no {name}")
            elif isinstance(found.get(name), Corner) and self.other_input:
                causes.append(f"{name} is padded, and the padded input {self.other_input} differs from base's")
            # A variant that is wrong only now and then must not pass at its second try.
            elif wrong := reference.note(f"{name} {self.variant}") or self._difference_in(name, found.get(name)):
                if self.variant is not None:
                    raise WrongOutput(reference.note(f"{name} {self.variant}", wrong))
                cause = f"base's {name} differs from run to run, as it does if its input is not seeded"
                causes.append(reference.note(name, cause))
            elif name in reference.blank:
                causes.append(f"base's {name} is constant, or holds no number")
            else:
                compared.append(name)
        if not reference.layouts:
            causes.append("the launch reaches no array, and returns none" if reference.is_known else "base has not run")
        if compared:
            self.verdict = True, ", ".join(compared) + "".join(f"; {cause}" for cause in causes)
        else:
            self.verdict = False, "; ".join(causes) or "base's launch changes no array that it can reach"

    def _difference_in(self, name: str, array: Array | None) -> str:
        layout = self.reference.layouts[name]
        shape, tolerance = layout.shape, layout.tolerance
        if array is None:
            return f"it returns no array as its {name}, and base does"
        if not isinstance(array, Corner) and math.prod(array.shape) != math.prod(shape):
            return f"its {name} has the shape {array.shape}, and base's {shape}"
        if tolerance is not None and array.tolerance is not None:
            tolerance = max(tolerance, array.tolerance)
        is_usual_rule = array.type == layout.type and self.launch.tolerance is None
        before = array.initial if layout.is_judged_by_change and is_usual_rule else None
        tolerance = self.launch.tolerance_for(tolerance or array.tolerance)
        text = difference(array, array.look(), self._accepted(name, array), tolerance, before)
        return text and f"its {name} differs from base's {text}"
