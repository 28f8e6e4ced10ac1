"""A user's program, with a kernel that accumulates in place. The variables that it reads plant faults in it."""

import ctypes
import os
import sys
import time

import simulated_card
import torch
import triton
import triton.language as tl

BLOCKS = [int(block) for block in os.environ.get("BLOCKS", "8 16 32 64 128").split()]
WRONG = int(os.environ.get("WRONG", "128"))


def simulate(arguments):
    """The best block is half the size, and the number of warps makes no difference."""
    block, size = arguments["BLOCK"], arguments["n"]
    with open("launches", "a") as log:
        print(block, size, file=log)
    if block == int(os.environ.get("FAULTY", "0")):
        fault = os.environ["FAULT"]
        if fault == "crash":
            ctypes.string_at(0)
        time.sleep(60 * (fault == "hang"))
        os.environ["CONTEXT_IS_LOST"] = "1"
    simulated_card.spend(0.01 if block == WRONG else 0.1 * max(2 * block / size, size / 2 / block))


def prune(configs, arguments, **_):
    return [config for config in configs if config.kwargs["BLOCK"] != 32 or arguments["n"] != 60]


@triton.autotune(
    [triton.Config({"BLOCK": block}, num_warps=warps, pre_hook=simulate) for block in BLOCKS for warps in (8, 4)],
    key=["n"],
    reset_to_zero=["total"],
    prune_configs_by={"early_config_prune": prune},
)
@triton.heuristics({"SKIPS": lambda arguments: arguments["BLOCK"] == WRONG})
@triton.jit
def add_into(x, y, total, n, BLOCK: tl.constexpr, SKIPS: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < n - SKIPS
    values = tl.load(x + places, inside, other=0)
    tl.store(y + places, tl.load(y + places, inside) + values, inside)
    tl.atomic_add(total, tl.sum(values))


for n in map(int, sys.argv[1:]):
    scale = float(os.environ.get("SCALE", "1"))
    storage = scale * torch.arange(2.0 * n)
    x, y, total = storage[:n], storage[n:], torch.zeros(1)
    add_into[lambda meta, n=n: (triton.cdiv(n, meta["BLOCK"]),)](x, y, total, n)
    is_right = torch.equal(y, scale * (2 * torch.arange(float(n)) + n)) and total == x.sum()
    print(n, add_into.best_config.kwargs["BLOCK"], add_into.best_config.num_warps, bool(is_right))
sys.exit(int(os.environ.get("EXIT", "0")))
