import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import leastcost as lc
from leastcost.errors import InputError
from leastcost.learners import AdaBoost, NaiveBayes


@pytest.fixture(scope="module")
def rings():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3)).round(2)
    return X, ((X**2).sum(axis=1) + rng.normal(size=200) > 2.5).astype(int)


def test_labels_probabilities_and_votes_are_wekas_on_twelve_tables(data_folder):
    tables = json.loads((data_folder / "weka" / "weka.json").read_text())["datasets"]
    assert len(tables) == 12
    for name, record in tables.items():
        table, weka = (
            lc.read_table(data_folder / "weka" / record["file"]),
            record["results"]["AdaBoostM1"],
        )
        is_test = np.arange(len(table)) % 3 == 2
        is_split = record["n_train"] < len(table)
        train, test = (
            (table.filter(~is_test), table.filter(is_test)) if is_split else (table, table)
        )
        model = AdaBoost(n_estimators=10, max_depth=1).fit(train[:, :-1], train[:, -1])
        labels = [record["classes"][int(digit, 36)] for digit in weka["pred"]]
        assert model.predict(test[:, :-1]).tolist() == labels, name
        if weka["weights"]:
            assert model.estimator_weights_.round(2).tolist() == weka["weights"], name
        if "proba" in weka:
            theirs = np.array(weka["proba"])[
                :, [record["classes"].index(c) for c in model.classes_]
            ]
            assert_allclose(model.predict_proba(test[:, :-1]), theirs, atol=6e-5, err_msg=name)


def test_the_first_votes_on_numeric_weather():
    X = {
        "outlook": [*"ssorrrossrsoor"],
        "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
        "humidity": [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91],
        "windy": [*"nynnnyynnnyyny"],
    }
    model = AdaBoost(n_estimators=3).fit(X, [*"bbaaababaaaaab"])  # Ties go to the first class.
    assert model.estimator_weights_.round(2).tolist() == [0.59, 0.96, 1.12]


@pytest.mark.parametrize("depth", [1, 2])
def test_built_in_trees_and_any_learner_both_match_scikit_learn(rings, depth):
    tree = DecisionTreeClassifier(max_depth=depth)
    theirs = AdaBoostClassifier(tree, n_estimators=12, random_state=0).fit(*rings)
    for ours in AdaBoost(None, 12, max_depth=depth, criterion="gini"), AdaBoost(tree, 12):
        assert_allclose(ours.fit(*rings).estimator_weights_, theirs.estimator_weights_)
        assert (ours.predict(rings[0]) == theirs.predict(rings[0])).all()


def test_confidence_rated_follows_schapire_and_singer(rings):
    X, y = rings
    signs, weights, total = 2 * y - 1, np.full(len(y), 1 / len(y)), np.zeros(len(y))
    for _ in range(8):
        stump = DecisionTreeClassifier(max_depth=1, criterion="entropy").fit(X, y, weights)
        h = 2 * stump.predict_proba(X)[:, 1] - 1
        r = weights @ (signs * h)
        alpha = np.log((1 + r) / (1 - r)) / 2
        weights, total = weights * np.exp(-alpha * signs * h), total + alpha * h
        weights /= weights.sum()
    model = AdaBoost(n_estimators=8, confidence_rated=True).fit(X, y)
    assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-2 * total)))


def test_a_perfect_first_member_stands_alone():
    X, y = np.arange(10.0)[:, None], np.arange(10) > 4
    assert_allclose(AdaBoost().fit(X, y).predict_proba(X), np.eye(2)[1 * y])


def test_the_default_trees_are_deep_enough_for_many_classes():
    X, y = np.arange(240.0)[:, None], np.arange(240) // 20
    assert AdaBoost().fit(X, y).score(X, y) == 1
    assert AdaBoost(max_depth=1).fit(X, y).score(X, y) < 0.2


def test_settings_of_the_built_in_trees_are_refused_beside_an_estimator(rings):
    with pytest.raises(InputError, match="estimator__max_depth"):
        AdaBoost(NaiveBayes(), max_depth=2).fit(*rings)


@pytest.mark.parametrize(("field", "value"), [(0, 2), (0, 2**30), (0, -1), (1, 3)])
def test_a_file_whose_trees_stray_is_refused(rings, tmp_path, field, value):
    model = AdaBoost(n_estimators=3).fit(*rings)
    model.committee_.members.nodes[0, field] = value
    model.save(tmp_path / "m")
    with pytest.raises(InputError):
        lc.load(tmp_path / "m")


def test_a_file_with_too_few_alphas_is_refused(rings, tmp_path):
    model = AdaBoost(n_estimators=3).fit(*rings)
    model.committee_ = replace(model.committee_, alphas=np.ones(2))
    model.save(tmp_path / "m")
    with pytest.raises(InputError):
        lc.load(tmp_path / "m")
