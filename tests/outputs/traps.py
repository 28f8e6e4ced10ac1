"""Benchmarks with planted variants. Each time is simulated, so that a wrong variant would win if it were not caught.

A variant whose name begins with "right" must pass, and "right_fast" must win. Every other one must fail.
"""

import threading
import time
import types

import numpy as np

import tunedb

SECONDS = {"plain": 8e-3, "right": 6e-3, "right_fast": 4e-3}


def timed(kind, **results):
    return {"time": SECONDS.get(kind, 1e-3), **results}


@tunedb.benchmark(parameters={"kind": ["plain", "right_fast", "idle", "tail", "nan", "spoils_input"]}, axes={"n": [99]})
def earlier_result(kind, n):
    x = np.random.default_rng().random(n, dtype=np.float32)
    y = 2 * x

    def launch():
        if kind != "idle":
            end = n - 1 if kind == "tail" else n
            y[:end] = 2 * x[:end]
        if kind == "nan":
            y[7] = np.nan
        if kind == "spoils_input":
            x[:] = 0
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast"]})
def sorts_in_place(kind):
    data = np.random.randint(0, 1000, 500)

    def launch():
        was_sorted = (data[:-1] <= data[1:]).all()
        data.sort()
        return {"time": 1e-4} if kind == "right" and was_sorted else timed(kind)

    launch()
    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right_fast", "now_and_then", "only_at_first"]})
def unsteady(kind):
    x, y, calls = np.arange(50), np.zeros(50, int), []

    def launch():
        calls.append(1)
        if kind != "only_at_first" or len(calls) == 1:
            y[:] = x + (kind == "now_and_then" and len(calls) % 7 > 1)
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right_fast", "leaves_thread"]})
def background(kind):
    x, y = np.arange(9.0), np.zeros(9)

    def later():
        time.sleep(0.5)
        y[:] = x

    def launch():
        if kind == "leaves_thread":
            threading.Thread(target=later, daemon=True).start()
        else:
            y[:] = x
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast", "forgets_to_clear"]})
def histogram(kind):
    keys, bins = np.random.randint(0, 8, 300), np.zeros(16, int)
    staging = np.zeros(300, int)
    tmp = np.zeros(4)

    def launch():
        tmp[:] = len(kind)
        if kind == "right":
            staging[:] = keys
        if kind != "forgets_to_clear":
            bins[:] = 0
        np.add.at(bins, keys, 1)
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast", "spoils_border"]})
def stencil(kind):
    x = np.random.rand(40)
    y = x.copy()

    def launch():
        y[1:-1] = (x[:-2] + x[2:]) / 2
        if kind in ("right", "spoils_border"):
            y[0] = x[0] if kind == "right" else 0
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast", "half", "nothing"]})
def returns(kind):
    x = np.random.rand(100_000).astype(np.float32)
    sums = {"right": lambda: x.cumsum()[-1:], "right_fast": lambda: x.reshape(100, -1).sum(0).sum(keepdims=True)}
    sums |= {"plain": lambda: x.sum(keepdims=True), "half": lambda: x[::2].sum(keepdims=True), "nothing": lambda: None}
    return lambda: timed(kind, total=sums[kind]())


@tunedb.benchmark(parameters={"kind": ["plain", "right_fast", "idle"]})
def named(kind):
    x, y, log, state = np.arange(9.0), np.zeros(9), np.zeros(9), []

    def launch():
        assert state.pop() == "reset"
        log[:] = len(kind)
        if kind != "idle":
            y[:] = x
        return timed(kind)

    return tunedb.Launch(launch, outputs=[y], reset=lambda: state.append("reset"))


@tunedb.benchmark(
    variants=[
        {"kind": kind, "tile": tile}
        for kind, tile in [("plain", 64), ("right", 16), ("right_fast", 48), ("no_last_tile", 56), ("idle", 40)]
    ]
)
def padded(kind, tile):
    n = 1000
    size = -(-n // tile) * tile
    x, y, head, per_tile = np.zeros((3, size)), np.zeros((3, size)), np.zeros(4), np.zeros(size // tile)
    x[:, :n] = np.random.rand(3, n)
    y[:] = 2 * x + 1

    def launch():
        end = {"no_last_tile": n // tile * tile, "idle": 0}.get(kind, size)
        y[:, :end] = 2 * x[:, :end] + 1
        head[:], per_tile[:] = x[0, :4], x[0].reshape(-1, tile).sum(1)
        return timed(kind, pitched=np.pad(x[:, :n], [(0, 0), (0, tile)]))

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast", "idle", "half", "twice"]})
def small_step(kind):
    weights, gradient = np.random.randn(2, 999).astype(np.float32)

    def launch():
        end = {"idle": 0, "half": 500}.get(kind, 999)
        steps = {"right": [5e-5, 5e-5], "right_fast": [2.5e-5] * 4, "twice": [1e-4, 1e-4]}.get(kind, [1e-4])
        for step in steps:
            weights[:end] -= np.float32(step) * gradient[:end]
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast", "half"]})
def assigned(kind):
    model = types.SimpleNamespace(x=np.random.rand(60), y=None, cache=None, tile=None)

    def launch():
        if model.cache is None:
            model.cache = np.random.rand(9) * len(kind)
        model.tile = np.random.rand(len(kind) + 9 * (kind != "plain"))
        model.y = 2 * model.x * (np.arange(60) < (30 if kind == "half" else 60))
        return timed(kind)

    return launch


@tunedb.benchmark(parameters={"kind": ["plain", "right", "right_fast", "half"]})
def swapped(kind):
    old, new = np.random.rand(60), np.zeros(60)

    def launch():
        nonlocal old, new
        end = 30 if kind == "half" else 60
        new[:end] = old[:end] / 2 + 0.1
        old, new = new, old
        return timed(kind)

    return launch
