"""Intervals against scipy.stats.bootstrap, and ROC and AUC against scikit-learn. Generated data."""

from functools import partial

import numpy as np
from harness import best_times, print_header, print_row
from scipy.stats import bootstrap
from sklearn import metrics

from leastcost import Costs, cost_interval
from leastcost.evaluation import auc, bcost, roc_curve

rng = np.random.default_rng(0)


def report(name, ours, theirs, target):
    ratio = theirs / ours
    verdict = f"{target}x: {'met' if ratio >= target else 'MISSED'}" if target else ""
    print_row(name, f"{ours * 1000:,.1f}", f"{theirs * 1000:,.0f}", f"{ratio:,.1f}x", verdict)


def intervals(rows=100_000):
    """SciPy gets each row's cost ready made, and its quickest method at its default resamples."""
    y = (rng.random(rows) < 0.1).astype(int)
    actions = y ^ (rng.random(rows) < 0.2)
    amount = rng.lognormal(4, 1, rows)
    for name, miss, missed, target in [("matrix", 50, 50, 300), ("per-row", "amount", amount, 50)]:
        costs = Costs.binary(positive=1, negative=0, fp=1, fn=miss)
        charged = np.where(y == actions, 0.0, np.where(y, missed, 1))
        peer = partial(bootstrap, (charged,), np.mean, method="percentile", batch=20, rng=0)
        theirs = best_times({"scipy": peer}, repeats=1)["scipy"]
        case = (y, actions, costs)
        labels = np.array(["legit", "fraud"])
        worded = Costs.binary(positive="fraud", negative="legit", fp=1, fn=miss)
        named = (labels[y], labels[actions], worded)
        calls = {
            "Default interval": partial(cost_interval, *case, data={"amount": amount}),
            "The same with text labels": partial(cost_interval, *named, data={"amount": amount}),
            "BCOST": partial(bcost, *case, data={"amount": amount}, resamples=9999),
        }
        for method, ours in best_times(calls).items():
            goal = None if method == "BCOST" else target
            report(f"{method}, {name} costs, {rows:,} rows", ours, theirs, goal)


def rankings(rows=1_000_000):
    for share in (0.01, 0.5):
        y = (rng.random(rows) < share).astype(int)
        scores = rng.normal(y)
        for kind, weights in [("", None), (", weighted", rng.uniform(0.5, 2, rows))]:
            calls = {
                "curve": roc_curve,
                "their curve": partial(metrics.roc_curve, drop_intermediate=False),
                "area": auc,
                "their area": metrics.roc_auc_score,
            }
            calls = {k: partial(f, y, scores, sample_weight=weights) for k, f in calls.items()}
            curve = calls["curve"]()
            np.testing.assert_allclose(list(vars(curve).values()), calls["their curve"]())
            np.testing.assert_allclose(calls["area"]().estimate, calls["their area"]())
            took = best_times(calls)
            case = f"{rows:,} rows, {share:.0%} positive{kind}"
            report(f"ROC, {case}", took["curve"], took["their curve"], 2)
            report(f"AUC with its interval, {case}", took["area"], took["their area"], 2)


if __name__ == "__main__":
    print_header("Job", "Ours (ms)", "Peer (ms)", "Ratio", "Target")
    intervals()
    rankings()
