"""Any scikit-learn classifier or regressor as one of our models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from leastcost.errors import InputError
from leastcost.learners.base import Learner, Model, Regressor
from leastcost.learners.dense import DenseEncoding
from leastcost.learners.own_columns import OwnColumns
from leastcost.learners.scores import class_probabilities
from leastcost.modelfile import check, check_array, stored
from leastcost.tables.column import row_number
from leastcost.tables.labels import match_labels
from leastcost.tables.schema import Features

# Whole-number weights become repeated rows, unless that would multiply the table by more.
_MOST_REPEATS = 10


def as_learner(estimator: Any, random_state: Any = 0) -> Any:
    """`estimator` itself if it is a `Learner` or a `Regressor`, and otherwise one that wraps it.

    `random_state` seeds the wrapper's resampling, and whatever the estimator leaves unseeded.
    """
    if isinstance(estimator, Learner | Regressor):
        return estimator
    if isinstance(estimator, type):
        name = estimator.__name__
        raise InputError(f"The estimator is the class {name}. Give an instance: {name}().")
    if not all(hasattr(estimator, method) for method in ("fit", "get_params", "__sklearn_tags__")):
        raise InputError(f"The estimator is {estimator!r}. Give a scikit-learn estimator.")
    wrapper = AdaptedRegressor if is_regressor(estimator) else AdaptedClassifier
    return wrapper(estimator, random_state)


def new_member(estimator: Any, kind: type[Model], rng: np.random.Generator | None = None) -> Any:
    """An unfitted copy of any estimator, as the `Learner` or `Regressor` that an ensemble needs.

    With `rng`, every seed inside it is replaced, so that members differ from each other.
    """
    member = clone(as_learner(estimator))
    if not isinstance(member, kind):
        found, needed = ("numbers", "classes") if kind is Learner else ("classes", "numbers")
        raise InputError(
            f"{type(estimator).__name__} predicts {found}. Give an estimator of {needed}."
        )
    return member if rng is None else seeded(member, rng, overwrite=True)


def check_members(members: Any, owner: Learner) -> None:
    """Require the members of a loaded model to be fitted learners with its classes."""
    check(isinstance(members, list) and members, "a model has no members")
    for member in members:
        check(isinstance(member, Learner) and hasattr(member, "schema_"), "a member is not fitted")
        check(len(member.classes_) == len(owner.classes_), "a member has other classes")


def seeded(estimator: Any, rng: np.random.Generator, *, overwrite: bool = False) -> Any:
    """Set each unset `random_state` in an estimator and in those within it, in place."""
    for part in parts_of(estimator):
        parameters = part.get_params(deep=False)
        if "random_state" in parameters and (overwrite or parameters["random_state"] is None):
            part.set_params(random_state=int(rng.integers(2**31 - 1)))
    return estimator


def parts_of(value: Any) -> Iterator[Any]:
    """An estimator and all those among its parameters, at any depth."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value
        yield from parts_of(value.get_params(deep=False))


class _Adapted(Model):
    """A pipeline, or whatever holds one, gets the caller's columns; the rest get a dense matrix."""

    encoding_: DenseEncoding | OwnColumns | None = None  # Rows of one class need no estimator.

    def __init__(self, estimator: Any, random_state: Any = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def _fit_estimator(self, features: Features, targets: np.ndarray, weights: np.ndarray) -> None:
        rng = self._rng()
        self.estimator_ = seeded(clone(self.estimator), rng)
        reads_tables = any(hasattr(part, "steps") for part in parts_of(self.estimator))
        self.encoding_ = (
            OwnColumns.fit(features) if reads_tables else DenseEncoding.fit(features, weights)
        )
        rows, arguments = np.flatnonzero(weights), {}
        if (weights[rows] != 1).any():
            if parameter := _weight_parameter(self.estimator):
                arguments[parameter] = weights[rows]
            else:
                rows = _rows_by_weight(weights, targets if isinstance(self, Learner) else None, rng)
        # With routing on, weights would need a request from each step of a pipeline.
        with config_context(enable_metadata_routing=False):
            self.estimator_.fit(self._input(features.take(rows)), targets[rows], **arguments)

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        if isinstance(self.encoding_, DenseEncoding):
            self.encoding_.check_against(self.schema_)

    def _input(self, features: Features) -> Any:
        assert self.encoding_ is not None
        if isinstance(self.encoding_, OwnColumns):
            return self.encoding_.table(features)
        takes_counts = get_tags(self.estimator_).input_tags.positive_only
        return self.encoding_.matrix(features, standardise=not takes_counts)


@stored("adapted-classifier")
class AdaptedClassifier(_Adapted, Learner):
    """A scikit-learn classifier that takes mixed columns, gaps and weights.

    Without `predict_proba`, its margins go through a softmax, or else its label gets
    probability 1. Either is a score to calibrate rather than a probability.
    """

    seen_: np.ndarray

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self.seen_ = np.unique(y[weights > 0]).astype(np.int64)
        if len(self.seen_) > 1:
            self._fit_estimator(features, self._labels()[y], weights)

    def _labels(self) -> np.ndarray:
        """What the estimator calls each class: the caller's label, which its settings may name."""
        if any(type(part).__module__.startswith("xgboost") for part in parts_of(self.estimator)):
            # XGBoost accepts only 0, 1, 2 and so on, with none left out.
            labels = np.full(len(self.classes_), -1)
            labels[self.seen_] = np.arange(len(self.seen_))
            return labels
        return np.array(self.classes_.tolist())

    def _predict_proba(self, features: Features) -> np.ndarray:
        probabilities = np.zeros((len(features), len(self.classes_)))
        if len(self.seen_) == 1:
            probabilities[:, self.seen_] = 1
        elif len(features):
            labels = getattr(self.estimator_, "classes_", np.unique(self._labels()[self.seen_]))
            columns = match_labels(list(labels), list(self._labels()))
            probabilities[:, columns] = self._scores(self._input(features), np.asarray(labels))
        return probabilities

    def _scores(self, X: Any, labels: np.ndarray) -> np.ndarray:
        if hasattr(self.estimator_, "predict_proba"):
            scores = np.asarray(self.estimator_.predict_proba(X), dtype=np.float64)
        elif hasattr(self.estimator_, "decision_function"):
            margins = np.asarray(self.estimator_.decision_function(X), dtype=np.float64)
            scores = class_probabilities(np.atleast_2d(margins.T), len(labels))
        else:
            scores = np.reshape(self.estimator_.predict(X), (-1, 1)) == labels
        name = type(self.estimator).__name__
        if scores.shape[1] != len(labels):
            raise InputError(
                f"{name} gives {scores.shape[1]} scores a row for {len(labels)} classes. "
                "Set it to give one for each class."
            )
        totals = scores.sum(axis=1, keepdims=True)
        if not (usable := np.isfinite(totals) & (totals > 0)).all():
            raise InputError(
                f"{name} gives no usable probabilities for row {row_number(usable.argmin())}. "
                "Check its settings, or use another estimator."
            )
        return scores / totals

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check_array(self.seen_, np.int64, (None,), within=(0, len(self.classes_) - 1))


@stored("adapted-regressor")
class AdaptedRegressor(_Adapted, Regressor):
    """A scikit-learn regressor that takes mixed columns, gaps and weights."""

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        self._fit_estimator(features, y, weights)

    def _predict(self, features: Features) -> np.ndarray:
        if not len(features):
            return np.empty(0)
        return np.ravel(self.estimator_.predict(self._input(features))).astype(np.float64)


def _weight_parameter(estimator: Any) -> str | None:
    """The argument of `fit` that brings weights to the model, if there is one."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        resamples = any(hasattr(step, "fit_resample") for _, step in estimator.steps)
        inner = None if resamples else _weight_parameter(last)
        return inner and f"{name}__{inner}"
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return _weight_parameter(estimator.estimator)
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _rows_by_weight(
    weights: np.ndarray, labels: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Rows repeated in proportion to their weights, with at least one of each class."""
    kept = np.flatnonzero(weights)
    if (weights % 1 == 0).all() and weights.sum() <= _MOST_REPEATS * len(kept):
        return np.repeat(kept, weights[kept].astype(np.intp))
    # Evenly spaced draws: each row comes within one of its expected count.
    order = rng.permutation(kept)
    ends = np.floor(np.cumsum(weights[order]) / weights.sum() * len(kept) + rng.random())
    rows = np.repeat(order, np.diff(ends, prepend=0).astype(np.intp))
    if labels is not None:
        lost = order[~np.isin(labels[order], labels[rows])]
        rows = np.r_[rows, lost[np.unique(labels[lost], return_index=True)[1]]]
    return np.sort(rows)
