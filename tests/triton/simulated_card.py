"""A driver for Triton whose clock is simulated. With TRITON_INTERPRET=1 a launch's outputs are real."""

import os
import random
import types

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime import interpreter

clock_ms = 0.0
_noise = random.Random()


def spend(milliseconds):
    global clock_ms
    clock_ms += milliseconds * _noise.gauss(1, 0.002)


class Event:
    def __init__(self, enable_timing):
        assert enable_timing

    def record(self):
        self.time = clock_ms

    def elapsed_time(self, end):
        return end.time - self.time

    def synchronize(self):
        pass

    def query(self):
        return False


def synchronize():
    if os.environ.get("CONTEXT_IS_LOST"):
        raise RuntimeError("CUDA error: an illegal memory access was encountered")


driver = types.SimpleNamespace(
    get_device_interface=lambda: types.SimpleNamespace(Event=Event, synchronize=synchronize),
    get_empty_cache_for_benchmark=lambda: torch.empty(1),
    clear_cache=lambda _cache: None,
    get_current_device=lambda: 0,
    set_current_device=lambda _device: None,
    get_current_stream=lambda _device: 0,
    get_current_target=lambda: GPUTarget("cuda", 90, 32),
    get_benchmarker=lambda: __import__("triton.testing").testing.do_bench,
)
triton.runtime.driver.set_active(driver)
# The interpreter of Triton 3.2 does not know all the options that its own configs have.
getattr(interpreter, "RESERVED_KWS", []).extend(triton.Config({}).all_kwargs())
