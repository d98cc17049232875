"""Trees against Weka and scikit-learn, on one thread.

Usage: python benchmarks/trees.py [c45] [bagged] [cart] [lazy]
"""

import numpy as np
from harness import best_times, print_header, print_row, public_table, run_parts
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from weka_peer import weka_seconds

from leastcost import learners
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table


def uci(name, n_rows=None):
    table = public_table(f"uci/{name}")
    table = table if n_rows is None else table.sample(n_rows, seed=0)
    return table.drop("y"), table["y"]


def as_numbers(X, y):
    """Categories as their codes, since scikit-learn's tree takes nothing else."""
    return Schema.learn(Table.of(X)).columns.T.copy(), np.unique(y, return_inverse=True)[1]


def row(name, ours, theirs, target):
    print_row(name, f"{ours:.4f}", f"{theirs:.4f}", f"{theirs / ours:.1f}", target)


def against_weka(title, model, command, tables, target):
    print_header(title, "leastcost, s", "Weka, s", "Ratio", "Target")
    model.fit(*uci("iris"))
    for name, (X, y) in tables.items():
        ours = best_times({"fit": lambda X=X, y=y: model.fit(X, y)})["fit"]
        row(name, ours, weka_seconds(command, X, y).fit, target)


def c45():
    tables = {name: uci(name) for name in ("letter", "adult")}
    against_weka("C4.5 fit", learners.C45(), "trees.J48", tables, 2)


def bagged():
    tables = {name: uci(name) for name in ("iris", "vote", "credit-g", "hypothyroid", "segment")}
    tables |= {f"{name}, 4,000 rows": uci(name, 4000) for name in ("letter", "adult")}
    command = "meta.Bagging -I 100 -W weka.classifiers.trees.J48 -- -U"
    against_weka("100 bagged PETs, fit", learners.BaggedPETs(n_jobs=1), command, tables, 4)


def cart():
    tables = {name: as_numbers(*uci(name)) for name in ("letter", "adult", "spambase", "waveform")}
    tables["generated, 50,000 x 20"] = make_classification(50_000, 20, random_state=0)
    print_header("Unpruned CART fit", "leastcost, s", "scikit-learn, s", "Ratio", "Target")
    for name, table in tables.items():
        fits(name, learners.CART(pruning="none"), DecisionTreeClassifier(), table, 2)
    table = make_friedman1(50_000, 10, noise=1, random_state=0)
    regressor = learners.CARTRegressor(pruning="none")
    fits("generated numeric target, 50,000 x 10", regressor, DecisionTreeRegressor(), table, 2)
    name = "letter, with pruning chosen on 5 folds, against one unpruned tree"
    fits(name, learners.CART(), DecisionTreeClassifier(), tables["letter"], "none")


def fits(name, ours, theirs, table, target):
    times = best_times({"ours": lambda: ours.fit(*table), "theirs": lambda: theirs.fit(*table)})
    row(name, times["ours"], times["theirs"], target)


def lazy():
    print_header("Bagged lazy option trees", "leastcost, s", "10 forest fits, s", "Ratio", "Target")
    for n_classes in (2, 5):
        X, y = make_classification(3000, 20, n_informative=8, n_classes=n_classes, random_state=0)
        train, queries, model = (
            (X[:2000], y[:2000]),
            X[2000:],
            learners.BaggedLazyOptionTrees(n_jobs=1),
        )
        times = best_times(
            {
                "ours": lambda m=model, t=train, q=queries: m.fit(*t).predict_proba(q),
                "theirs": lambda t=train: RandomForestClassifier().fit(*t),
            },
            repeats=2,
        )
        name = f"1,000 queries on 2,000 x 20, generated, {n_classes} classes"
        row(name, times["ours"], 10 * times["theirs"], 1)


if __name__ == "__main__":
    run_parts(c45, bagged, cart, lazy)
