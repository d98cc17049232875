"""`GradientBoosting` and the default `Decider` against LightGBM, XGBoost and CatBoost, for speed.

Every library gets the same pandas frame, with text as pandas categories, and one thread.
"""

import warnings
from functools import partial

import lightgbm
import pandas as pd
from catboost import CatBoostClassifier
from generated import interactions
from harness import best_times, features_and_codes, print_header, print_row, run_parts
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

import leastcost as lc
from leastcost.learners import GradientBoosting


def real(path):
    frame, y = features_and_codes(path)
    text = frame.select_dtypes(exclude="number")
    frame = frame.assign(**{c: text[c].astype(object).fillna("?").astype("category") for c in text})
    return train_test_split(frame, y, test_size=0.4, random_state=1)


def generated(n_rows, n_columns):
    X, y, _ = interactions(n_rows, seed=1, n_columns=n_columns)
    return train_test_split(pd.DataFrame(X).add_prefix("x"), y, test_size=0.4, random_state=1)


TABLES = {
    "churn_iran": partial(real, "costs/churn_iran"),
    "credit_taiwan": partial(real, "costs/credit_taiwan"),
    "telco_churn": partial(real, "costs/telco_churn"),
    "segment, 7 classes": partial(real, "uci/segment"),
    "generated, 100 columns": partial(generated, 5_000, 100),
}


def _lightgbm(**settings):
    return lightgbm.LGBMClassifier(n_jobs=1, verbose=-1, **settings)


def flights():
    """The peers stop early on a tenth of the training rows; ours holds out its own."""
    X, X_test, y, y_test = real("large/flights")
    print_header("Columns", "Method", "Log loss", "Fit, s", "Against the faster peer (2x)")
    for title, dropped in [("All", []), ("Without tailnum", ["tailnum"])]:
        rows, test = X.drop(columns=dropped), X_test.drop(columns=dropped)
        A, B, a, b = train_test_split(rows, y, test_size=0.1, random_state=0)
        stop = [lightgbm.early_stopping(30, verbose=False)]
        xgboost = XGBClassifier(
            n_estimators=5000, n_jobs=1, enable_categorical=True, early_stopping_rounds=30
        )
        ours = partial(GradientBoosting, n_jobs=1, random_state=0)
        fits = {
            "LightGBM": partial(
                _lightgbm(n_estimators=5000).fit, A, a, eval_set=[(B, b)], callbacks=stop
            ),
            "XGBoost": partial(xgboost.fit, A, a, eval_set=[(B, b)], verbose=False),
            "Ours, defaults": partial(ours().fit, rows, y),
            "Ours, 300 rounds, no stopping": partial(ours(300, early_stopping=False).fit, rows, y),
        }
        times = best_times(fits, 1)
        for name, fit in fits.items():
            loss = log_loss(y_test, fit.func.__self__.predict_proba(test))
            speed = min(times["LightGBM"], times["XGBoost"]) / times[name]
            print_row(title, name, f"{loss:.4f}", f"{times[name]:.2f}", f"{speed:.1f}x")


def prediction():
    """50,000 rows in bulk. The boosters all have 500 trees of up to 64 leaves."""
    print_header(
        "Table",
        "`GradientBoosting` against CatBoost (1x)",
        "Against LightGBM (4x)",
        "`Decider` against calibrated LightGBM (2x)",
        "For one row (5x)",
        "One row, ms",
    )
    for name, table in TABLES.items():
        X, X_test, y, _ = table()
        bulk, one = X_test.sample(50_000, replace=True, random_state=0), X_test.iloc[:1]
        text = list(X.select_dtypes(exclude="number"))
        cat = CatBoostClassifier(500, thread_count=1, verbose=0, allow_writing_files=False)
        ours = GradientBoosting(500, max_depth=6, early_stopping=False, n_jobs=1).fit(X, y)
        cat, light = cat.fit(X, y, cat_features=text), _lightgbm(n_estimators=500, max_depth=6)
        boosters = best_times(
            {
                "ours": partial(ours.predict_proba, bulk),
                "cat": partial(cat.predict_proba, bulk, thread_count=1),
                "light": partial(light.fit(X, y).predict_proba, bulk),
            },
            2,
        )
        models = {"ours": lc.Decider(n_jobs=1), "peer": CalibratedClassifierCV(_lightgbm())}
        models = {kind: model.fit(X, y) for kind, model in models.items()}
        many = best_times({k: partial(model.predict, bulk) for k, model in models.items()}, 2)
        single = best_times({k: partial(model.predict, one) for k, model in models.items()}, 50)
        print_row(
            name,
            *(f"{boosters[peer] / boosters['ours']:.1f}x" for peer in ("cat", "light")),
            *(f"{times['peer'] / times['ours']:.1f}x" for times in (many, single)),
            f"{single['ours'] * 1000:.2f}",
        )


def threads():
    print_header("Table", "`GradientBoosting` fit, two threads against one (1.7x)", "`Decider` fit")
    for name, (X, _, y, _) in [
        ("flights", real("large/flights")),
        ("generated, 300,000 rows", generated(500_000, 20)),
    ]:
        times = [
            best_times({n: partial(kind(n_jobs=n, random_state=0).fit, X, y) for n in (1, 2)}, 2)
            for kind in (GradientBoosting, lc.Decider)
        ]
        print_row(name, *(f"{pair[1] / pair[2]:.2f}x" for pair in times))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    lc.Decider().fit(*generated(200, 5)[::2])  # The one-off compile is no part of a fit.
    run_parts(flights, prediction, threads)
