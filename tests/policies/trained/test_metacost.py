import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from leastcost.learners import NaiveBayes
from leastcost.policies import MetaCost


def test_one_model_learns_the_bayes_rule(overlapping, binary):
    X, y, truth = overlapping(1500)
    model = MetaCost(binary(1, 4), NaiveBayes(), n_estimators=5).fit(X, y)
    assert np.mean(model.predict(X) == (truth > 0.2)) > 0.93
    assert (model.sole_learner.predict(X) == model.predict(X)).all()


def test_a_class_may_vanish_from_the_new_labels(overlapping, binary):
    X, y, _ = overlapping(100)
    assert MetaCost(binary(1, 1e6), NaiveBayes(), n_estimators=3).fit(X, y).predict(X).all()


def test_out_of_bag_labels_do_not_echo_the_rows_own(binary):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2)), rng.integers(2, size=200)
    echoes = [
        np.mean(model.fit(X, y).predict(X) == y)
        for out_of_bag in (False, True)
        for model in [
            MetaCost(None, KNeighborsClassifier(1), n_estimators=9, out_of_bag=out_of_bag)
        ]
    ]
    assert echoes[0] > 0.8
    assert echoes[1] < 0.62
