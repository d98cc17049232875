"""Lazy trees against a slow version that grows each query's paths by itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

from leastcost.evaluation.folds import Folds
from leastcost.learners import BaggedLazyOptionTrees, LazyOptionTree, LazyTree
from leastcost.learners.trees import lazy, paths
from leastcost.tables.schema import Features


def balanced_gain(parent, child):
    """The gain in bits, and the share that is kept, with the parent's classes made equal."""
    kept = child[parent > 0] / parent[parent > 0]
    shares = kept[kept > 0] / kept.sum()
    return np.log2(len(kept)) + (shares * np.log2(shares)).sum(), kept.mean()


class Slow:
    """One query's tree. Feature 0 is a category, and the others are small whole numbers."""

    def __init__(self, model, X, y, weights, query):
        self.model, self.X, self.y, self.weights, self.query = model, X, y, weights, query
        self.visited, self.n_repeats = set(), 0

    def counts(self, rows):
        return np.bincount(self.y[rows], self.weights[rows], self.y.max() + 1)

    def offer(self, rows, feature):
        values, own = self.X[:, feature], self.query[feature]
        known, present = rows & ~np.isnan(values), np.unique(values[rows & ~np.isnan(values)])
        if np.isnan(own) or len(present) < 2:
            return 0, None, None
        if feature == 0:
            tests = [((2, v), values != v) for v in present if v != own]
        else:
            cuts = (present[:-1] + present[1:]) // 2
            tests = [((1, c), values <= c) if own <= c else ((0, c), values > c) for c in cuts]
        offers = [(self.gain(rows, known, kept), (feature, *name), kept) for name, kept in tests]
        if feature == 0 and (self.model.by_coverage or max(o[0] for o in offers) < 1e-7):
            offers.append((self.gain(rows, known, values == own), (0, 3, own), values == own))
        gain, name, kept = max(offers, key=lambda offer: offer[0])
        return gain, name, rows & (kept | np.isnan(values))

    def gain(self, rows, known, kept):
        everyone, parent, child = self.counts(rows), self.counts(known), self.counts(known & kept)
        if not self.model.min_samples_leaf <= child.sum() <= 0.99 * parent.sum():
            return 0
        gain, coverage = balanced_gain(parent, child)
        gain *= np.mean(parent[everyone > 0] / everyone[everyone > 0])
        return gain * coverage if self.model.by_coverage else gain + 1e-9 * coverage

    def probabilities(self, rows, path=frozenset()):
        offers = [self.offer(rows, feature) for feature in range(len(self.query))]
        offers.sort(key=lambda offer: -offer[0])
        most, chosen = self.model.n_options if len(path) < self.model.option_depth else 1, []
        for gain, name, kept in offers:
            if len(chosen) < most and gain > max(1e-7, self.model.gain_fraction * offers[0][0]):
                self.n_repeats += path | {name} in self.visited
                if path | {name} not in self.visited:
                    self.visited.add(path | {name})
                    chosen.append((name, kept))
        if not chosen:
            counts = self.counts(rows) + self.model.smoothing / (self.y.max() + 1)
            return counts / counts.sum()
        chosen.sort(key=lambda option: option[0], reverse=True)
        return np.mean([self.probabilities(kept, path | {name}) for name, kept in chosen], axis=0)


def coded_table(seed, n_rows, n_classes=3):
    rng = np.random.default_rng(seed)
    X = np.vstack([np.arange(4.0).repeat(4).reshape(4, 4), rng.integers(4, size=(n_rows, 4))])
    y = np.append(np.arange(4), X[4:, 0] % 2 + X[4:, 1] // 2 + rng.integers(2, size=n_rows))
    X[4:][rng.random((n_rows, 4)) < 0.08] = np.nan
    return X, y.astype(int) % n_classes, 1 + rng.random(len(y))


def framed(X):
    return pd.DataFrame(X).astype({0: "category"})


def test_the_gain_of_the_slow_version():
    assert balanced_gain(np.array([80, 20]), np.array([8, 8]))[0] == pytest.approx(0.2781, abs=5e-5)
    assert balanced_gain(np.array([80, 20]), np.array([8, 2]))[0] == 0


@pytest.mark.parametrize(("kept", "expected"), [((8, 8), 0.5), ((8, 2), 0.2)])
def test_a_branch_that_evens_the_classes_is_progress_and_predicts_by_the_true_weights(
    kept, expected
):
    counts = [*kept, 80 - kept[0], 20 - kept[1]]
    X, y = np.repeat([0.0, 0, 1, 1], counts)[:, None], np.repeat([0, 1, 0, 1], counts)
    model = LazyTree(by_coverage=False, smoothing=0).fit(X, y)
    assert model.predict_proba([[0.0]])[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("by_coverage", [True, False])
@pytest.mark.parametrize("n_options", [1, 3])
def test_the_kernel_equals_the_slow_version(n_options, by_coverage):
    X, y, weights = coded_table(n_options, 400)
    model = LazyOptionTree(n_options=n_options, by_coverage=by_coverage, min_samples_leaf=25)
    found = model.fit(framed(X), y, weights).predict_proba(framed(X))[:20]
    slow = [Slow(model, X, y, weights, query) for query in X[:20]]
    assert_allclose(found, [s.probabilities(np.ones(len(y), bool)) for s in slow], atol=1e-9)
    assert (sum(s.n_repeats for s in slow) > 0) == (n_options > 1)


def test_one_option_is_the_lazy_tree():
    X, y, _ = coded_table(0, 200)
    assert_array_equal(
        LazyOptionTree(n_options=1).fit(X, y).predict_proba(X),
        LazyTree().fit(X, y).predict_proba(X),
    )


@given(st.integers(0, 10**6), st.sampled_from([1, 4, 12, 500]))
def test_an_answer_is_the_same_to_the_bit_in_any_company(seed, max_nodes):
    X, y, weights = coded_table(seed, 80)
    model = BaggedLazyOptionTrees(2, n_options=3, option_depth=4, max_nodes=max_nodes, n_jobs=1)
    features = model.fit(framed(X), y, weights)._features(framed(X))
    some = np.random.default_rng(seed).permutation(len(y))[: 1 + seed % 20]
    assert_array_equal(
        model.predict_proba(features.take(some)), model.predict_proba(features)[some]
    )


def test_small_blocks_and_short_calls_change_nothing(monkeypatch):
    X, y, _ = coded_table(0, 100)
    model = BaggedLazyOptionTrees(3).fit(X, y)
    expected = model.predict_proba(X)
    monkeypatch.setattr(lazy, "_SCRATCH_AT_ONCE", 7 * model.max_nodes)
    monkeypatch.setattr(paths, "_CELLS_AT_ONCE", 1)
    assert_array_equal(model.predict_proba(X), expected)
    assert_allclose(model.member_probabilities(X).mean(axis=0), expected)


def test_a_budget_of_one_node_leaves_the_root():
    X, y, _ = coded_table(0, 100)
    found = LazyOptionTree(max_nodes=1, smoothing=0).fit(X, y).predict_proba(X[:1])
    assert_allclose(found[0], np.bincount(y) / len(y))


def test_held_out_rows_were_out_of_bag(monkeypatch):
    monkeypatch.setattr(lazy, "_MOST_HELD_OUT", 150)
    X, y = make_classification(200, 6, flip_y=1, random_state=0)
    features, y, model = Features.numeric(X), y.astype(np.int32), BaggedLazyOptionTrees()
    folds = Folds.make(y, np.random.default_rng(0))
    held_out = model.fit_held_out(features, y, np.ones(200), np.arange(2), folds)
    tested = ~np.isnan(held_out[:, 0])
    assert tested.sum() == 150
    assert np.mean((held_out.argmax(axis=1) == y)[tested]) < 0.62 < 0.8 < model.score(X, y)
