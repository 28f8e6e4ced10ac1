"""Stands in for the part of CuPy that scale.py and the timer use, over the simulated CUDA runtime."""

import ctypes
import types

runtime = ctypes.CDLL("libcudart.so.13")
runtime.cudaGetErrorString.restype = ctypes.c_char_p


def call(function, *arguments):
    if status := getattr(runtime, function)(*arguments):
        raise RuntimeError(runtime.cudaGetErrorString(status).decode())


class Dim3(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint) for name in "xyz"]


class RawKernel:
    def __init__(self, _source, name):
        self.handle = ctypes.create_string_buffer(name.encode())
        getattr(runtime, "__cudaRegisterFunction")(None, self.handle, None, self.handle, 0, *[None] * 5)

    def __call__(self, grid, block, _arguments):
        call("cudaLaunchKernel", self.handle, Dim3(*grid, 1, 1), Dim3(*block, 1, 1), None, ctypes.c_size_t(), None)


# As CuPy's pool does, this keeps the memory of arrays that are gone: a list of pointers for each size.
pool = {}


class Array:
    pointer = None

    def __init__(self, size):
        self.size, self.spare = ctypes.c_size_t(size), pool.setdefault(size, [])
        pointer = self.spare.pop() if self.spare else ctypes.c_void_p()
        if not pointer:
            call("cudaMalloc", ctypes.byref(pointer), self.size)
        self.pointer = pointer

    def __del__(self):
        if self.pointer:
            self.spare.append(self.pointer)

    def fill(self, value):
        call("cudaMemset", self.pointer, value, self.size)


def empty(count, dtype):
    assert dtype == "int32"
    return Array(4 * count)


class Event:
    def __init__(self):
        self.handle = ctypes.c_void_p()
        call("cudaEventCreate", ctypes.byref(self.handle))

    def record(self):
        call("cudaEventRecord", self.handle, None)

    def synchronize(self):
        call("cudaEventSynchronize", self.handle)

    # The simulated host takes no time, so it is always ahead of the card.
    done = False


def get_elapsed_time(start, end):
    milliseconds = ctypes.c_float()
    call("cudaEventElapsedTime", ctypes.byref(milliseconds), start.handle, end.handle)
    return milliseconds.value


cuda = types.SimpleNamespace(
    Event=Event,
    get_elapsed_time=get_elapsed_time,
    Device=lambda: types.SimpleNamespace(
        attributes={"L2CacheSize": 50 << 20}, synchronize=lambda: call("cudaDeviceSynchronize")
    ),
)
