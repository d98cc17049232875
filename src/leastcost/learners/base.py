"""What every learner shares: checking input once, at the boundary, and saving."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from leastcost.engine.threads import parallel_map
from leastcost.errors import InputError
from leastcost.evaluation.folds import Folds
from leastcost.modelfile import check, write_model
from leastcost.tables.schema import Features, Schema
from leastcost.tables.table import Table
from leastcost.tables.targets import (
    MAX_CLASSES,
    encode_classes,
    numbers_of,
    row_weights,
    sorted_classes,
)


class Model(BaseEstimator):
    """A scikit-learn estimator that takes tables as they come, and saves to a model file."""

    schema_: Schema

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model atomically. `leastcost.load` reads it back."""
        self._require_fitted()
        write_model(self, path)

    def check_loaded(self) -> None:
        """Verify a model from a file. Unfitted ones occur as the parameters of others."""
        if self.__sklearn_is_fitted__():
            self._check_fitted_state()

    def _check_fitted_state(self) -> None:
        """Verify every shape and index that predicting relies on."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "schema_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _training_table(self, X: Any) -> Table:
        """Check the rows given to `fit`, and record their columns as scikit-learn expects."""
        table = Table.of(X)
        shape = (len(table), len(table.names))
        if 0 in shape:
            raise InputError(
                f"The table has 0 {'feature' if shape[0] else 'sample'}(s) (shape={shape}) "
                "while a minimum of 1 is required."
            )
        self.n_features_in_ = shape[1]
        if table.named:
            self.feature_names_in_ = np.array(table.names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return table

    def _training_features(self, X: Any) -> Features:
        return X if isinstance(X, Features) else Schema.learn(self._training_table(X))

    @contextmanager
    def _fitting(self, features: Features) -> Iterator[None]:
        self.schema_ = features.schema
        try:
            yield
        except BaseException:
            # A half-fitted model must not predict. An inner block may have seen to that already.
            if hasattr(self, "schema_"):
                del self.schema_
            raise

    def _fit_whole(self, features: Features, y: np.ndarray, weights: np.ndarray) -> Self:
        with self._fitting(features):
            self._fit(features, y, weights)
        return self

    def _fit(self, features: Features, y: np.ndarray, weights: np.ndarray) -> None:
        raise NotImplementedError

    def _over_folds(
        self, predicted: Callable[..., np.ndarray], folds: Folds, weights: np.ndarray, *width: int
    ) -> np.ndarray:
        """Each row's `predicted(train, test)`, or NaN if its fold has no weight to train on."""
        usable = Folds([split for split in folds.splits if weights[split[0]].any()])
        n_jobs = getattr(self, "n_jobs", 1)
        found = parallel_map(lambda s: predicted(*s), usable.splits, n_jobs, "Fitting folds")
        return usable.gathered(found, (len(weights), *width))

    def _features(self, X: Any) -> Features:
        self._require_fitted()
        features = X if isinstance(X, Features) else self.schema_.encode(Table.of(X))
        # Kernels do not check bounds, and a member of a loaded model could disagree with its owner.
        if features.schema is not self.schema_ and features.schema != self.schema_:
            raise InputError("These rows were encoded for a model with other columns.")
        return features

    def _rng(self) -> np.random.Generator:
        """A generator seeded by `random_state`, in any form that scikit-learn accepts."""
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))


class Learner(ClassifierMixin, Model):
    """A model of class probabilities. Subclasses fill in `_fit` and `_predict_proba`.

    `tie_order_` lists the classes as the target declared them. As in Weka, the first wins a tie.
    """

    classes_: np.ndarray
    tie_order_: np.ndarray | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a pandas, polars or NumPy table, with text and gaps as they come."""
        features = self._training_features(X)
        classes, codes, self.tie_order_ = sorted_classes(*encode_classes(y, len(features)))
        return self.fit_encoded(features, codes, row_weights(sample_weight, len(features)), classes)

    def fit_encoded(
        self, features: Features, y: np.ndarray, weights: np.ndarray, classes: np.ndarray
    ) -> Self:
        """Fit on checked input, as ensembles and policies do.

        `y` holds int32 positions in `classes`. A class may have no rows, as in a small fold,
        and still gets its column of probabilities. Weights are float64 and may be zero.
        """
        self.classes_ = classes
        return self._fit_whole(features, y, weights)

    def fit_held_out(
        self,
        features: Features,
        y: np.ndarray,
        weights: np.ndarray,
        classes: np.ndarray,
        folds: Folds,
    ) -> np.ndarray:
        """Fit, and give each training row's probabilities from a model that never saw it.

        Rows that no fold tests get NaN.
        """
        self.classes_ = classes
        with self._fitting(features):
            return self._fit_held_out(features, y, weights, folds)

    def _fit_held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        """Refit on each fold. Learners with a shortcut, such as out-of-bag rows, override this."""

        def predicted(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            rows = features.take(train), y[train], weights[train]
            return clone(self).fit_encoded(*rows, self.classes_).predict_proba(features.take(test))

        held_out = self._over_folds(predicted, folds, weights, len(self.classes_))
        self._fit(features, y, weights)
        return held_out

    @property
    def holds_rows_out(self) -> bool:
        """Whether it has a way of its own to held-out probabilities, quicker than refitting."""
        return type(self)._fit_held_out is not Learner._fit_held_out

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, of shape (rows, classes), in the order of `classes_`."""
        return self._predict_proba(self._features(X))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        most_probable = self.predict_proba(X)[:, self._tie_order].argmax(axis=1)
        return self.classes_[self._tie_order[most_probable]]

    def _check_fitted_state(self) -> None:
        super()._check_fitted_state()
        check(self.classes_.ndim == 1 and 0 < len(self.classes_) <= MAX_CLASSES, "bad classes")
        check(np.array_equal(np.sort(self._tie_order), np.arange(len(self.classes_))), "bad ties")
        check(self._tie_order.dtype.kind == "i", "bad ties")

    @property
    def _tie_order(self) -> np.ndarray:
        return np.arange(len(self.classes_)) if self.tie_order_ is None else self.tie_order_

    @property
    def _tie_ranks(self) -> np.ndarray:
        """Codes under which a kernel that prefers the lowest breaks its ties in that order."""
        return np.argsort(self._tie_order).astype(np.int32)

    def _predict_proba(self, features: Features) -> np.ndarray:
        raise NotImplementedError


class Regressor(RegressorMixin, Model):
    """A model of a numeric target. Subclasses fill in `_fit` and `_predict`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a pandas, polars or NumPy table, with text and gaps as they come."""
        features = self._training_features(X)
        targets = numbers_of(y, "y", len(features))
        return self.fit_encoded(features, targets, row_weights(sample_weight, len(features)))

    def fit_encoded(self, features: Features, y: np.ndarray, weights: np.ndarray) -> Self:
        """Fit on checked input: float64 targets, and weights that may be zero."""
        return self._fit_whole(features, y, weights)

    def held_out(
        self, features: Features, y: np.ndarray, weights: np.ndarray, folds: Folds
    ) -> np.ndarray:
        """Each row's prediction by a copy that never saw it, or NaN if no fold tests it."""

        def predicted(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            fitted = clone(self).fit_encoded(features.take(train), y[train], weights[train])
            return fitted.predict(features.take(test))

        return self._over_folds(predicted, folds, weights)

    def predict(self, X: Any) -> np.ndarray:
        return self._predict(self._features(X))

    def _predict(self, features: Features) -> np.ndarray:
        raise NotImplementedError


def with_weight(
    features: Features, y: np.ndarray, weights: np.ndarray
) -> tuple[Features, np.ndarray, np.ndarray]:
    """Without the rows of weight zero, which must not move a threshold or a scale."""
    if weights.all():
        return features, y, weights
    kept = np.flatnonzero(weights)
    return features.take(kept), y[kept], weights[kept]
