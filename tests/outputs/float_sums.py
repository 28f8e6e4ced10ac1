"""Real kernels whose variants add the same floats in another order. Every variant is right."""

import numpy as np

import tunedb


def normal(*shape, dtype=np.float32):
    return np.random.standard_normal(shape).astype(dtype)


@tunedb.benchmark(parameters={"step": [4096, 16, 256]}, axes={"dtype": [np.float32, np.float64]})
def split_product(step, dtype):
    a, b = normal(16, 4096, dtype=dtype), normal(4096, 16, dtype=dtype)
    return lambda: sum(a[:, k : k + step] @ b[k : k + step] for k in range(0, 4096, step))


@tunedb.benchmark(parameters={"block": [1 << 18, 64, 4096]})
def prefix_sum(block):
    values = normal(1 << 18)

    def launch():
        sums = values.reshape(-1, block).cumsum(axis=1)
        sums[1:] += sums[:-1, -1].cumsum()[:, None]
        return sums.ravel()

    return launch


@tunedb.benchmark(parameters={"lanes": [1, 8, 64]}, axes={"dtype": [np.float16, np.float32]})
def normalization(lanes, dtype):
    rows = normal(8, 1024, dtype=dtype)
    return lambda: rows / np.sqrt((rows * rows).reshape(8, lanes, -1).sum(axis=2).sum(axis=1, keepdims=True))
