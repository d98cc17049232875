import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from leastcost import Costs, InputError, Notice, cost_difference, cost_interval
from leastcost.evaluation import Difference, bcost, bdeltacost
from leastcost.evaluation.dirichlet import Atoms, upper_quantile
from leastcost.evaluation.intervals import coded_difference, coded_interval

ERRORS = Costs.unit_errors([0, 1])
LOPSIDED = Costs.binary(positive=1, negative=0, fp=1, fn=100)
BY_AMOUNT = Costs.binary(positive=1, negative=0, fp=5, fn="amount")


def ends(interval):
    return interval.low, interval.high


def width(interval):
    return interval.high - interval.low


def noisy(rng, rows, share=0.2, wrong=0.2):
    y = (rng.random(rows) < share).astype(int)
    return y, y ^ (rng.random(rows) < wrong), y ^ (rng.random(rows) < wrong)


@pytest.mark.parametrize(("errors", "rows"), [(0, 1), (0, 10), (1, 10), (3, 1000), (500, 10_000)])
def test_an_error_rate_gets_the_clopper_pearson_interval(errors, rows):
    found = cost_interval(np.zeros(rows), np.arange(rows) < errors, ERRORS)
    low = beta.ppf(0.025, errors, rows - errors + 1) if errors else 0
    assert found.estimate == pytest.approx(errors / rows)
    assert found.low == pytest.approx(low, rel=0.03)
    assert found.high == pytest.approx(beta.ppf(0.975, errors + 1, rows - errors), rel=0.006)


@pytest.mark.parametrize("size", [3, 30, 300])
def test_the_saddlepoint_matches_sampled_dirichlet_weights(rng, size):
    atoms = Atoms(rng.lognormal(0, 1.5, size), rng.uniform(1, 5, size), rng.integers(1, 4, size))
    masses = rng.gamma(atoms.counts, size=(20_000, size)) * atoms.weights
    means = masses @ atoms.values / masses.sum(axis=1)
    assert np.mean(means > upper_quantile(atoms, 1.959964)) == pytest.approx(0.025, abs=0.004)


def test_bcost_on_the_appendicitis_table(appendicitis):
    found = bcost(*appendicitis, resamples=50_000)
    assert found.estimate == pytest.approx(8.56)
    assert ends(found) == pytest.approx((3.6, 14.5), abs=0.05)


def test_bcost_drops_25_of_1000_resamples_at_each_end():
    found = bcost(np.zeros(10_000), np.arange(10_000) < 3000, ERRORS, random_state=7)
    drawn = np.sort(np.random.default_rng(7).multinomial(10_000, [0.7, 0.3], 1000)[:, 1])
    assert ends(found) == pytest.approx((drawn[25] / 10_000, drawn[974] / 10_000))


def test_laplace_lets_an_unseen_error_occur_without_moving_the_estimate():
    y = np.arange(100) < 5
    assert ends(bcost(y, y, LOPSIDED)) == (0, 0)
    smoothed = bcost(y, y, LOPSIDED, laplace=0.1)
    assert smoothed.estimate == 0
    assert smoothed.high >= 1


def test_laplace_pulls_a_difference_toward_zero(rng):
    y, wrong, _ = noisy(rng, 100)
    plain, smoothed = (bdeltacost(y, wrong, y, ERRORS, laplace=k) for k in (0, 10))
    assert plain.verdict == "dearer"
    assert smoothed.low < plain.low


def test_the_percentile_bootstrap_resamples_rows_with_their_own_costs(rng):
    y, actions, _ = noisy(rng, 300)
    amount = rng.lognormal(3, 1, 300)
    charged = np.where(y == actions, 0, np.where(y == 1, amount, 5))
    expected = np.quantile(rng.choice(charged, (8000, 300)).mean(axis=1), [0.025, 0.975])
    found = bcost(y, actions, BY_AMOUNT, data={"amount": amount}, resamples=8000)
    assert ends(found) == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize("options", [{}, {"method": "percentile", "laplace": 0.1}])
def test_identical_decisions_differ_by_exactly_zero(appendicitis, options):
    y, actions, costs = appendicitis
    found = cost_difference(y, actions, actions.copy(), costs, **options)
    assert (found.estimate, found.low, found.high) == (0, 0, 0)
    assert found.sentence("a", "b") == "There is no difference between a and b on these cases."


def test_the_paired_interval_decides_where_single_ones_overlap(rng):
    y, worse, _ = noisy(rng, 2000)
    better = np.where(np.arange(2000) < 100, y, worse)
    assert cost_interval(y, better, ERRORS).high > cost_interval(y, worse, ERRORS).low
    assert cost_difference(y, better, worse, ERRORS).verdict == "cheaper"
    assert cost_difference(y, worse, better, ERRORS).verdict == "dearer"


def test_the_cases_asked_for_would_settle_the_matter(rng):
    y, a, b = noisy(rng, 2000)
    a[:100] = y[:100]
    found = cost_difference(y, a, b, ERRORS)
    assert found.verdict == "cannot tell"
    assert f"About {found.more_cases:,} more cases" in str(found)
    needed = 1 + found.more_cases / 2000

    def verdict_on(copies):
        return cost_difference(*(np.tile(column, copies) for column in (y, a, b)), ERRORS).verdict

    assert verdict_on(int(needed) + 1) != "cannot tell"
    assert verdict_on(max(1, int(needed / 2))) == "cannot tell"


def test_no_number_of_cases_settles_a_gap_of_nothing():
    assert Difference(0.0, -1.0, 1.0, 0.95, 100).more_cases is None


def test_a_few_lucky_catches_give_no_verdict():
    y = np.arange(1000) < 3
    assert cost_difference(y, y, np.zeros(1000), LOPSIDED).verdict == "cannot tell"


def test_rows_of_one_outcome_get_a_notice_and_room_for_the_other():
    with pytest.warns(Notice, match="Every row has the outcome '0'"):
        found = cost_interval(np.zeros(1000), np.zeros(1000), LOPSIDED)
    assert ends(found) == pytest.approx((0, 0.37), abs=0.01)


def test_a_rule_known_to_be_constant_risks_only_its_own_costs():
    costs = Costs(do={"pass": {0: 0, 1: 100}, "review": 4})
    assert ends(cost_interval([0, 1, 0], "review", costs)) == (4, 4)
    assert cost_interval([0, 1, 0], ["review"] * 3, costs).high > 4


def test_copies_of_a_row_in_one_group_add_no_certainty(rng):
    y, actions, _ = noisy(rng, 300)
    customers = np.repeat([f"c{i}" for i in range(300)], 10)
    copied = np.repeat(y, 10), np.repeat(actions, 10), LOPSIDED
    once = cost_interval(y, actions, LOPSIDED)
    assert ends(cost_interval(*copied, groups=customers)) == pytest.approx(ends(once), rel=0.02)
    assert width(cost_interval(*copied)) < width(once) / 3


def test_large_groups_of_unrelated_rows_cost_little_width(rng):
    y, actions, _ = noisy(rng, 20_000)
    grouped = cost_interval(y, actions, LOPSIDED, groups=np.arange(20_000) % 50)
    assert width(grouped) < 1.5 * width(cost_interval(y, actions, LOPSIDED))


def test_weights_count_by_their_ratios_and_zero_drops_a_row(rng):
    y, actions, _ = noisy(rng, 200)
    weights = np.where(y, 1.0, 10.0) * (np.arange(200) >= 50)
    found = cost_interval(y, actions, LOPSIDED, sample_weight=weights)
    charged = np.where(y == actions, 0, np.where(y, 100, 1))
    assert found.estimate == pytest.approx(np.average(charged, weights=weights))
    rest = cost_interval(y[50:], actions[50:], LOPSIDED, sample_weight=weights[50:] * 1000)
    assert ends(rest) == pytest.approx(ends(found))


def test_large_stakes_that_a_rule_always_guards_do_not_widen_its_interval(rng):
    y, actions, _ = noisy(rng, 4000, share=0.1)
    amount = rng.uniform(10, 20, 4000)
    amount[:40], actions[:40] = 1e6, 1
    case = {"y": y, "actions": actions, "costs": BY_AMOUNT, "data": {"amount": amount}}
    assert width(cost_interval(**case)) < 1.15 * width(bcost(**case))
    amount[np.flatnonzero((y == 0) & (actions == 0))[0]] = 1e6  # One was let through, by luck.
    assert cost_interval(**case).high > 100


def test_a_realised_cost_may_be_blank_where_it_did_not_arise():
    data = pd.DataFrame({"amount": [np.nan, 100, np.nan, 300]})
    found = cost_interval([0, 1, 0, 1], [0, 0, 1, 1], BY_AMOUNT, data=data)
    assert found.estimate == pytest.approx(105 / 4)
    assert found.low < found.estimate < found.high <= 300


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(4, 60),
    per_row=st.booleans(),
    weighted=st.booleans(),
    grouped=st.booleans(),
    shift=st.floats(-1e4, 1e4),
    scale=st.floats(1e-6, 1e6),
)
def test_intervals_follow_the_units_of_the_costs(
    seed, rows, per_row, weighted, grouped, shift, scale
):
    rng = np.random.default_rng(seed)
    costs = rng.normal(size=(rows if per_row else 1, 3, 4)) ** 3
    y, (a, b) = rng.integers(3, size=rows), rng.integers(4, size=(2, rows))
    options = {
        "weights": rng.lognormal(0, 2, rows) if weighted else None,
        "groups": np.arange(rows) // 2 if grouped else None,
    }
    single = coded_interval(costs, y, a, **options)
    assert costs.min() - 1e-9 <= single.low <= single.estimate <= single.high <= costs.max() + 1e-9
    moved = coded_interval(scale * (costs + shift), y, a, **options)
    assert np.divide(ends(moved), scale) - shift == pytest.approx(ends(single), rel=1e-3, abs=1e-3)
    assert width(coded_interval(costs, y, a, level=0.8, **options)) <= width(single)
    forth, back = (coded_difference(costs, y, *pair, **options) for pair in ((a, b), (b, a)))
    assert ends(forth) == pytest.approx(ends(back.saving))


def test_rare_heavy_tailed_misses_are_covered(rng):
    covered = {"bayesian": 0, "percentile": 0}
    for _ in range(100):
        y = (rng.random(300) < 0.005).astype(int)
        costs = np.zeros((300, 2, 2))
        costs[:, 1, 0] = rng.lognormal(-0.5, 1, 300)
        for method in covered:
            found = coded_interval(costs, y, 0, method=method)
            covered[method] += found.low <= 0.005 <= found.high
    assert covered["percentile"] < 80 < 94 <= covered["bayesian"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([], [], ERRORS), {}, "no rows"),
        (([0, 1], [0], ERRORS), {}, "1 values for 2 rows"),
        (([0, 2], [0, 1], ERRORS), {}, "outcome '2' in row 2"),
        (([0, 1], [0, "maybe"], ERRORS), {}, "action 'maybe' in row 2"),
        (([0, 1], [0, 1], [[0, 1], [1, 0]]), {}, "Give a Costs"),
        (([0, 1], [0, 1], BY_AMOUNT), {}, "data="),
        (([0, 1], [0, 1], BY_AMOUNT), {"data": {"amount": [1]}}, "for each row"),
        (([0, 1], [0, 1], ERRORS), {"level": 95}, "such as 0.95"),
        (([0, 1], [0, 1], ERRORS), {"groups": ["a", "a"]}, "one group"),
        (([0, 1], [0, 1], ERRORS), {"groups": ["a", None]}, "missing"),
        (([0, 1], [0, 1], ERRORS), {"sample_weight": [1, -1]}, "0 or more"),
        (([0, 1], [0, 1], ERRORS), {"laplace": 0.1}, "percentile"),
        (([0, 1], [0, 1], ERRORS), {"method": "exact"}, "Choose one of"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(InputError, match=message):
        cost_interval(*arguments, **options)


def test_the_cases_asked_for_are_not_inflated_by_an_error_never_seen():
    y = np.arange(100) < 20
    flagged = np.arange(100) < 50

    def difference(copies):
        return cost_difference(np.tile(y, copies), np.tile(flagged, copies), 1, LOPSIDED)

    needed = next(copies for copies in range(1, 100) if difference(copies).verdict == "cheaper")
    assert 1 + difference(1).more_cases / 100 == pytest.approx(needed, rel=0.3)


@pytest.mark.parametrize("moved", ["actions", "data", "sample_weight"])
def test_pandas_rows_in_another_order_are_refused(moved):
    rows = pd.DataFrame({"y": [0, 1, 1, 0], "amount": [1.0, 20, 300, 4000]})
    given = {"actions": rows["y"], "data": rows, "sample_weight": rows["amount"]}
    assert cost_interval(rows["y"], costs=BY_AMOUNT, **given).estimate == 0
    with pytest.raises(InputError, match="same index in different orders"):
        cost_interval(rows["y"], costs=BY_AMOUNT, **given | {moved: given[moved][::-1]})
