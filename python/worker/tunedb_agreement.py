"""Compares the contents of two arrays."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tunedb_arrays import TOLERANCES, Array, Contents, chunks

_LEAST_MASK = 1e4
# This share of float32's tolerance still covers a dozen roundings.
_ROUNDING_SHARE = 2e-3


def equal_places(a: Contents, b: Contents) -> Contents:
    return (a == b) | ((a != a) & (b != b))


def are_equal(a: Contents, b: Contents) -> bool:
    return len(a) == len(b) and all((a[at] == b[at]).all() or equal_places(a[at], b[at]).all() for at in chunks(a))


def is_blank(contents: Contents) -> bool:
    """Tells whether a wrong kernel could well give these contents too, because they are constant or hold no number."""
    if len(contents) == 1:
        return not 0 < abs(contents[0].item()) < math.inf
    has_numbers = "bool" in str(contents.dtype) or any((abs(contents[at]) < math.inf).any() for at in chunks(contents))
    return not has_numbers or all((contents[at] == contents[0]).all() for at in chunks(contents))


def _mean_size(array: Array, contents: Contents, before: Contents = None) -> float:
    """Returns the mean magnitude of some contents, or of their change from `before`.

    A large value that recurs exactly is a mask, such as -1e9, and would hide every error in the others.
    """

    def finite_sizes() -> Iterator[Contents]:
        parts = (abs(array.widened(contents[at]) - (0 if before is None else before[at])) for at in chunks(contents))
        return (sizes[sizes < math.inf] for sizes in parts)

    greatest = max((float(sizes.max()) for sizes in finite_sizes() if len(sizes)), default=0)
    has_mask = greatest >= _LEAST_MASK and sum(int((sizes == greatest).sum()) for sizes in finite_sizes()) > 1
    limit = greatest if has_mask else math.inf
    return sum(float(sizes[sizes < limit].sum()) for sizes in finite_sizes()) / len(contents)


def has_clear_change(array: Array, result: Contents) -> bool:
    """Tells whether a launch has moved an array's floats by more than rounding. Narrow floats round too coarsely."""
    if array.tolerance is None or array.tolerance > TOLERANCES["float32"]:
        return False
    result = array.to_device(result)
    return _mean_size(array, result, array.initial) > _ROUNDING_SHARE * array.tolerance * _mean_size(array, result)


def _index_text(place: int, shape: list[int]) -> str:
    index = []
    for size in reversed(shape):
        place, rest = divmod(place, size)
        index.append(rest)
    return str(index[::-1] or [0])


def difference(
    array: Array, found: Contents, accepted: list[Contents], tolerance: float | None, before: Contents = None
) -> str:
    """Says where and by how much `found` differs from base's contents, or returns "" if it agrees.

    Each element must agree with that of one of the `accepted` contents. A float may differ by `tolerance` of its own
    size plus the mean size of base's, since a sum near zero has the rounding error of its large terms. If base has
    updated the array from `before`, the change must agree in the same way, since it may be far smaller than the value.
    """
    accepted = list(map(array.to_device, accepted))
    if are_equal(found, accepted[0]):
        return ""
    scale = 0.0 if tolerance is None else _mean_size(array, accepted[-1])
    mean_change = 0.0 if before is None else _mean_size(array, accepted[-1], before)
    count, first = 0, 0
    for at in chunks(found):
        is_wrong = True
        for contents in accepted:
            agrees = equal_places(found[at], contents[at])
            if tolerance is not None:
                seen, expected = array.widened(found[at]), array.widened(contents[at])
                gap = abs(seen - expected)
                allowed = tolerance * (abs(expected) + scale)
                is_near = (gap <= allowed) & (gap < math.inf)
                if before is not None:
                    of_change = tolerance * (abs(expected - before[at]) + mean_change)
                    is_near &= ~(gap > of_change + _ROUNDING_SHARE * allowed)
                agrees |= is_near
            is_wrong = ~agrees & is_wrong
        wrong: Contents = is_wrong
        if count == 0 and wrong.any():
            first = at.start + int((wrong * 1).argmax())
        count += int(wrong.sum())
    if count == 0:
        return ""
    shape = array.shape if math.prod(array.shape) == len(found) else [len(found)]
    seen, expected = found[first].item(), accepted[-1][first].item()
    values = f"{seen} for {expected}" if tolerance is None else f"{seen:.7g} for {expected:.7g}"
    return f"in {count} of {len(found)} elements; at {_index_text(first, shape)} it has {values}"
