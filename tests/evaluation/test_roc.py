import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from leastcost import Costs, Decider, InputError
from leastcost.evaluation import Roc, cheapest_threshold, confusion_table, refitted_roc, roc_curve

seeds = st.integers(0, 10**6)


def tied_sample(seed, rows=40):
    rng = np.random.default_rng(seed)
    y = np.append([0, 1], rng.integers(2, size=rows - 2))
    return y, np.round(rng.normal(y, 1.5), 0 if seed % 2 else 3), rng.uniform(0.1, 3, rows)


def test_the_worked_example(nine_scores):
    curve = roc_curve(*nine_scores)
    hull = curve.hull()
    assert curve.area == pytest.approx(0.875)
    assert list(zip(hull.fpr, hull.tpr, strict=True)) == [(0, 0), (0, 0.5), (0.4, 1), (1, 1)]
    assert hull.thresholds.tolist() == [np.inf, 0.8, 0.4, 0.1]
    cut = cheapest_threshold(*nine_scores, Costs.binary(positive=1, negative=0, fp=1, fn=3))
    assert cut == pytest.approx((0.35, 2 / 9, 1, 0))


@given(seeds, st.booleans())
def test_the_curve_equals_scikit_learns(seed, weighted):
    y, scores, weights = tied_sample(seed)
    weights = weights if weighted else None
    found = roc_curve(y, scores, sample_weight=weights)
    expected = metrics.roc_curve(y, scores, sample_weight=weights, drop_intermediate=False)
    np.testing.assert_allclose([found.fpr, found.tpr, found.thresholds], expected)


@given(seeds, st.booleans())
def test_the_cost_curve_is_the_lower_envelope_of_every_point(seed, scattered):
    curve = roc_curve(*tied_sample(seed)[:2])
    if scattered:
        points = np.random.default_rng(seed).integers(0, 6, (6, 2)) / 5
        curve = Roc(*np.array(sorted([[0, 0], [1, 1], *points.tolist()])).T, np.arange(8.0))
    x = np.linspace(0, 1, 101)[:, None]
    envelope = ((1 - curve.tpr) * x + curve.fpr * (1 - x)).min(axis=1)
    np.testing.assert_allclose(np.interp(x[:, 0], *curve.cost_curve()), envelope, atol=1e-12)


def test_the_appendicitis_point_on_its_cost_line(appendicitis):
    y, actions, _ = appendicitis
    curve = roc_curve(y, (actions == "ill") * 1, positive="ill")
    x = 0.48 * 99 / (0.48 * 99 + 0.52)
    line = (1 - curve.tpr[1]) * x + curve.fpr[1] * (1 - x)
    assert (x, line) == pytest.approx((0.9892, 0.1682), abs=5e-5)
    assert np.interp(x, *curve.cost_curve()) == pytest.approx(1 - x)  # Operating on all is cheaper.


@given(seeds, st.booleans())
def test_no_cut_is_cheaper_than_the_one_chosen(seed, reverse):
    y, scores, amount = tied_sample(seed)
    do = [("pass", {0: 0, 1: "amount"}), ("check", {0: 1, 1: 0.1})]
    costs, data = Costs(do=dict(do[::-1] if reverse else do)), {"amount": amount}

    def cost_at(cut):
        return confusion_table(y, np.where(scores > cut, "check", "pass"), costs, data=data).mean

    found = cheapest_threshold(y, scores, costs, data=data)
    assert found.above == "check"
    assert found.cost == pytest.approx(cost_at(found.threshold))
    assert found.cost == pytest.approx(min(map(cost_at, [-np.inf, *np.unique(scores)])))


def test_no_cut_falls_inside_a_tie():
    assert cheapest_threshold([1, 0], [0.5, 0.5], Costs.unit_errors([0, 1])).cost == 0.5


@pytest.mark.parametrize("scores", [(0.00101, 0.00099), (np.nextafter(1, 2), 1.0)])
def test_a_threshold_is_found_however_fine(scores):
    found = cheapest_threshold([1, 0], scores, Costs.unit_errors([0, 1]))
    assert scores[1] <= found.threshold < scores[0]


@pytest.mark.parametrize(
    ("estimator", "by"),
    [
        (LogisticRegression(), "weights"),
        (Decider(estimator=LogisticRegression(), calibration="none"), "costs"),
    ],
)
def test_refitting_traces_the_curve(rng, estimator, by):
    y = rng.choice(["fraud", "ok"], 600)
    X = rng.normal((y == "fraud") * 1.5)[:, None]
    parts = (X[:300], y[:300]), (X[300:], y[300:])
    traced = refitted_roc(estimator, *parts, positive="fraud", ratios=[0.2, 1, 5], by=by)
    assert traced.thresholds.tolist() == [0, 0.2, 1, 5, np.inf]
    whole = roc_curve(y[300:], X[300:, 0], positive="fraud")
    assert set(zip(traced.fpr, traced.tpr, strict=True)) < set(
        zip(whole.fpr, whole.tpr, strict=True)
    )


@pytest.mark.parametrize(
    ("y", "scores", "options", "message"),
    [
        ([], [], {}, "no rows"),
        ([1, 1], [0.1, 0.2], {}, "only '1'"),
        ([0, 1], [0.1], {}, "1 values for 2 rows"),
        ([0, 1], [0.1, np.nan], {}, "row 2"),
        (["a", "z"], [0.1, 0.2], {}, "positive="),
        ([1, 2], [0.1, 0.2], {}, "positive="),
        (["a", "z"], [0.1, 0.2], {"positive": "b"}, "y holds 'a', 'z'"),
        ([0, 1], [0.1, 0.2], {"sample_weight": [0, 1]}, "one outcome"),
    ],
)
def test_bad_input(y, scores, options, message):
    with pytest.raises(InputError, match=message):
        roc_curve(y, scores, **options)
