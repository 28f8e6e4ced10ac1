"""Stands in for the part of CuPy that the example and the timer use. Kernels run on the CPU, with simulated times."""

import ctypes
import subprocess
import tempfile
import types

import numpy
from numpy import float32, int32  # noqa: F401


class ndarray(numpy.ndarray):  # noqa: N801
    """An array on the card."""

    def get(self):
        return numpy.asarray(self)


def on_card(function):
    return lambda *arguments, **keywords: function(*arguments, **keywords).view(ndarray)


arange, asarray, ones, zeros = map(on_card, (numpy.arange, numpy.asarray, numpy.ones, numpy.zeros))


class Card:
    """Has two simulated clocks in milliseconds: the host's, and the time at which the queued work will end."""

    host = 0.0
    queue_end = 0.0
    end_of_other_stream = 0.0
    is_warm = False

    def enqueue(self, milliseconds):
        self.queue_end = max(self.queue_end, self.host) + milliseconds

    def synchronize(self):
        self.host = max(self.host, self.queue_end, self.end_of_other_stream)


card = Card()

WRAPPER = """
struct { int x; } blockIdx, blockDim, threadIdx;
#define __global__
%s
extern "C" void run_grid(int blocks, int threads, float a, const float* x, const float* y, float* out, int n) {
  blockDim.x = threads;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x)
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) %s(a, x, y, out, n);
}"""


class RawKernel:
    def __init__(self, source, name, options):
        with tempfile.NamedTemporaryFile(suffix=".so") as library:
            command = ["g++", "-xc++", "-shared", "-fPIC", *options, "-", "-o", library.name]
            subprocess.run(command, input=WRAPPER % (source, name), text=True, check=True)
            self.library = ctypes.CDLL(library.name)

    def __call__(self, grid, block, arguments):
        a, *arrays, n = arguments
        self.library.run_grid(*grid, *block, ctypes.c_float(a), *(array.ctypes for array in arrays), int(n))
        card.host += 0.5  # This is longer than one clearing of the cache takes.
        card.enqueue(grid[0] * (0.5 if card.is_warm else 1))
        card.is_warm = True


class CacheBuffer:
    def fill(self, _value):
        card.enqueue(0.08)
        card.is_warm = False


def empty(count, dtype):
    assert count * numpy.dtype(dtype).itemsize >= 50 << 20
    return CacheBuffer()


class Event:
    def record(self):
        card.enqueue(0)
        self.time = card.queue_end

    def synchronize(self):
        card.host = max(card.host, self.time)

    @property
    def done(self):
        return self.time <= card.host


def get_elapsed_time(start, end):
    assert end.done
    return end.time - start.time


cuda = types.SimpleNamespace(
    Event=Event,
    get_elapsed_time=get_elapsed_time,
    Device=lambda: types.SimpleNamespace(attributes={"L2CacheSize": 50 << 20}, synchronize=card.synchronize),
)
