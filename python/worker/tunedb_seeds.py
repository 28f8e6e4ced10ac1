"""Seeds the usual generators, so that base and every variant get the same random input."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Callable
from typing import Any

from tunedb_arrays import is_instance


def seed_generators() -> None:
    random.seed(0)
    if "numpy" in sys.modules:
        generators = __import__("numpy.random").random
        generators.seed(0)
        # `default_rng()` without a seed takes its entropy from this function.
        generators.bit_generator.randbits = random.Random(0).getrandbits
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
    # Seeding CuPy would start CUDA, so it is left to make a new generator from this variable when it needs one.
    if generators := sys.modules.get("cupy.random._generator"):
        os.environ["CUPY_SEED"] = "0"
        generators.reset_states()


def rewinders_of(scope: dict[str, Any]) -> list[Callable[[], object]]:
    """Returns a function for each generator among some variables, which puts it back into its present state."""

    def rewinder(generator: Any) -> Callable[[], object] | None:
        if is_instance(generator, "numpy.random", "Generator"):
            state = generator.bit_generator.state
            return lambda: setattr(generator.bit_generator, "state", state)
        if is_instance(generator, "numpy.random", "RandomState") or is_instance(generator, "torch", "Generator"):
            state = generator.get_state()
            return lambda: generator.set_state(state)
        if type(generator) is random.Random:
            state = generator.getstate()
            return lambda: generator.setstate(state)
        return None

    return [found for found in map(rewinder, list(scope.values())) if found]
