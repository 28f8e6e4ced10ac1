"""A matrix product that Triton really compiles for sm_90. Its launches are simulated, and take their time for real.

The arguments are the number of configs and the sizes. It prints one line of JSON.
"""

import itertools
import json
import math
import sys
import time
import types
import zlib

import simulated_card
import torch
import triton
import triton.language as tl

TILES = [(64, 64), (128, 128), (128, 256), (64, 128), (128, 64), (64, 256)]
CONFIGS = [
    triton.Config({"ROWS": rows, "COLUMNS": columns, "DEPTH": depth}, num_warps=warps, num_stages=stages)
    for (depth, stages), warps, (rows, columns) in itertools.product([(128, 4), (64, 3), (32, 4)], (8, 4), TILES)
]
H100_SHARED_BYTES = 232448
CLEARING_MS = 0.08


def milliseconds(n, rows, columns, depth, warps):
    """Large tiles are more efficient, but fill the 132 SMs less evenly. Each config also has a bias of up to 8%."""
    waves = math.ceil(triton.cdiv(n, rows) * triton.cdiv(n, columns) / 132)
    bias = 1 + zlib.crc32(repr((rows, columns, depth, warps)).encode()) % 80 / 1000
    return 0.005 + waves * n * (rows * columns + 48 * (rows + columns)) * bias / 3.5e9


def launcher_for(_source, compiled):
    def launch(*arguments):
        a, b, c, n, rows, columns, depth = arguments[-7:]
        torch.mul(a, b, out=c)
        simulated_card.spend(milliseconds(n, rows, columns, depth, compiled.num_warps))

    return launch


def wait(_event=None):
    global waited_ms
    time.sleep((simulated_card.clock_ms - waited_ms) / 1e3)
    waited_ms = simulated_card.clock_ms


def clear_cache(_cache=None):
    simulated_card.spend(CLEARING_MS)


waited_ms = 0.0
simulated_card.Event.synchronize = simulated_card.synchronize = wait
vars(simulated_card.driver).update(
    launcher_cls=launcher_for,
    clear_cache=clear_cache,
    get_empty_cache_for_benchmark=lambda: types.SimpleNamespace(zero_=clear_cache),
    utils=types.SimpleNamespace(
        get_device_properties=lambda _device: {"max_shared_mem": H100_SHARED_BYTES},
        load_binary=lambda *_: (1, 1, 64, 0, 1024),
        unload_module=lambda _module: None,
    ),
)


@triton.autotune(CONFIGS[: int(sys.argv[1])], key=["n"])
@triton.jit
def product(a, b, c, n, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    steps = tl.arange(0, DEPTH)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for k in range(0, n, DEPTH):
        left = tl.load(a + rows[:, None] * n + k + steps)
        right = tl.load(b + (k + steps)[:, None] * n + columns)
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns, total.to(tl.float16))


def milliseconds_of(config, n):
    return milliseconds(n, *config.kwargs.values(), config.num_warps)


def fits(config):
    rows, columns, depth = config.kwargs.values()
    return 2 * (rows + columns) * depth * config.num_stages <= H100_SHARED_BYTES


tensors = [torch.rand(64, dtype=torch.float16) for _ in range(3)]
start, winners, slowdowns = time.perf_counter(), [], []
for n in map(int, sys.argv[2:]):
    product[(1, 1)](*tensors, n)
    winners.append([*product.best_config.kwargs.values(), product.best_config.num_warps])
    best = min(milliseconds_of(config, n) for config in product.configs if fits(config))
    slowdowns.append(milliseconds_of(product.best_config, n) / best - 1)
seconds, card_seconds = time.perf_counter() - start, simulated_card.clock_ms / 1e3

launches = []
for _ in range(3000):
    start = time.perf_counter()
    product[(1, 1)](*tensors, n)
    launches.append(time.perf_counter() - start)
figures = {"seconds": seconds, "card_seconds": card_seconds, "slowdown": max(slowdowns), "launch": min(launches)}
print(json.dumps({"winners": winners, **figures}))
