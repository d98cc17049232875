"""Whole-process times: help, the one-off compile, and the main job on a small CSV."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from harness import print_header, print_row

import leastcost
from leastcost.workflows.demo_tables import payments

ROWS = 2_000
FIT = "fit past.csv --target outcome --costs costs.csv -o m.model"
DECIDE = "decide m.model new.csv -o out.csv"
EVALUATE = "evaluate m.model new.csv"
COSTS = """cost in EUR,if legit,if fraud
do approve,0,amount + 15
do review,4,4
do block,0.2 * amount + 10,0
"""

# The peers do the same job by hand: calibrated probabilities, an out-of-fold cost, and the action
# of least expected cost in each row.
PEER_RULE = """
import joblib, numpy as np, pandas as pd

def read(path):
    table = pd.read_csv(path, index_col="payment")
    return table.astype(dict.fromkeys(["shop", "place", "device"], "category"))

def expected(p, amount):
    return np.c_[p * (amount + 15), np.full(len(p), 4), (1 - p) * (0.2 * amount + 10)]
"""
PEER_FIT = f"""{PEER_RULE}
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_predict

X = read("past.csv")
y = (X.pop("outcome") == "fraud").to_numpy()
booster = HistGradientBoostingClassifier(random_state=0)
p = cross_val_predict(booster, X, y, method="predict_proba")[:, 1]
print(expected(y, X.amount)[np.arange(len(y)), expected(p, X.amount).argmin(axis=1)].mean())
joblib.dump(CalibratedClassifierCV(booster, ensemble=False).fit(X, y), "m.joblib")
"""
PEER_DECIDE = f"""{PEER_RULE}
X = read("new.csv").drop(columns="outcome")
p = joblib.load("m.joblib").predict_proba(X)[:, 1]
out = pd.DataFrame(expected(p, X.amount), X.index, ["approve", "review", "block"])
out.assign(decision=out.idxmin(axis=1), p_fraud=p).to_csv("peer.csv")
"""


def ours(command):
    return ["-m", "leastcost", *command.split()]


def script(text):
    return ["-c", text]


def clock():
    if os.environ.get("BENCHMARK_CLOCK") == "cpu":
        return os.times().children_user + os.times().children_system
    return time.perf_counter()


def run(arguments):
    """The seconds that a Python process took, and whether it compiled anything."""
    start = clock()
    ended = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    return clock() - start, "Compiling" in ended.stderr


def least(*processes, repeats):
    """Each process's least time, with the processes taking turns."""
    rounds = [[run(arguments)[0] for arguments in processes] for _ in range(repeats)]
    return [min(seconds) for seconds in zip(*rounds, strict=True)]


def report(what, seconds, peer, peer_seconds, target):
    ratio = f"{seconds / peer_seconds:.2f}"
    print_row(what, f"{seconds:.2f}", peer, f"{peer_seconds:.2f}", ratio, target)


def measure():
    problem = payments()
    problem.past.drop("day", "old_rule").head(ROWS).write_csv("past.csv")
    problem.new.drop("day", "old_rule").head(ROWS).write_csv("new.csv")
    Path("costs.csv").write_text(COSTS)
    print_header("What", "Seconds", "Against", "Seconds", "Ratio", "Target")

    helping, numpy = least(ours("--help"), script("import numpy"), repeats=7)
    report("`--help`", helping, "importing NumPy", numpy, "at most 2")

    job = [ours(command) for command in (FIT, DECIDE, EVALUATE)]
    first, second = ([run(arguments) for arguments in job] for _ in range(2))
    compiling = sum(seconds for seconds, _ in first) - sum(seconds for seconds, _ in second)
    [ensemble] = least(script("import sklearn.ensemble"), repeats=3)
    report("The one-off compile", compiling, "importing sklearn.ensemble", ensemble, "at most 15")

    for name, command, peer in (("fit", FIT, PEER_FIT), ("decide", DECIDE, PEER_DECIDE)):
        seconds, peer_seconds = least(ours(command), script(peer), repeats=3)
        what = f"`{name}`, {ROWS:,} rows"
        report(what, seconds, "a pandas and scikit-learn script", peer_seconds, "")
    counts = [sum(compiled for _, compiled in runs) for runs in (first, second)]
    print(f"\nCommands that compiled: {counts[0]} on the first run, {counts[1]} on the second.")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each run would compile some libraries.
    compileall.compile_dir(Path(leastcost.__file__).parent, quiet=1)  # As pip does on installing.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["NUMBA_CACHE_DIR"] = folder
        measure()
