"""What the benchmarks share: public data, side-by-side timing and Markdown tables."""

import os
import sys
import time
from pathlib import Path

import numpy as np

# The tables with published costs. No default was chosen on those that are set aside.
COST_TABLES = ["bank_marketing", "credit_gmsc", "credit_hmeq", "german_credit", "telco_churn"]
COST_TABLES_SET_ASIDE = ["churn_iran", "credit_taiwan", "heart_statlog"]


def data_folder():
    if "LEASTCOST_DATA" not in os.environ:
        sys.exit("Set LEASTCOST_DATA to the folder of public tables: see docs/benchmarks.md.")
    return Path(os.environ["LEASTCOST_DATA"])


def public_table(name):
    """A table such as "uci/iris", as a polars frame whose outcomes are in `y`."""
    import polars as pl

    return pl.read_parquet(data_folder() / f"{name}.parquet")


def public_frame(name):
    """The same as a pandas frame, which a peer's own environment can read."""
    import pandas as pd

    return pd.read_parquet(data_folder() / f"{name}.parquet")


def features_and_codes(name):
    """A pandas frame without the outcomes and the costs, and the outcomes as codes from 0."""
    frame = public_frame(name)
    y = frame.pop("y").factorize(sort=True)[0]
    return frame.loc[:, ~frame.columns.str.startswith("cost_")], y


def uci_tables():
    """Each UCI table's name, and whether it is set aside, as every third one is."""
    names = sorted(path.stem for path in (data_folder() / "uci").glob("*.parquet"))
    return {name: position % 3 == 2 for position, name in enumerate(names)}


def run_parts(*parts):
    """Call the functions that the command line names, or else all of them."""
    by_name = {part.__name__: part for part in parts}
    if set(sys.argv[1:]) - set(by_name):
        sys.exit(f"The parts are: {', '.join(by_name)}.")
    for name in sys.argv[1:] or by_name:
        by_name[name]()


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
