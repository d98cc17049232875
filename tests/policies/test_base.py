"""What a policy gets from the base by filling in `_train` and `_scores`."""

import numpy as np
import pytest

import leastcost as lc
from leastcost.policies import Policy


class LeastSquares(Policy):
    """Regresses each action's cost on the first column."""

    def _train(self, training):
        self.lines_ = np.polyfit(training.features.columns[0], training.incurred, 1)

    def _scores(self, features, costs):
        return -(features.columns[0][:, None] * self.lines_[0] + self.lines_[1])


class ActionsOnly(LeastSquares):
    def _scores(self, features, costs):
        return super()._scores(features, costs).argmax(axis=1)


def test_scores_give_decisions_limits_and_reasons(payments, costs):
    X, y = payments(1000)
    policy = LeastSquares(costs).fit(X, y)
    result = policy.decide(X, costs=costs, limits={"review": 10}, reasons=1)
    assert (result["decision"] == "review").sum() == 10
    assert set(result["reason_1"]) <= {"score", ""}
    assert "score_review" in result
    assert not any(name.startswith(("p_", "expected", "slot")) for name in result)
    assert policy.score(X, y) == pytest.approx(
        -lc.cost_interval(y, policy.predict(X), costs, data=X).estimate
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (
            {"costs": lc.Costs.unit_errors(["fraud", "legit"])},
            "its costs, so new ones need a refit",
        ),
        ({"base_rates": {"fraud": 0.01}}, "its base rates, so new ones need a refit"),
        ({"limits": {"review": 1}}, "does not rank"),
        ({"reasons": True}, "ranks two or more"),
    ],
)
def test_what_a_policy_cannot_do_is_refused(payments, costs, request_, message):
    X, y = payments(100)
    with pytest.raises(lc.InputError, match=message):
        ActionsOnly(costs).fit(X, y).decide(X, **request_)


@pytest.mark.parametrize("name", ["summary_", "profile_", "costs_", "forecasts_", "learner_"])
def test_a_file_in_which_a_part_is_absent_or_of_another_type_is_refused(payments, name, tmp_path):
    model, path = lc.Decider(estimator=lc.learners.NaiveBayes()).fit(*payments(60)), tmp_path / "m"
    for damage in (lambda: setattr(model, name, "other"), lambda: delattr(model, name)):
        damage()
        model.save(path)
        with pytest.raises(lc.InputError, match="damaged model file"):
            lc.load(path)
