"""The jobs as Python users call them. Their figures are tested through the commands."""

import numpy as np
import pandas as pd
import pytest

import leastcost as lc
from leastcost import workflows
from leastcost.modelfile import write_model
from leastcost.workflows.history import read_history

COSTS = lc.Costs.binary(positive=1, negative=0, fp=1, fn="stake")


def cases(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    columns = {"x": x, "stake": rng.uniform(1, 9, rows), "y": (rng.logistic(size=rows) < 3 * x) * 1}
    return pd.DataFrame(columns, index=rng.permutation(rows))


def test_frames_go_in_and_plain_data_comes_out(tmp_path):
    past, new, path = cases(400, 0), cases(900, 1), tmp_path / "m.model"
    fitted = workflows.fit(past, path, target="y", costs=COSTS, method="naive-bayes")
    assert fitted.model.classes_.tolist() == [0, 1]
    np.testing.assert_array_equal(lc.load(path).predict_proba(new), fitted.model.predict_proba(new))

    decided = workflows.decide(fitted.model, new, tmp_path / "out.parquet", carry=["x"])
    assert decided.frame.index.equals(new.index)
    assert pd.read_parquet(decided.output)["x"].tolist() == new["x"].tolist()

    judged = workflows.evaluate(path, new)
    interval = lc.cost_interval(new["y"], decided.frame["decision"], COSTS, data=new)
    assert (judged.cost, judged.cost_high) == (interval.estimate, interval.high)
    assert workflows.evaluate(path, new, baseline=fitted.model).saving == 0


@pytest.mark.parametrize(
    ("values", "is_numeric"),
    [
        (np.arange(520) % 26, False),
        (np.arange(520) % 2 + 0.5, True),
        (np.arange(100) % 60, True),
        (np.arange(9000) % 300, True),
    ],
)
def test_a_target_is_a_number_only_if_it_cannot_be_outcomes(values, is_numeric):
    assert read_history({"x": values, "y": values}, target="y").numeric == is_numeric


def test_an_identifier_is_no_target_unless_it_is_declared_a_number():
    table = {"x": np.zeros(50), "y": np.arange(50)}
    with pytest.raises(lc.InputError, match="identifier"):
        read_history(table, target="y")
    assert read_history(table, target="y", numeric=True).numeric


@pytest.mark.parametrize("content", [COSTS, lc.learners.NaiveBayes(), [1]])
def test_a_file_without_a_fitted_model_is_refused(tmp_path, content):
    write_model(content, tmp_path / "m.model")
    with pytest.raises(lc.InputError, match="no fitted model"):
        lc.load(tmp_path / "m.model")


def test_a_numeric_fit_passes_over_a_fold_whose_past_has_no_weight():
    past = cases(120, 0).assign(day=np.arange(120), weight=np.repeat([0, 1], 60))
    fitted = workflows.fit(past, target="stake", time="day", weight="weight", method="boosting")
    assert 0 < fitted.errors.mean_absolute < 8
