"""The Brier scores of probability trees on the UCI tables. No figure here is a timing."""

import numpy as np
from harness import print_header, print_row, public_table, uci_tables

from leastcost.learners import PET, BaggedLazyOptionTrees, BaggedPETs, LazyTree, OptionTree

MOST_ROWS = 2000
MODELS = {
    "`BaggedPETs()`": BaggedPETs(),
    "`BaggedPETs(smoothing=0.5)`": BaggedPETs(smoothing=0.5),
    "`BaggedLazyOptionTrees()`": BaggedLazyOptionTrees(),
    "`BaggedLazyOptionTrees(by_coverage=False)`": BaggedLazyOptionTrees(by_coverage=False),
    "`PET()`": PET(),
    "`OptionTree()`": OptionTree(),
    "`LazyTree()`": LazyTree(),
}


def brier(model, table):
    """The squared error, summed over the classes, in three-fold cross-validation."""
    X, y, fold, total = table.drop("y"), table["y"], np.arange(len(table)) % 3, 0.0
    for test in (fold == k for k in range(3)):
        probabilities = model.fit(X.filter(~test), y.filter(~test)).predict_proba(X.filter(test))
        truth = y.filter(test).to_numpy()[:, None] == model.classes_
        # A class that training lacked has probability 0, and so an error of 1.
        total += ((probabilities - truth) ** 2).sum() + (~truth.any(axis=1)).sum()
    return total / len(table)


def main():
    is_set_aside = uci_tables()
    tables = [public_table(f"uci/{name}") for name in is_set_aside]
    tables = [table.sample(min(len(table), MOST_ROWS), shuffle=True, seed=0) for table in tables]
    two_classes = np.array([table["y"].n_unique() == 2 for table in tables])
    groups = {
        "All": np.ones(len(tables), bool),
        "Two classes": two_classes,
        "More classes": ~two_classes,
        "Set aside": np.array(list(is_set_aside.values())),
    }
    names = (f"{name} ({chosen.sum()})" for name, chosen in groups.items())
    print_header("Mean Brier score", *names, "Tables better than the first")
    first = None
    for name, model in MODELS.items():
        scores = np.array([brier(model, table) for table in tables])
        first = scores if first is None else first
        means = (f"{scores[chosen].mean():.3f}" for chosen in groups.values())
        print_row(name, *means, (scores < first).sum())


if __name__ == "__main__":
    main()
