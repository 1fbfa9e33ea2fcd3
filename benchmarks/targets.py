"""What the benchmarks share: clocks, C baselines, and an exit status that tells of a miss."""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MISSED = []


def judge(work, figure, unit="×", *, least=-math.inf, most=math.inf, detail=""):
    """Print a figure beside its target, and remember it if it misses."""
    met = least <= figure <= most
    target = f"≥ {least:g}" if most == math.inf else f"≤ {most:g}"
    verdict = f"{'meets' if met else 'MISSES'} {target}{unit}"
    print(f"{work:<58}{figure:9.2f}{unit:<4}{verdict:<18}{detail}", flush=True)
    if not met:
        MISSED.append(work)


def finish():
    """End the script, with status 1 if any target was missed."""
    sys.exit(f"Missed: {'; '.join(MISSED)}" if MISSED else 0)


def timed(work, repeats=7, clock=time.perf_counter):
    """The median time of warm calls, and the result. A single call is not warmed up.

    Short work is repeated for two seconds, which outlast a burst of other work on the machine.
    """
    times, until = [], -math.inf
    if repeats > 1:
        work()
        until = clock() + 2
    while len(times) < repeats or clock() < until:
        began = clock()
        result = work()
        times.append(clock() - began)
    return np.median(times), result


def run_c(name, *arguments):
    """What a C program of this folder prints. It needs a compiler called cc."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name(f"{name}.c"), Path(folder, name)
        subprocess.run(["cc", "-O3", "-march=native", source, "-lm", "-o", program], check=True)
        return subprocess.check_output([program, *map(str, arguments)], text=True)
