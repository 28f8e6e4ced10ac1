"""Prints the figures of scripts/benchmark-python. The arguments are the program and the parts to measure."""

import json
import math
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
PROGRAM = sys.argv[1]
SEEDS = int(os.environ.get("SEEDS", "9"))
SECONDS = int(os.environ.get("SEARCH_SECONDS", "60"))
STRATEGY = "adaptive_tabu_greywolf"


def run(space, *command):
    """Runs a command with an empty cache of kernels. Returns its start, its seconds and its output."""
    with tempfile.TemporaryDirectory() as cache:
        (libraries := Path(cache, "site-packages")).mkdir()
        (libraries / "slow_library.py").write_text("import time; time.sleep(1)")
        environment = {**os.environ, "SPACE": space, "XDG_CACHE_HOME": cache, "PYTHONDONTWRITEBYTECODE": "1"}
        environment["PYTHONPATH"] = str(libraries)
        start = time.time()
        done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return start, time.time() - start, done.stdout


def with_tunedb(space, *arguments, file="with_tunedb.py"):
    """Returns the seconds, and each variant's cost with the seconds after which it was first stored."""
    with tempfile.TemporaryDirectory() as folder:
        start, seconds, _ = run(space, PROGRAM, *arguments, "-f", HERE / file, "--db", f"{folder}/db")
        database = sqlite3.connect(f"{folder}/db")
        ends = dict(database.execute("SELECT variant, min(finished) FROM trial GROUP BY variant"))
        costs = dict(database.execute("SELECT variant, 1 / speedup FROM speedups WHERE variant != 'base'"))
    return seconds, {variant: (costs.get(variant, math.inf), end - start) for variant, end in ends.items()}


def with_kernel_tuner(space, *arguments):
    start, seconds, output = run(space, sys.executable, HERE / "with_kernel_tuner.py", *arguments)
    rows = reversed(json.loads(output.splitlines()[-1]))
    return seconds, {row["variant"]: (row["cost"], row["finished"] - start) for row in rows}


def row(task, ours, theirs=None):
    beside = f"{theirs:.2f} | {ours / theirs:.2f}" if theirs else " | "
    print(f"| {task} | {ours:.2f} | {beside} |", flush=True)


def overhead():
    seconds, tried = with_tunedb("36", "run", file="empty.py")
    row("Milliseconds for each variant of a launch that does nothing", 1e3 * seconds / len(tried))


def slow_import():
    times = [with_tunedb("36", "search", file="slow_import.py")[0] for _ in range(3)]
    row("Seconds for a search of 4 variants in 2 states with an import of 1 s", statistics.median(times))


def sweep():
    rounds = [
        (
            with_tunedb("36", "run")[0],
            with_kernel_tuner("36", "brute_force", 0, 0)[0],
            with_tunedb("36", "run", "--tolerance", "none")[0],
        )
        for _ in range(5)
    ]
    ours, theirs, unchecked = map(statistics.median, zip(*rounds))
    row("Seconds for a sweep of 36 variants, the median of five", ours, theirs)
    row("The same beside tunedb with --tolerance none", ours, unchecked)


def search():
    """The eight leaders of every search are measured again in turns, which says what is within 2% of the best.

    tunedb's time is that until it first stored such a variant, and then the whole of its verification.
    """
    limit = ("--time-limit", SECONDS // 2, "--max-variants", 1000)
    ours, verifying = [], []
    for seed in range(SEEDS):
        seconds, tried = with_tunedb("1152", "search", "--seed", seed, *limit)
        ours.append(tried)
        verifying.append(seconds - max(end for _, end in tried.values()))
    theirs = [with_kernel_tuner("1152", STRATEGY, seed, SECONDS)[1] for seed in range(SEEDS)]
    leaders = {variant for tried in ours + theirs for variant in sorted(tried, key=tried.get)[:8]} - {"base"}
    chosen = [word for variant in sorted(leaders) for word in ("--variant", variant)]
    judged = with_tunedb("1152", "run", "--repeat", 9, *chosen)[1]
    best = min(judged.values())[0]
    row("Seconds that verifying takes", statistics.median(verifying))
    for margin in (0.02, 0.05):
        good = {variant for variant, (cost, _) in judged.items() if cost <= (1 + margin) * best}
        each = [
            [min((tried[variant][1] for variant in good & tried.keys()), default=math.inf) for tried in side]
            for side in (ours, theirs)
        ]
        each[0] = [found + more for found, more in zip(each[0], verifying)]
        row(f"Seconds to within {margin:.0%} among 1,152 variants ({len(good)} are)", *map(statistics.median, each))
        print("|   each seed | " + " | ".join(" ".join(f"{s:.0f}" for s in side) for side in each) + " | |")


print("| Python | tunedb | Kernel Tuner | Ratio |\n|---|--:|--:|--:|")
for part in sys.argv[2:] or ("overhead", "import", "sweep", "search"):
    {"overhead": overhead, "import": slow_import, "sweep": sweep, "search": search}[part]()
