"""Prints the figures of `scripts/benchmark triton`. The argument is the program. Launches are simulated."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = sys.argv[1]
SOURCES = Path(__file__).parent.parent / "triton"
ARGUMENTS = ["36", *map(str, [512, 1024, 1536, 2048, 3072, 4096, 6144, 8192])]
TUNES = int(os.environ.get("TUNES", "10"))


def run(folder, cache, *prefix, imports="matmul"):
    variables = {"TRITON_CACHE_DIR": f"{folder}/{cache}", "PYTHONPATH": str(SOURCES), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [*prefix, sys.executable, "-c", f"import {imports}", *ARGUMENTS]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    return json.loads(done.stdout) if done.returncode == 0 else sys.exit(done.stderr)


def row(task, ours, theirs):
    print(f"| {task} | {ours:.2f} | {theirs:.2f} | {f'{ours / theirs:.2f}' if theirs else ''} |", flush=True)


with tempfile.TemporaryDirectory() as folder:
    theirs, ours = run(folder, "theirs"), run(folder, "ours", PROGRAM, "triton", "--")
    print("| 36 configs at 8 sizes | tunedb | Triton | Ratio |\n|---|--:|--:|--:|")
    row("Seconds", ours["seconds"], theirs["seconds"])
    row("Simulated seconds on the card", ours["card_seconds"], theirs["card_seconds"])
    row("The worst winner's slowdown, in percent", 100 * ours["slowdown"], 100 * theirs["slowdown"])
    row("Microseconds for a launch afterwards", 1e6 * ours["launch"], 1e6 * theirs["launch"])
    row("Seconds in a second process", run(folder, "ours", PROGRAM, "triton", "--")["seconds"], theirs["seconds"])
    with open(f"{folder}/table.py", "w") as table:
        subprocess.run([PROGRAM, "dispatch", "--emit", "triton"], cwd=folder, stdout=table, check=True)
    shipped = run(folder, "ours", imports="table, matmul")
    row("Microseconds for a launch with the emitted module", 1e6 * shipped["launch"], 1e6 * theirs["launch"])
    again = [run(folder, "ours", PROGRAM, "triton", "--db", f"{tune}.db", "--") for tune in range(1, TUNES)]
    print(f"| Different tables in {TUNES} tunes | {len({str(one['winners']) for one in [ours, *again]})} | | |")
