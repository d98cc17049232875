"""The paths that no other benchmark times, each against its peer, on one thread. Generated data.

Usage: python benchmarks/paths.py [names of paths, such as naive_bayes, or of inputs, such as wide]
"""

import os

os.environ["POLARS_MAX_THREADS"] = "1"

import sys
import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import best_times, print_header, print_row
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import leastcost as lc
from leastcost import learners
from leastcost.tables.files.writing import write_table

# Rows, columns of numbers, classes, and the levels of one more column of text.
INPUTS = {
    "small": (500, 10, 2, 5),
    "large": (200_000, 20, 2, 0),
    "wide": (1_000, 1_000, 2, 0),
    "many-class": (10_000, 20, 50, 0),
    "high-cardinality": (50_000, 5, 2, 10_000),
}
SECONDS_EACH = 0.2


@cache
def table(n_rows, n_numbers, n_classes, n_levels):
    """A pandas frame, and classes that depend on its first five columns and on its text."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, n_numbers))).add_prefix("x")
    scores = X.iloc[:, :5].to_numpy() @ rng.normal(size=(5, n_classes))
    if n_levels:
        levels = rng.integers(n_levels, size=n_rows)
        X["shop"] = [f"shop {level}" for level in levels]
        scores += rng.normal(size=(n_levels, n_classes))[levels]
    return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def prepared(estimator, X, encoder, scaler="passthrough"):
    """The estimator behind no more preparation than it needs for this table."""
    if "shop" in X:
        columns = make_column_transformer((encoder, ["shop"]), remainder=scaler)
        return make_pipeline(columns, estimator)
    return estimator if scaler == "passthrough" else make_pipeline(scaler, estimator)


def coded(estimator, X):
    return prepared(
        estimator, X, OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    )


def one_hot(estimator, X):
    encoder = OneHotEncoder(handle_unknown="ignore", max_categories=100)
    return prepared(estimator, X, encoder, StandardScaler())


def learner(ours, theirs, X, y):
    yield "fit", partial(ours.fit, X, y), partial(theirs.fit, X, y)
    yield "predict", partial(ours.predict_proba, X), partial(theirs.predict_proba, X)
    yield "one row", partial(ours.predict_proba, X[:1]), partial(theirs.predict_proba, X[:1])


def naive_bayes(X, y):
    return learner(learners.NaiveBayes(n_jobs=1), coded(GaussianNB(), X), X, y)


def calibrated(X, y):
    theirs = CalibratedClassifierCV(coded(GaussianNB(), X), ensemble=False)
    return learner(learners.Calibrated(learners.NaiveBayes(n_jobs=1)), theirs, X, y)


def logistic(X, y):
    return learner(learners.LogisticRegression(), one_hot(LogisticRegression(), X), X, y)


def cart(X, y):
    theirs = coded(DecisionTreeClassifier(max_depth=12), X)
    return learner(learners.CART(pruning="none", max_depth=12), theirs, X, y)


def bagging(X, y):
    ours = learners.Bagging(learners.CART(pruning="none", max_depth=8), 10, n_jobs=1)
    theirs = coded(BaggingClassifier(DecisionTreeClassifier(max_depth=8), 10), X)
    return learner(ours, theirs, X, y)


def network(X, y):
    theirs = MLPClassifier(64, max_iter=10, learning_rate_init=0.003, early_stopping=True)
    ours = learners.NeuralNetwork(max_epochs=10)
    return learner(ours, one_hot(theirs, X), X, y)


def svm(X, y):
    theirs = CalibratedClassifierCV(one_hot(SVC(), X), ensemble=False, cv=3)
    return learner(learners.SupportVectorMachine(n_folds=3, n_jobs=1), theirs, X, y)


def cost_matrix(y):
    n_classes = y.max() + 1
    matrix = np.random.default_rng(0).uniform(1, 10, (n_classes,) * 2) * (1 - np.eye(n_classes))
    return matrix, lc.Costs.matrix(matrix, labels=range(n_classes), rows="outcome")


def decide(X, y):
    """The peer is the same frame worked out by hand, with no checks and no care for ties."""
    if ("shop" in X and len(X) > 1_000) or X.shape[1] > 100:
        return  # It reads no columns, so these inputs add nothing.
    matrix, costs = cost_matrix(y)
    probabilities = pd.DataFrame(np.random.default_rng(0).dirichlet(np.ones(len(matrix)), len(y)))

    def by_hand():
        expected = probabilities @ matrix
        best = {"decision": expected.idxmin(axis=1), "expected_cost": expected.min(axis=1)}
        parts = pd.DataFrame(best), probabilities.add_prefix("p_"), expected.add_prefix("cost_")
        return pd.concat(parts, axis=1)

    yield "on probabilities", partial(lc.decide, probabilities, costs), by_hand


def compare(X, y):
    """Naive Bayes and a tree, calibrated and then costed, on each of ten folds."""
    matrix, costs = cost_matrix(y)
    ours = [learners.NaiveBayes(), learners.CART(pruning="none", max_depth=4)]
    seen = np.unique(y)

    def cost(y, probabilities):
        chances = probabilities if len(seen) > 2 else np.c_[1 - probabilities, probabilities]
        return matrix[y, (chances @ matrix[seen]).argmin(axis=1)].mean()

    def by_hand():
        scorer = make_scorer(cost, response_method="predict_proba")
        for peer in (GaussianNB(), DecisionTreeClassifier(max_depth=4)):
            model = CalibratedClassifierCV(coded(peer, X), ensemble=False)
            cross_val_score(
                model, X, y, scoring=scorer, cv=StratifiedKFold(10), error_score="raise"
            )

    settings = {"target": "y", "costs": costs, "n_jobs": 1}
    yield "two methods", partial(lc.compare, X.assign(y=y), ours, **settings), by_hand


def files(X, y):
    X = X.round(3)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        yield (
            "write CSV",
            partial(write_table, pl.from_pandas(X), path),
            partial(X.to_csv, path, index=False),
        )
        yield "read CSV", partial(lc.read_table, path), partial(pd.read_csv, path)


# Each path's peer, and the most cells that it is given, which keeps the whole run short.
PATHS = {
    naive_bayes: ("GaussianNB", 4_000_000),
    calibrated: ("CalibratedClassifierCV", 4_000_000),
    logistic: ("LogisticRegression", 4_000_000),
    cart: ("DecisionTreeClassifier", 600_000),
    bagging: ("BaggingClassifier", 100_000),
    network: ("MLPClassifier", 400_000),
    svm: ("calibrated SVC", 30_000),
    decide: ("pandas by hand", 4_000_000),
    compare: ("cross_val_score", 20_000),
    files: ("pandas", 500_000),
}


def first_rows(X, y, most_cells):
    """At least 100 rows, less those of classes too rare for ten folds."""
    y = y[: max(most_cells // X.shape[1], 100)]
    rows = np.flatnonzero(np.bincount(y)[y] >= 10)
    return X.iloc[rows].reset_index(drop=True), y[rows]


def timed(ours, theirs):
    """The first run also pays for fresh memory, so all but the slowest calls are repeated."""
    calls = {"ours": ours, "theirs": theirs}
    first = best_times(calls, 1)
    seconds = sum(first.values())
    again = best_times(calls, int(np.clip(SECONDS_EACH / seconds, seconds < 2, 20)))
    return [min(first[name], again[name]) for name in calls]


def measured(words):
    paths = [path for path in PATHS if path.__name__ in words] or PATHS
    for path in paths:
        for _, ours, _ in path(*table(*INPUTS["small"])):
            ours()
        peer, most_cells = PATHS[path]
        for name in [name for name in INPUTS if name in words] or INPUTS:
            X, y = first_rows(*table(*INPUTS[name]), most_cells)
            shape = f"{name}: {len(X):,} x {X.shape[1]:,}"
            for step, *calls in path(X, y):
                ours, theirs = timed(*calls)
                yield theirs / ours, f"{path.__name__}, {step}", shape, peer, ours, theirs


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pd.set_option("mode.max_threads", 1)
    with threadpool_limits(1):
        results = sorted(measured(sys.argv[1:]))
    print_header("Path", "Input", "Peer", "leastcost, ms", "Peer, ms", "Ratio (target 2x)")
    for ratio, *names, ours, theirs in results:
        print_row(*names, f"{1000 * ours:.2f}", f"{1000 * theirs:.2f}", f"{ratio:.1f}x")
