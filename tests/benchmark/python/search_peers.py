"""Counts the variants that tunedb, Kernel Tuner and Optuna need to come within 1% of each recorded space's optimum.

The arguments are the program and the spaces' CSV files. Failed variants count. A variant that is proposed again, or
that the space lacks, costs a peer nothing.
"""

import contextlib
import csv
import json
import random
import statistics
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy
import optuna
from constraint import FunctionConstraint
from kernel_tuner.searchspace import Searchspace
from kernel_tuner.strategies import gen_adaptive_tabu_greywolf, gen_hybrid_vndx

MOST_VARIANTS, SEEDS = 400, 15
# TPE can propose known variants for ever. It is stopped after so many proposals, and credited with a find then.
MOST_PROPOSALS = 800


class Finished(Exception):
    """A search has reached the optimum, or its budget."""


class Space:
    """A recorded space, which counts the variants that one search asks for."""

    def __init__(self, path):
        header, *rows = csv.reader(Path(path).read_text().splitlines())
        self.path, self.names = path, header[: header.index("time_ms")]
        count = len(self.names)
        self.times = {tuple(map(int, row[:count])): float(row[count] or "inf") for row in rows}
        self.values = {name: sorted({one[i] for one in self.times}) for i, name in enumerate(self.names)}
        self.target = 1.01 * min(self.times.values())
        self.tried = set()

    def cost(self, variant, **_):
        variant = tuple(variant)
        time = self.times.get(variant, float("inf"))
        self.tried |= {variant} & self.times.keys()
        if time <= self.target or len(self.tried) == MOST_VARIANTS:
            raise Finished
        return min(time, sys.float_info.max)

    def median_needed(self, search):
        counts = []
        for seed in range(SEEDS):
            self.tried = set()
            random.seed(seed)
            numpy.random.seed(seed)
            with contextlib.suppress(Finished):
                search(seed)
            counts.append(len(self.tried))
        return statistics.median(counts)


def with_tunedb(space):
    flags = ["--max-variants", str(MOST_VARIANTS), "--seeds", str(SEEDS), "-j", "1", "--format", "json"]
    rows = json.loads(subprocess.check_output([sys.argv[1], "replay", space.path, *flags]))
    labels = {".".join(map("{}_{}".format, space.names, one)): one for one in space.times}
    return lambda seed: [space.cost(labels[row["variant"]]) for row in rows if row["seed"] == seed]


def with_kernel_tuner(space, strategy):
    """The strategy is Kernel Tuner's own, with its default options. Only its cost function is replaced."""
    allowed = Searchspace(space.values, [FunctionConstraint(lambda *values: values in space.times)], 1 << 30)
    strategy.CostFunc = lambda *_, **__: type("Cost", (), {"__call__": staticmethod(space.cost), "results": []})()
    return lambda _seed: strategy.tune(allowed, None, SimpleNamespace(strategy_options={}, verbose=False))


def with_optuna(space):
    """Each parameter is an integer, its value's rank, so that TPE knows their order."""

    def objective(trial):
        return space.cost(values[trial.suggest_int(name, 0, len(values) - 1)] for name, values in space.values.items())

    def search(seed):
        optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)).optimize(objective, MOST_PROPOSALS)

    return search


optuna.logging.set_verbosity(optuna.logging.CRITICAL)
print("| Space | tunedb | `hybrid_vndx` | Grey wolf | TPE |\n|---|--:|--:|--:|--:|")
table = []
for space in map(Space, sys.argv[2:]):
    peers = [with_kernel_tuner(space, strategy) for strategy in (gen_hybrid_vndx, gen_adaptive_tabu_greywolf)]
    table.append([space.median_needed(search) for search in (with_tunedb(space), *peers, with_optuna(space))])
    print(f"| {Path(space.path).stem} | " + " | ".join(map(str, table[-1])) + " |", flush=True)
print("| Geometric mean | " + " | ".join(f"{statistics.geometric_mean(one):.1f}" for one in zip(*table)) + " |")
