"""Every method on one thread, at its defaults, with categories in the form that suits it.

Each takes the training rows, their labels and costs, and returns a fitted model with the function
that prepares rows for it.
"""

import tempfile

import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def _text_columns(X):
    return list(X.select_dtypes(exclude="number"))


def _as_text(X):
    return X.assign(**{c: X[c].astype(object).fillna("?").astype(str) for c in _text_columns(X)})


def _as_categories(X):
    types = {c: pd.CategoricalDtype(sorted(set(_as_text(X[[c]])[c]))) for c in _text_columns(X)}

    def prepare(rows):
        rows = _as_text(rows)
        known = {c: rows[c].where(rows[c].isin(t.categories)).astype(t) for c, t in types.items()}
        return rows.assign(**known).set_axis([f"c{i}" for i in range(rows.shape[1])], axis=1)

    return prepare


def _as_one_hot(X, fill=False):
    filled = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), _text_columns(X)),
        (filled if fill else "passthrough", make_column_selector(dtype_include="number")),
    ).fit(_as_text(X))
    return lambda rows: encoder.transform(_as_text(rows))


def _fitted(model, prepare, X, y, **arguments):
    return model.fit(prepare(X), y, **arguments), prepare


def decider(X, y, costs):
    import leastcost as lc

    return lc.Decider(n_jobs=1).fit(X, y), lambda rows: rows


def _catboost():
    from catboost import CatBoostClassifier

    return CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)


def catboost(X, y, costs):
    text, model = _text_columns(X), _catboost()
    if len(text) * (y.max() + 1) > 170:  # Its statistics for each class would take many minutes.
        model.set_params(one_hot_max_size=255)
    return _fitted(model, _as_text, X, y, cat_features=text)


def catboost_one_hot(X, y, costs):
    return _fitted(_catboost(), _as_one_hot(X), X, y)


def calibrated_lightgbm(X, y, costs):
    from lightgbm import LGBMClassifier

    folds = list(StratifiedKFold(5).split(X, y))  # As by default, but rare classes may stay.
    model = CalibratedClassifierCV(LGBMClassifier(n_jobs=1, verbose=-1), cv=folds)
    return _fitted(model, _as_categories(X), X, y)


def xgboost(X, y, costs):
    from xgboost import XGBClassifier

    return _fitted(XGBClassifier(n_jobs=1, enable_categorical=True), _as_categories(X), X, y)


def random_forest(X, y, costs):
    return _fitted(RandomForestClassifier(random_state=0), _as_one_hot(X), X, y)


def logistic_regression(X, y, costs):
    return _fitted(LogisticRegression(max_iter=1000), _as_one_hot(X, fill=True), X, y)


def tuned_threshold(X, y, costs):
    """One threshold, tuned on each row's own costs. The labels' index says which row is which."""

    def saving(labels, actions):
        return -costs[labels.index, labels, actions].sum()

    learner = HistGradientBoostingClassifier(random_state=0)
    model = TunedThresholdClassifierCV(learner, scoring=make_scorer(saving))
    return _fitted(model, _as_one_hot(X), X, pd.Series(y))


def empulse(X, y, costs):
    from empulse.models import CSBoostClassifier

    cells = zip(["tn_cost", "fp_cost", "fn_cost", "tp_cost"], costs.reshape(-1, 4).T, strict=True)
    return _fitted(CSBoostClassifier(), _as_one_hot(X, fill=True), X, y, **dict(cells))


def autogluon(X, y, costs):
    """Its tree models, bagged over five folds, with its weighted ensemble, on log loss."""
    from autogluon.tabular import TabularPredictor

    folder = tempfile.TemporaryDirectory()
    model = TabularPredictor("y", eval_metric="log_loss", path=folder.name, verbosity=0).fit(
        X.assign(y=y),
        hyperparameters={name: {} for name in ("GBM", "CAT", "XGB", "RF", "XT")},
        num_bag_folds=5,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    model.persist("all")
    return model, lambda rows: rows


METHODS = {
    "Decider": decider,
    "CatBoost": catboost,
    "CatBoost, one-hot": catboost_one_hot,
    "LightGBM, calibrated": calibrated_lightgbm,
    "XGBoost": xgboost,
    "Random forest": random_forest,
    "Logistic regression": logistic_regression,
    "Tuned threshold": tuned_threshold,
    "empulse CSBoost": empulse,
    "AutoGluon": autogluon,
}
TRAINED_ON_COSTS = {"Tuned threshold", "empulse CSBoost"}
# These need published costs, or take too long for fifty more tables.
ON_PUBLISHED_COSTS_ONLY = {*TRAINED_ON_COSTS, "CatBoost, one-hot", "AutoGluon"}
