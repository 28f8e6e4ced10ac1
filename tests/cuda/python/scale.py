"""A simulated launch takes a microsecond for each thread of a block, so base takes 12.5 and the best variant 8.5."""

import cupy

import tunedb
import tunedb.cuda


@tunedb.benchmark(parameters={"threads": [12, 13, 14, 11, 10, 8, 9, 15, 16, 17]}, device="gpu")
def scale(threads):
    kernel = cupy.RawKernel("", "scale")
    data = cupy.empty(1 << 28, dtype="int32")
    return tunedb.cuda.timed(lambda: kernel((500,), (threads,), (data,)), "cupy")
