"""Reading and typing generated CSV files, against pandas.read_csv, and how that scales."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import best_times, print_header, print_row

from leastcost import read_table

ROWS = 1_000_000
PEAK_MEMORY = """
import sys
from leastcost import read_table

def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])

read_table(sys.argv[1])
before = peak()
read_table(sys.argv[2])
print((peak() - before) / 1024)
"""


def numbers(n_rows, n_columns):
    values = np.random.default_rng(0).lognormal(3, 1, (n_rows, n_columns)).round(2)
    return pl.DataFrame(values)


def payments(n_rows):
    rng = np.random.default_rng(0)
    seconds = rng.integers(1_700_000_000, 1_760_000_000, n_rows)
    return numbers(n_rows, 5).with_columns(
        id=pl.format("C-{}", pl.int_range(n_rows)),
        day=pl.from_epoch(pl.Series(seconds)).dt.date(),
        gappy=pl.when(pl.col("column_0") < 50).then("column_1"),
        **{f"count_{n}": rng.integers(0, 100, n_rows) for n in range(3)},
        **{
            f"kind_{n}": pl.Series(["card", "cash", "bank transfer"]).gather(seconds // 7**n % 3)
            for n in range(3)
        },
    )


def against_pandas(path):
    pd.set_option("mode.max_threads", pl.thread_pool_size())
    threads = f"{pl.thread_pool_size()} thread(s)"
    names = "leastcost, s", "pandas, s", "Ratio", "Target", "polars alone, unchecked"
    print_header(f"A million rows, {threads}", *names)
    mixed = payments(ROWS)
    dates = {"parse_dates": ["day"]}
    german = {"separator": ";", "decimal_comma": True, "date_format": "%d.%m.%Y"}
    for name, frame, writing, reading in [
        ("12 columns of numbers", numbers(ROWS, 12), {}, {}),
        ("14 mixed columns", mixed, {}, dates),
        ("The same, and pandas leaves dates as text", mixed, {}, {}),
        ("The same, with NA for gaps", mixed, {"null_value": "NA"}, dates),
        (
            "The same, with semicolons and decimal commas",
            mixed,
            german,
            dates | {"sep": ";", "decimal": ",", "dayfirst": True},
        ),
    ]:
        frame.write_csv(path, **writing)
        bare = {"separator": writing.get("separator", ","), "decimal_comma": "decimal" in reading}
        calls = {
            "ours": partial(read_table, path),
            "pandas": partial(pd.read_csv, path, **reading),
            "polars": partial(pl.read_csv, path, null_values=writing.get("null_value"), **bare),
        }
        ours, theirs, floor = best_times(calls).values()
        ratios = f"{theirs / ours:.1f}x", "2x", f"{theirs / floor:.1f}x"
        print_row(name, f"{ours:.2f}", f"{theirs:.2f}", *ratios)


def scaling(path):
    print_header("Ten times the", "Seconds", "Ratio", "Memory, MB", "Ratio", "Target")
    payments(10).write_csv(tiny := path.with_name("tiny.csv"))
    for name, frames in [
        ("rows: 200,000 to 2,000,000", (payments(200_000), payments(2_000_000))),
        ("columns: 500 to 5,000", (numbers(2_000, 500), numbers(2_000, 5_000))),
    ]:
        figures = []
        for frame in frames:
            frame.write_csv(path)
            seconds = best_times({"ours": partial(read_table, path)}, repeats=2)["ours"]
            memory = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, tiny, path])
            figures.append((seconds, float(memory)))
        (t0, m0), (t1, m1) = figures
        cells = f"{t0:.2f} to {t1:.2f}", f"{t1 / t0:.1f}", f"{m0:.0f} to {m1:.0f}", f"{m1 / m0:.1f}"
        print_row(name, *cells, "about 10")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if "POLARS_MAX_THREADS" in os.environ:
            against_pandas(Path(folder) / "table.csv")
            sys.exit()
        for n_threads in "12":  # polars reads the setting once, so each gets a process.
            settings = os.environ | {"POLARS_MAX_THREADS": n_threads}
            subprocess.run([sys.executable, __file__], env=settings, check=True)
        scaling(Path(folder) / "table.csv")
