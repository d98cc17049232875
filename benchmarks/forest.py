"""`Forest` against scikit-learn and scikit-learn-intelex, on one thread and on two.

All get the same numeric matrix, the same number of trees, and trees grown until pure.
Usage: python benchmarks/forest.py [TABLE...]
"""

import sys
from functools import partial

import numpy as np
from generated import interactions
from harness import best_times, features_and_codes, print_header, print_row
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearnex.ensemble import RandomForestClassifier as IntelForest

from leastcost.learners import Forest


def real(path):
    frame, y = features_and_codes(path)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].factorize(sort=True)[0]
    return frame.fillna(frame.median()).to_numpy(dtype=float), y


TABLES = {
    "generated-2k": lambda: interactions(10_000)[:2],
    "spambase": partial(real, "uci/spambase"),
    "letter": partial(real, "uci/letter"),
    "adult": partial(real, "uci/adult"),
    "credit_gmsc": partial(real, "costs/credit_gmsc"),
    "skin": partial(real, "large/skin"),
    "flights": partial(real, "large/flights"),
    "generated-300k": lambda: interactions(375_000)[:2],
}


def brier(model, X, y):
    probabilities = model.predict_proba(X)
    return np.mean(np.sum((probabilities - np.eye(probabilities.shape[1])[y]) ** 2, axis=1))


def measure(name, threads=(1, 2)):
    share = 0.2 if name == "generated-2k" else 0.8
    X, X_test, y, y_test = train_test_split(*TABLES[name](), train_size=share, random_state=0)
    # scikit-learn needs minutes for 100 trees on the largest tables, so all grow fewer there.
    trees, repeats = (100, 3) if len(y) < 10_000 else (100, 1) if len(y) < 50_000 else (20, 1)
    kinds = {"ours": Forest, "intelex": IntelForest, "sklearn": RandomForestClassifier}
    fits, predictions, briers = {}, {}, {}
    for n_jobs in threads:
        models = {k: kind(trees, n_jobs=n_jobs, random_state=0) for k, kind in kinds.items()}
        for model in models.values():
            model.fit(X[:500], y[:500]).predict_proba(X[:500])
        fits[n_jobs] = best_times({k: partial(m.fit, X, y) for k, m in models.items()}, repeats)
        calls = {k: partial(m.predict_proba, X_test) for k, m in models.items()}
        predictions[n_jobs] = best_times(calls)
        briers = {k: brier(model, X_test, y_test) for k, model in models.items()}

    def ratios(times):
        return " / ".join(
            f"{min(t['intelex'], t['sklearn']) / t['ours']:.1f}x" for t in times.values()
        )

    print_row(
        name,
        f"{X.shape[0]:,} x {X.shape[1]}",
        trees,
        f"{fits[1]['ours']:.3f}",
        ratios(fits),
        f"{fits[1]['sklearn'] / fits[1]['ours']:.0f}x",
        ratios(predictions),
        f"{fits[1]['ours'] / fits[threads[-1]]['ours']:.2f}x",
        f"{briers['ours'] / briers['sklearn']:.3f}",
    )


if __name__ == "__main__":
    print_header(
        "Table",
        "Training rows x columns",
        "Trees",
        "Our fit, s",
        "Fit against the fastest peer (3x)",
        "Fit against scikit-learn",
        "Predict against the fastest peer (2x)",
        "Two threads against one (1.7x)",
        "Brier score over scikit-learn's (1.01)",
    )
    for table in sys.argv[1:] or TABLES:
        measure(table)
