import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from leastcost import Costs
from leastcost.costs.rivalry import cheapest_ranges, standing, sure_from
from leastcost.costs.sentences import choice_sentences, cost_sentences, pointless
from leastcost.costs.words import money, percent

FRAUD = Costs(
    do={
        "approve": {"legit": 0, "fraud": "amount + 15"},
        "review": 4,
        "block": {"legit": "0.2 * amount + 10", "fraud": 0},
    },
    unit="EUR",
)


def with_review(cost, error=10):
    return Costs(
        do={"pass": {"ok": 0, "bad": error}, "review": cost, "block": {"ok": 10, "bad": 0}}
    )


def matrices(n_outcomes):
    return arrays(float, st.tuples(n_outcomes, st.integers(2, 5)), elements=st.integers(-5, 9))


@pytest.mark.parametrize(
    ("amount", "text"),
    [(12345.6, "12,346"), (4, "4.00"), (0.04567, "0.0457"), (0, "0"), (-2.5, "-2.50")],
)
def test_money_has_about_three_digits(amount, text):
    assert money(amount, "EUR") == f"{text} EUR"


def test_money_follows_its_neighbour_and_has_no_negative_zero():
    assert money(-0.001, like=12.5) == "0.00"


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (1 / 11, "9.1%"),
        (0.5, "50%"),
        (0.00099, "0.099%"),
        (0.9999, "99.99%"),
        (0, "0%"),
        (1, "100%"),
    ],
)
def test_a_percentage_is_never_rounded_to_certainty(share, text):
    assert percent(share) == text


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_break_even_of_a_lopsided_matrix_in_either_order(order):
    matrix, labels = np.array([[0, 1], [10, 0]]), np.array(["ok", "fraud"])
    costs = Costs.matrix(matrix[order][:, order], labels=labels[order], rows="outcome")
    assert choice_sentences(costs) == [
        "Choose 'ok' while the chance of 'fraud' is below 9.1%, and 'fraud' above that."
    ]
    assert pointless(costs) == []


def test_review_has_a_band_of_its_own():
    [sentence] = choice_sentences(with_review(1))
    assert "below 10%, 'review' up to 90%, and 'block' above" in sentence


@pytest.mark.parametrize("cost", [5, 6])
def test_an_action_beaten_only_by_a_mix_of_others(cost):
    assert pointless(with_review(cost)) == [
        "'review' can never win: whatever the chances, 'pass' or 'block' costs no more."
    ]
    assert "review" not in choice_sentences(with_review(cost))[0]


def test_an_action_beaten_by_one_other():
    assert pointless(with_review(11)) == ["'review' can never win: 'pass' never costs more."]


def test_a_narrow_band_beside_a_huge_cost_is_still_found():
    assert pointless(with_review(9.9, error=1e12)) == []


def test_costs_that_leave_nothing_to_decide():
    assert "Every action costs the same" in pointless(Costs(do={"a": {0: 1, 1: 1}, "b": 1}))[0]
    assert "'b' is the cheapest action" in pointless(Costs(do={"a": {0: 1, 1: 2}, "b": 1}))[0]


def test_ordered_outcomes_and_a_hedge():
    costs = Costs(
        do={"low": {0: 0, 1: 1, 2: 2}, "high": {0: 2, 1: 1, 2: 0}, "ask": 0.8, "wait": 1.1}
    )
    assert "'low' is sure to win once the chance of '0' is above 60%." in choice_sentences(costs)
    [sentence] = pointless(costs)
    assert sentence.startswith("'wait' can never win")
    hedged = Costs.matrix(
        np.c_[1 - np.eye(3), [0.4] * 3], labels=list("abc"), actions=list("abc?"), rows="outcome"
    )
    assert choice_sentences(hedged)[-1] == (
        "'?' wins in cases of doubt, such as 33.3% 'a', 33.3% 'b' and 33.3% 'c'."
    )


def test_formulas_are_read_back_at_example_amounts():
    assert cost_sentences(FRAUD)[:2] == [
        "Choosing 'approve' costs nothing if 'legit' and (amount + 15) EUR if 'fraud'.",
        "Choosing 'review' costs 4 EUR whatever the outcome.",
    ]
    assert choice_sentences(FRAUD)[1] == (  # 4 / 115, and 1 - 4 / 30.
        "Where amount is 100, choose 'approve' while the chance of 'fraud' is below 3.5%, "
        "'review' up to 86.7%, and 'block' above that."
    )


def test_formulas_are_judged_on_the_rows():
    costs = with_review("fee")
    assert pointless(costs) == pointless(costs, {"fee": [6] * 500 + [4.9] + [5] * 500}) == []
    assert pointless(costs, {"fee": [6, 7]})[0].startswith("'review' can never win: on every row")
    [sentence] = choice_sentences(costs, {"fee": [1, 1, 1]})
    assert sentence.startswith("With low, typical or high stakes, choose 'pass'")


def test_a_profit_is_earned():
    costs = Costs(do={"mail": {"no": 0.68, "yes": -15}, "skip": 0})
    assert cost_sentences(costs)[0] == "Choosing 'mail' costs 0.68 if 'no' and earns 15 if 'yes'."


@given(matrices(st.integers(2, 4)))
def test_every_standing_comes_with_its_proof(matrix):
    for action in range(matrix.shape[1]):
        found = standing(matrix, action)
        if found.chances is not None:
            assert (found.chances @ matrix).argmin() == action
        else:
            assert found.rivals[action] == 0
            assert found.rivals.sum() == pytest.approx(1)
            assert (matrix @ found.rivals <= matrix[:, action] + 1e-7).all()


@given(matrices(st.just(2)), st.integers(1, 996))
def test_ranges_agree_with_the_least_expected_cost(matrix, step):
    chance = step / 997
    [low], [high] = cheapest_ranges(matrix[None])
    chosen = np.round([1 - chance, chance] @ matrix, 9).argmin()
    assert np.flatnonzero((low < chance) & (chance < high)).tolist() == [chosen]


@given(matrices(st.just(3)), st.floats(0, 1))
def test_an_action_is_sure_to_win_above_its_limit(matrix, split):
    chance = sure_from(matrix, 0)
    expected = np.array([chance, (1 - chance) * split, (1 - chance) * (1 - split)]) @ matrix
    assert expected[matrix[0].argmin()] <= expected.min() + 1e-9
