import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from leastcost import InputError, Notice
from leastcost.evaluation import auc, delong_test, hand_till


def three_classes(rng, rows=300):
    y = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    odds = np.exp(rng.normal(np.eye(3)[y]))
    return y, odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("formula", "error"), [("delong", 0.1225), ("hand-till", 0.1203), ("hanley-mcneil", 0.1323)]
)
def test_the_worked_example(nine_scores, formula, error):
    found = auc(*nine_scores, formula=formula)
    assert found.estimate == pytest.approx(0.875)
    assert found.standard_error == pytest.approx(error, abs=5e-5)
    assert 0 < found.low < 0.875 < found.high < 1


@given(st.integers(0, 10**6), st.booleans())
def test_the_area_equals_scikit_learns(seed, weighted):
    rng = np.random.default_rng(seed)
    y, scores = np.append([0, 1], rng.integers(2, size=30)), rng.integers(6, size=32)
    weights = rng.uniform(0.1, 3, 32) if weighted else None
    expected = roc_auc_score(y, scores, sample_weight=weights)
    assert auc(y, scores, sample_weight=weights).estimate == pytest.approx(expected)


def test_equal_weights_change_nothing(nine_scores):
    weighted, plain = auc(*nine_scores, sample_weight=[7] * 9), auc(*nine_scores)
    assert (weighted.low, weighted.high) == pytest.approx((plain.low, plain.high))


def test_a_few_perfectly_ranked_rows_prove_little():
    assert auc([0, 0, 0, 1, 1, 1], range(6)).low == pytest.approx(0.025 ** (1 / 3))
    lone = auc([0, 0, 1], range(3))
    assert (lone.estimate, lone.low, lone.high) == (1, 0, 1)


def test_delongs_test_against_all_pairs(rng):
    y = rng.random(80) < 0.4
    a, b = np.round(rng.normal(y * 2.0)), np.round(rng.normal(y * 0.5))
    gaps = (np.sign(np.subtract.outer(a[y], a[~y])) - np.sign(np.subtract.outer(b[y], b[~y]))) / 2
    error = np.sqrt(sum(gaps.mean(axis=k).var(ddof=1) / gaps.shape[1 - k] for k in (0, 1)))
    found = delong_test(y, a, b)
    assert (found.estimate, found.standard_error) == pytest.approx((gaps.mean(), error))
    assert found.p_value == pytest.approx(2 * norm.sf(abs(gaps.mean()) / error))
    assert delong_test(y, a, 3 * a).p_value == 1


def test_hand_till_equals_scikit_learns_and_its_error_a_bootstraps(rng):
    y, probabilities = three_classes(rng)
    found = hand_till(y, probabilities, labels=[0, 1, 2])
    assert found.estimate == pytest.approx(roc_auc_score(y, probabilities, multi_class="ovo"))
    classes = [np.flatnonzero(y == k) for k in range(3)]
    samples = (np.concatenate([rng.choice(c, len(c)) for c in classes]) for _ in range(200))
    areas = [hand_till(y[rows], probabilities[rows], labels=[0, 1, 2]).estimate for rows in samples]
    assert found.standard_error == pytest.approx(np.std(areas), rel=0.15)


def test_hand_till_names_an_outcome_without_rows(rng):
    y, probabilities = three_classes(rng)
    y, probabilities = y[y < 2], probabilities[y < 2]
    frame = pd.DataFrame(probabilities, columns=["a", "b", "c"])
    with pytest.warns(Notice, match="'c'"):
        found = hand_till(np.array(["a", "b"])[y], frame[["c", "a", "b"]])
    assert found.absent == ("c",)
    areas = [roc_auc_score(y == k, probabilities[:, k]) for k in (0, 1)]
    assert found.estimate == pytest.approx(np.mean(areas))


def test_bad_input():
    halves = {"a": [0.5, 0.5], "b": [0.5, 0.5]}
    with pytest.raises(InputError, match="only one outcome"):
        hand_till(["a", "a"], halves)
    with pytest.raises(InputError, match="'c' in row 2"):
        hand_till(["a", "c"], halves)
    with pytest.raises(InputError, match="two rows of each"):
        delong_test([0, 0, 1], [1, 2, 3], [3, 2, 1])
