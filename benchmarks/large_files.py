"""Generated payments in large files, and what the scaling benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from generated import interactions
from scipy.special import expit, logit

COSTS = """cost in EUR,if 0,if 1
do approve,0,amount + 15
do review,4,4
do block,0.2 * amount + 10,0
"""
_BLOCK = 250_000


def folder():
    """Where the files are kept between runs. They take 8 GB."""
    path = Path(sys.argv[1] if len(sys.argv) > 1 else "large-files").resolve()
    path.mkdir(exist_ok=True)
    (path / "costs.csv").write_text(COSTS)
    return path


def payments(n_rows, n_columns, seed, with_text):
    """About 4% are fraud. `with_text` makes three of the columns an identifier and categories."""
    rng = np.random.default_rng([seed, 1])
    X, _, p = interactions(n_rows, seed, n_columns - 1 - 3 * with_text)
    columns = {f"x{i}": column.round(4) for i, column in enumerate(X.T)}
    columns["amount"], odds = rng.lognormal(4, 1, n_rows).round(2), logit(p) - 5.5
    if with_text:
        shop, channel = rng.integers(200, size=n_rows), rng.integers(3, size=n_rows)
        odds += 0.7 * np.sin(shop) + 0.5 * (channel == 0)
        columns = {
            "payment": f"p{seed}-" + pl.Series(np.arange(n_rows)).cast(pl.String),
            **columns,
            "shop": "s" + pl.Series(shop).cast(pl.String),
            "channel": pl.Series(["web", "app", "till"]).gather(channel),
        }
    return pl.DataFrame(columns | {"fraud": (rng.random(n_rows) < expit(odds)).astype(np.int8)})


def table(name, n_rows, n_columns, *, with_text=False, labelled=True, seed=0):
    """A CSV file of payments, written unless it is there."""
    path = folder() / name
    if not path.exists():
        with path.with_suffix(".partial").open("wb") as file:
            for start in range(0, n_rows, _BLOCK):
                rows = payments(min(_BLOCK, n_rows - start), n_columns, seed + start, with_text)
                (rows if labelled else rows.drop("fraud")).write_csv(file, include_header=not start)
        path.with_suffix(".partial").rename(path)
    return path


def history(millions):
    return table(f"history-{millions}m.csv", millions * 10**6, 30)


def new_cases(millions):
    return table(
        f"new-{millions}m.csv", millions * 10**6, 20, with_text=True, labelled=False, seed=1
    )


def past_cases():
    return table("past.csv", 100_000, 20, with_text=True, seed=2)


def deciding_model():
    """The default method, fitted on 100,000 rows like the `new_cases`."""
    path = folder() / "deciding.model"
    if not path.exists():
        run(fit_command(past_cases(), path))
    return path


@contextmanager
def cluster(n_workers):
    """A client of a scheduler and one-thread worker processes, on this machine alone."""
    from distributed import Client, LocalCluster

    only_here = {"host": "127.0.0.1", "dashboard_address": None}
    only_here["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    threads = {"threads_per_worker": 1, "env": {"POLARS_MAX_THREADS": "1"}}
    with (
        LocalCluster(n_workers=n_workers, **threads, **only_here) as running,
        Client(running) as client,
    ):
        yield client


def command(*arguments):
    return [sys.executable, "-m", "leastcost", *map(str, arguments)]


def fit_command(data, model, *options):
    costs = folder() / "costs.csv"
    return command("fit", data, "--target", "fraud", "--costs", costs, "-o", model, *options)


def script(text, *arguments):
    return [sys.executable, "-c", text, *map(str, arguments)]


# Linux reports the parent's own peak for a child that stays below it, so a small parent measures.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""


def run(arguments):
    """The seconds that a process took, and its peak resident memory in MB."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        ended = subprocess.run(script(_MEASURE, *arguments), stdout=subprocess.PIPE, stderr=errors)
        if ended.returncode:
            errors.seek(0)
            sys.exit(errors.read())
    processor, kilobytes = map(float, ended.stdout.split())
    is_cpu = os.environ.get("BENCHMARK_CLOCK") == "cpu"
    return processor if is_cpu else time.perf_counter() - start, kilobytes * 1024 / 1e6
