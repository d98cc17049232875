import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax

from leastcost.engine.boosting.losses import LOGISTIC, SOFTMAX, SQUARED
from leastcost.engine.boosting.rounds import BoostRules, boost
from leastcost.engine.boosting.trees import add_scores

seeds = st.integers(0, 2**31)
RIDGE, RATE = 2.0, 0.3


def problem(rng, loss, n_rows):
    """Targets, weights, first scores, and the derivatives there."""
    scores = rng.normal(size=(3 if loss == SOFTMAX else 1, n_rows)).astype(np.float32)
    weights = (rng.uniform(0.5, 2, n_rows) * (rng.random(n_rows) < 0.8)).astype(np.float32)
    if loss == SQUARED:
        targets, means, slopes = rng.normal(size=scores.shape), scores, np.ones_like(scores)
    else:
        targets = rng.integers(len(scores) + (loss == LOGISTIC), size=n_rows)
        targets = targets == np.arange(len(scores))[:, None]
        means = expit(scores) if loss == LOGISTIC else softmax(scores, axis=0)
        slopes = means * (1 - means)
    return (
        targets.astype(np.float32),
        weights,
        scores,
        (means - targets) * weights,
        slopes * weights,
    )


def goes_right(cells, question):
    column, low, span = question
    return (cells[column] < low) | (cells[column] > low + span)


def leaves_of(cells, questions):
    return sum(goes_right(cells, question) << level for level, question in enumerate(questions))


@settings(max_examples=10)
@given(seeds, st.sampled_from([SQUARED, LOGISTIC]))
def test_each_level_asks_the_best_question(random_binned, every_question, seed, loss):
    rng = np.random.default_rng(seed)
    binned = random_binned(rng, 120)
    targets, weights, scores, gradients, curvatures = problem(rng, loss, 120)
    rules = BoostRules(loss, 4, RATE, RIDGE, row_share=1.0, column_share=1.0, noise=0.0)
    trees = boost(binned, targets, weights, rules, np.array([seed]), scores)

    def newton_score(leaves):
        sums, masses = np.bincount(leaves, gradients[0]), np.bincount(leaves, curvatures[0])
        return np.sum(sums**2 / (masses + RIDGE))

    leaves = np.zeros(120, int)
    for question in trees.questions[0]:
        best = max(newton_score(2 * leaves + left) for left in every_question(binned))
        leaves = 2 * leaves + goes_right(binned.cells, question)
        assert newton_score(leaves) == pytest.approx(best, rel=1e-3)


@given(seeds, st.sampled_from([SQUARED, LOGISTIC, SOFTMAX]), st.integers(1, 8))
def test_leaves_take_a_newton_step_on_every_weighted_row(random_binned, seed, loss, depth):
    rng = np.random.default_rng(seed)
    binned = random_binned(rng, 200)
    targets, weights, scores, gradients, curvatures = problem(rng, loss, 200)
    rules = BoostRules(loss, depth, RATE, RIDGE, row_share=0.3, column_share=0.6, noise=1.0)
    trees = boost(binned, targets, weights, rules, np.array([seed]), scores)
    leaves = leaves_of(binned.cells, trees.questions[0])
    for values, gradient, curvature in zip(trees.values[0], gradients, curvatures, strict=True):
        sums, masses = (np.bincount(leaves, part, 2**depth) for part in (gradient, curvature))
        np.testing.assert_allclose(values, -RATE * sums / (masses + RIDGE), atol=1e-4)


@given(seeds, st.sampled_from([LOGISTIC, SOFTMAX]), st.integers(1, 11), st.integers(1, 90))
def test_prediction_equals_a_slow_sum_and_the_training_scores(
    random_binned, seed, loss, n_trees, n_rows
):
    rng = np.random.default_rng(seed)
    binned = random_binned(rng, n_rows)
    targets, weights, start, _, _ = problem(rng, loss, n_rows)
    rules, trained = BoostRules(loss, 3, RATE, RIDGE, 0.5, 0.5, 1.0), start.copy()
    trees = boost(binned, targets, weights, rules, rng.integers(2**62, size=n_trees), trained)
    predicted = start.copy()
    add_scores(trees, binned.cells, np.empty((4, n_rows), np.uint8), predicted)
    slow = sum(v[:, leaves_of(binned.cells, q)] for q, v in zip(*trees, strict=True))
    np.testing.assert_allclose(predicted, start + slow, atol=1e-5)
    np.testing.assert_allclose(trained, start + slow, atol=1e-5)
