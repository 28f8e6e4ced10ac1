"""Four variants in two states, behind a library whose import takes a second."""

import numpy as np
import slow_library  # noqa: F401

import tunedb


@tunedb.benchmark(parameters={"tile": [1024, 16, 32, 64, 128]}, axes={"n": [512, 1024]})
def transpose(tile, n):
    a, b = np.random.rand(n, n), np.empty((n, n))

    def launch():
        for i in range(0, n, tile):
            b[:, i : i + tile] = a[i : i + tile].T

    return launch
