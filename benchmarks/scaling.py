"""Times on large files: deciding against a script, fitting by size, and two workers against one.

Usage: python scaling.py FOLDER [decide] [fit] [workers]. The first run also writes the files.
"""

import sys
import time
import warnings

import large_files as files
from harness import print_header, print_row
from large_files import command, run, script

import leastcost as lc
from leastcost.errors import Notice

PEER = """
import sys, joblib, numpy as np, pandas as pd

def read(path):
    kinds = dict.fromkeys(["shop", "channel"], "category")
    return pd.read_csv(path, engine="pyarrow", dtype=kinds).set_index("payment")
"""
PEER_FIT = f"""{PEER}
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV

X = read(sys.argv[1])
y = X.pop("fraud")
model = CalibratedClassifierCV(LGBMClassifier(verbose=-1), ensemble=False)
joblib.dump(model.fit(X, y), sys.argv[2])
"""
PEER_DECIDE = f"""{PEER}
X, actions = read(sys.argv[1]), np.array(["approve", "review", "block"])
legit, fraud = joblib.load(sys.argv[2]).predict_proba(X).T
expected = np.c_[fraud * (X.amount + 15), np.full(len(X), 4), legit * (0.2 * X.amount + 10)]
out = pd.DataFrame({{"decision": actions[expected.argmin(axis=1)]}}, X.index)
out = out.assign(expected_cost=expected.min(axis=1), p_0=legit, p_1=fraud)
out[[f"expected_cost_{{action}}" for action in actions]] = expected
if sys.argv[4] == "pandas":
    out.to_csv(sys.argv[3])
else:
    import pyarrow, pyarrow.csv
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(out), sys.argv[3])
"""


def decide():
    data, output = files.new_cases(5), files.folder() / "decided.csv"
    model, peer_model = files.deciding_model(), files.folder() / "peer.joblib"
    if not peer_model.exists():
        run(script(PEER_FIT, files.past_cases(), peer_model))
    run(command("decide", model, files.past_cases(), "-o", output))  # Compiles, if need be.
    ours = run(command("decide", model, data, "-o", output))[0]
    print_header("Deciding 5 million rows of CSV", "Seconds", "Times leastcost's (target 2)")
    print_row("leastcost decide", f"{ours:.1f}", "")
    for writer in ("pandas", "pyarrow"):
        theirs = run(script(PEER_DECIDE, data, peer_model, output, writer))[0]
        name = f"pandas and calibrated LightGBM, written by {writer}"
        print_row(name, f"{theirs:.1f}", f"{theirs / ours:.1f}")
    output.unlink()


def fit():
    model = files.folder() / "fitted.model"
    files.deciding_model()
    print_header("Fitting 30 columns of CSV", "Seconds", "For each million rows")
    for millions, options in [(1, []), (10, []), (1, ["--time-budget", "4"])]:
        seconds = run(files.fit_command(files.history(millions), model, *options))[0]
        name = " ".join([f"{millions} million rows", *options])
        print_row(name, f"{seconds:.1f}", f"{seconds / millions:.1f}")


def warm_up(model, data):
    """A standing cluster has imported the library and loaded its kernels."""
    lc.workflows.decide(model, data)


def workers():
    model, output = lc.load(files.deciding_model()), files.folder() / "decided.csv"
    seconds = {}
    for n_workers in (1, 2):
        with files.cluster(n_workers) as client:
            client.run(warm_up, files.deciding_model(), files.past_cases())
            start = time.perf_counter()
            lc.workflows.decide(model, files.new_cases(5), output, scheduler=client)
            seconds[n_workers] = time.perf_counter() - start
    output.unlink()
    print_header("Deciding 5 million rows", "One worker, s", "Two workers, s", "Ratio (target 1.6)")
    print_row(
        "one thread each", *(f"{s:.1f}" for s in seconds.values()), f"{seconds[1] / seconds[2]:.2f}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", Notice)
    for part in (decide, fit, workers):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part()
