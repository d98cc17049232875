"""`Forest` against scikit-learn and scikit-learn-intelex, on one thread and on two.

All get the same numeric matrix, and grow 100 trees until pure.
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


def measure(name):
    share = 0.2 if name == "generated-2k" else 0.8
    X, X_test, y, y_test = train_test_split(*TABLES[name](), train_size=share, random_state=0)
    kinds = {"ours": Forest, "intelex": IntelForest, "sklearn": RandomForestClassifier}
    fits, predictions = {}, {}
    for n_jobs in (1, 2):
        models = {k: kind(n_jobs=n_jobs, random_state=0) for k, kind in kinds.items()}
        if n_jobs == 1 and len(y) > 50_000:  # It is far the slowest, and would take minutes.
            del models["sklearn"]
        for model in models.values():
            model.fit(X[:500], y[:500]).predict_proba(X[:500])
        calls = {k: partial(model.fit, X, y) for k, model in models.items()}
        fits[n_jobs] = best_times(calls, 5 if len(y) < 10_000 else 1)
        calls = {k: partial(model.predict_proba, X_test) for k, model in models.items()}
        predictions[n_jobs] = best_times(calls)

    def against_the_fastest(times):
        ratios = (min(t["intelex"], t.get("sklearn", np.inf)) / t["ours"] for t in times.values())
        return " / ".join(f"{ratio:.1f}x" for ratio in ratios)

    print_row(
        name,
        f"{X.shape[0]:,} x {X.shape[1]}",
        against_the_fastest(fits),
        f"{fits[2]['sklearn'] / fits[2]['ours']:.0f}x",
        against_the_fastest(predictions),
        f"{fits[1]['ours'] / fits[2]['ours']:.2f}x",
        f"{brier(models['ours'], X_test, y_test) / brier(models['sklearn'], X_test, y_test):.3f}",
    )


if __name__ == "__main__":
    print_header(
        "Table",
        "Training rows x columns",
        "Fit, against the faster peer (3x)",
        "Fit, against scikit-learn on two threads",
        "Predict, against the faster peer (2x)",
        "Two threads against one (1.7x)",
        "Brier score over scikit-learn's (1.01)",
    )
    for table in sys.argv[1:] or TABLES:
        measure(table)
