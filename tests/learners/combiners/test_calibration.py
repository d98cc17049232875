import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit, softmax
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import leastcost as lc
from leastcost.evaluation.folds import Folds
from leastcost.learners import Calibrated, NaiveBayes, NearestNeighbors
from leastcost.learners.base import Learner
from leastcost.learners.combiners.calibration import METHODS
from leastcost.learners.combiners.calibrators import OneVersusRest, Sigmoid, Steps
from leastcost.tables.schema import Features


class Echo(Learner):
    """Its columns are its probabilities."""

    def _fit(self, features, y, weights):
        pass

    def _predict_proba(self, features):
        return features.columns.T.copy()


def both(p):
    return np.c_[1 - np.asarray(p), p]


def problem(n_rows, intercept=-2.0, seed=0):
    """One informative column, its labels, and their true probabilities."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 1))
    p = expit(1.5 * x[:, 0] + intercept)
    return x, (rng.random(n_rows) < p).astype(int), p


def test_platt_is_logistic_regression_on_softened_labels():
    x, y, _ = problem(60)
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((1 - y).sum() + 2))
    reference = LogisticRegression(C=np.inf, tol=1e-9)
    reference.fit(np.r_[x, x], [1] * 60 + [0] * 60, np.r_[targets, 1 - targets])
    found = Sigmoid.fit(x[:, 0], y == 1, np.ones(60)).rates(x[:, 0])
    assert_allclose(found, reference.predict_proba(x)[:, 1], atol=1e-4)


def test_isotonic_pools_violators_and_clamps():
    model = Calibrated(Echo(), "isotonic").fit(both([0.2, 0.4, 0.6, 0.8]), [0, 1, 0, 1])
    found = model.predict_proba(both([0, 0.2, 0.4, 0.6, 0.8, 1]))[:, 1]
    assert_allclose(found, [0, 0, 0.5, 0.5, 1, 1])


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 1), st.integers(1, 5)), min_size=1))
def test_isotonic_matches_scikit_learn_with_ties_and_weights(rows):
    scores, y, weights = np.array(rows, dtype=float).T
    expected = IsotonicRegression().fit(scores, y, weights).predict(scores)
    assert_allclose(Steps.isotonic(scores, y == 1, weights).rates(scores), expected, atol=1e-12)


def test_histogram_bins_have_equal_counts_and_split_no_tie():
    hits = np.array([0, 0, 1, 0, 1, 1]) == 1
    even = Steps.histogram(np.arange(6.0), hits, np.ones(6), n_bins=3, smoothing=0)
    assert_allclose([*even.edges, *even.heights], [1.5, 3.5, 0, 0.5, 1])
    tied = Steps.histogram(np.array([0.0, 0, 0, 0, 1, 2]), hits, np.ones(6), 3, smoothing=2)
    assert_allclose([*tied.edges, *tied.heights], [0.5, 2 / 6, 3 / 4])


def test_when_every_class_gets_zero_the_priors_stand():
    nothing = Steps(np.empty(0), np.zeros(1))
    calibrator = OneVersusRest([nothing] * 3, np.array([0.5, 0.3, 0.2]))
    assert_allclose(calibrator.calibrated(np.eye(3)[:1]), [[0.5, 0.3, 0.2]])


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_extreme_scores_give_finite_probabilities(self, method):
        scores = both([0, 1e-320, 1e-310, 1] * 3)
        found = Calibrated(Echo(), method).fit(scores, [0, 1, 0, 1] * 3).predict_proba(scores)
        assert ((found >= 0) & (found <= 1)).all()

    @pytest.mark.parametrize("n_classes", [2, 4])
    def test_overconfidence_and_bias_are_undone(self, method, n_classes):
        rng = np.random.default_rng(0)
        logs = rng.normal(size=(4000, n_classes))
        y = (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)
        truth, scores = softmax(logs, axis=1), softmax(2 * logs + np.eye(n_classes)[0], axis=1)
        found = Calibrated(Echo(), method).fit(scores, y).predict_proba(scores)
        assert np.abs(found - truth).mean() < np.abs(scores - truth).mean() / 3

    def test_held_out_probabilities_show_no_skill_on_noise(self, method):
        rng = np.random.default_rng(0)
        features, y = Features.numeric(rng.random((300, 2))), np.int32(rng.random(300) < 0.5)
        model = Calibrated(NearestNeighbors(9, weights="distance"), method)
        held_out = model.fit_held_out(features, y, np.ones(300), np.arange(2), Folds.make(y, rng))
        assert np.mean((held_out[:, 1] - y) ** 2) > 0.245

    def test_it_saves_and_loads(self, method, tmp_path):
        x, y, _ = problem(100)
        model = Calibrated(NaiveBayes(), method).fit(x, y)
        model.save(tmp_path / "saved.model")
        assert_array_equal(
            lc.load(tmp_path / "saved.model").predict_proba(x), model.predict_proba(x)
        )


@pytest.mark.parametrize(
    ("estimator", "copies"),
    [(LogisticRegression(class_weight="balanced"), 1), (LinearSVC(), 1), (GaussianNB(), 40)],
    ids=["balanced weights", "margins only", "overconfident"],
)
@pytest.mark.parametrize("intercept", [-2, -5], ids=["common", "rare"])
def test_the_default_recovers_the_true_probabilities(estimator, copies, intercept):
    x, y, p = problem(8000, intercept)
    found = Calibrated(estimator).fit(np.tile(x, copies), y).predict_proba(np.tile(x, copies))
    assert np.abs(found[:, 1] - p).mean() < 0.25 * p.mean()
    assert found[:, 1].mean() == pytest.approx(y.mean(), rel=0.05)


def test_hard_outputs_become_their_held_out_rates():
    x, y, _ = problem(3000)
    new_x, new_y, _ = problem(20_000, seed=1)
    found = Calibrated(DecisionTreeClassifier()).fit(x, y).predict_proba(new_x)[:, 1]
    assert len(np.unique(found)) == 2
    for rate in np.unique(found):
        assert new_y[found == rate].mean() == pytest.approx(rate, abs=0.05)


def test_three_separable_positives_give_no_certainty():
    scores = both([0.0] * 97 + [1.0] * 3)
    found = Calibrated(Echo()).fit(scores, [0] * 97 + [1] * 3).predict_proba(scores)[:, 1]
    assert 0.005 < found.min() < found.max() < 0.85


def test_weights_restore_the_rate_of_sampled_negatives():
    _, y, p = problem(20_000, intercept=-4)
    kept = (y == 1) | (np.arange(len(y)) % 10 == 0)
    scores = both(expit(logit(p) + np.log(10)))
    model = Calibrated(Echo()).fit(scores[kept], y[kept], np.where(y[kept], 1, 10))
    assert model.predict_proba(scores)[:, 1].mean() == pytest.approx(y.mean(), rel=0.1)


def test_rows_that_the_given_folds_never_test_get_nan():
    x, y, _ = problem(90)
    folds = Folds([(np.arange(30), np.arange(30, 90))], independent=False)
    rows = Features.numeric(x), np.int32(y), np.ones(90), np.arange(2)
    held_out = Calibrated(method="isotonic").fit_held_out(*rows, folds)
    assert_array_equal(np.isnan(held_out[:, 1]), np.arange(90) < 30)


def test_description_bits_are_the_estimators_if_it_has_any():
    x, y, _ = problem(50)
    assert Calibrated().fit(x, y).description_bits() == NaiveBayes().fit(x, y).description_bits()
    assert not hasattr(Calibrated(GaussianNB()).fit(x, y), "description_bits")
