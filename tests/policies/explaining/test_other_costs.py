import numpy as np
import pytest

import leastcost as lc
from leastcost.policies import cost_ranges, what_if


def with_cell(costs, action, outcome, value):
    cells = np.array(costs.cells, dtype=object)
    cells[costs.outcomes.index(outcome), costs.actions.index(action)] = value
    return lc.Costs.matrix(cells, labels=costs.outcomes, actions=costs.actions, rows="outcome")


def test_what_changes_and_what_keeping_the_old_decisions_costs(model, payments, costs):
    X, y = payments(2000, seed=1)
    dearer = with_cell(costs, "review", "legit", 20)
    old, new = model.decisions(X), model.decisions(X, costs=dearer)
    change = what_if(y, old, new, data=X)
    assert change.changed == sum(change.moves.values()) == (old.labels != new.labels).sum() > 0
    assert {before for before, _ in change.moves} == {"review"}
    assert change.keeping == lc.cost_interval(y, old.labels, dearer, data=X)
    assert change.difference.estimate == pytest.approx(
        change.keeping.estimate - change.cost.estimate
    )


def test_decisions_cannot_be_kept_if_their_action_is_gone(model, payments):
    X, y = payments(100, seed=1)
    fewer = lc.Costs(do={"block": {"legit": 9, "fraud": 0}, "approve": {"legit": 0, "fraud": 50}})
    assert what_if(y, model.decisions(X), model.decisions(X, costs=fewer)).keeping is None


@pytest.mark.parametrize("n_rows", [60, 5000])
def test_the_verdict_holds_just_inside_each_range_and_not_outside(model, payments, costs, n_rows):
    X, y = payments(n_rows, seed=1)
    actions = model.predict(X)

    def verdict(found, value):
        cell = f"{value} * ({found.formula})" if found.formula else value
        varied = with_cell(costs, found.action, found.outcome, cell)
        return lc.cost_difference(y, actions, "review", varied, data=X).verdict

    stated = lc.cost_difference(y, actions, "review", costs, data=X).verdict
    assert stated == ("cheaper" if n_rows > 60 else "cannot tell")
    ranges = cost_ranges(y, actions, "review", costs, data=X)
    ends = [(r, end) for r in ranges for end in (r.low, r.high) if np.isfinite(end) and end]
    assert len(ranges) == 6
    assert len(ends) >= 3
    for found, end in ends:
        step = 0.02 * (end - found.stated)
        assert verdict(found, end - step) == stated != verdict(found, end + step)
