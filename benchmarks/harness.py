"""What the benchmarks share: public data, side-by-side timing and Markdown tables."""

import os
import sys
import time
from pathlib import Path

import numpy as np


def data_folder():
    if "LEASTCOST_DATA" not in os.environ:
        sys.exit("Set LEASTCOST_DATA to the folder of public tables: see docs/benchmarks.md.")
    return Path(os.environ["LEASTCOST_DATA"])


def best_times(calls, repeats=3):
    """The least time that each call took, in seconds, with the calls taking turns.

    Set BENCHMARK_CLOCK=cpu to count processor time, for one-thread runs on a busy machine.
    """
    clock = time.process_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else time.perf_counter
    best = dict.fromkeys(calls, np.inf)
    for _ in range(repeats):
        for name, call in calls.items():
            start = clock()
            call()
            best[name] = min(best[name], clock() - start)
    return best


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)
