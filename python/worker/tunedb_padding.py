"""Tells an array that is padded to a tile from one whose whole layout depends on the parameters."""

from __future__ import annotations

import itertools


def is_padded(shape: list[int], base_shape: list[int], parameters: dict[str, int], of_base: dict[str, int]) -> bool:
    """Tells whether each extent that differs from base's is one size, rounded up to another tile or plus a pad.

    An array with an element for each tile, or with one tile's worth of them, is neither.
    """
    single = [(value, of_base[name]) for name, value in parameters.items() if name in of_base]
    steps = single + [(a * c, b * d) for (a, b), (c, d) in itertools.combinations(single, 2)]

    def explains(extent: int, base_extent: int, step: int, base_step: int) -> bool:
        if extent - step == base_extent - base_step > max(step, base_step):
            return True
        if not (step and base_step) or extent % step or base_extent % base_step:
            return False
        have_a_size_in_common = max(extent - step, base_extent - base_step) < min(extent, base_extent)
        return have_a_size_in_common and extent // step != base_extent // base_step

    return len(shape) == len(base_shape) and all(
        extent == base_extent or any(explains(extent, base_extent, *pair) for pair in steps)
        for extent, base_extent in zip(shape, base_shape)
    )
