import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import leastcost as lc
from leastcost.policies import SelectiveBayes


def cases(n_rows=3000):
    """One column proves a case bad, and the other proves it good."""
    rng = np.random.default_rng(0)
    bad, shown = rng.random(n_rows) < 0.5, rng.random(n_rows) < 0.4
    X = pd.DataFrame({"damning": bad & shown, "clearing": ~bad & shown})
    return X, np.where(bad, "bad", "good")


@pytest.mark.parametrize(("fp", "fn", "column"), [(1, 20, "clearing"), (20, 1, "damning")])
def test_the_costs_choose_the_column(fp, fn, column, tmp_path):
    X, y = cases()
    costs = lc.Costs.binary(positive="bad", negative="good", fp=fp, fn=fn)
    model = SelectiveBayes(costs).fit(X, y)
    assert model.learner_.selected_ == [column]
    model.save(tmp_path / "saved.model")
    assert_array_equal(lc.load(tmp_path / "saved.model").predict(X), model.predict(X))


def test_choosing_among_noise_shows_no_saving():
    rng = np.random.default_rng(0)
    model = SelectiveBayes().fit(rng.normal(size=(200, 40)), rng.integers(2, size=200))
    assert model.summary_.difference.verdict != "cheaper"
