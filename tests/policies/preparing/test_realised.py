import numpy as np
import pandas as pd
import pytest

import leastcost as lc

MAILING = lc.Costs(do={"skip": 0, "mail": {0: 2, 1: "2 - gift"}})


def donors(n_rows, seed=0, otherwise=0.0):
    """A fifth give, whoever they are. The mean gift is 5, or 40 from the wealthy."""
    rng = np.random.default_rng(seed)
    wealthy, gave = rng.random(n_rows) < 0.3, rng.random(n_rows) < 0.2
    gift = np.where(gave, np.where(wealthy, 40, 5) * rng.exponential(size=n_rows), otherwise)
    return pd.DataFrame({"wealthy": wealthy, "gift": gift}), gave.astype(int)


@pytest.mark.parametrize("otherwise", [0.0, np.nan, -1.0])
@pytest.mark.parametrize("settings", [{}, {"ignore": "gift"}])
def test_a_cost_column_that_gives_the_outcome_away_stops_the_fit(quick, otherwise, settings):
    with pytest.raises(lc.InputError, match=r"'gift' is the same in every training row .* '0'"):
        quick(MAILING, **settings).fit(*donors(200, otherwise=otherwise))


def test_new_costs_cannot_read_such_a_column_either(quick):
    X, y = donors(200)
    with pytest.raises(lc.InputError, match="gives the outcome away"):
        quick(ignore="gift").fit(X, y).decide(X, costs=MAILING)


def test_a_column_that_is_constant_by_chance_or_everywhere_or_known_does_not(quick):
    X, y = donors(2000)
    assert "gift" in quick(MAILING, known="gift").fit(X, y).schema_.names
    rare = (np.arange(2000) < 5).astype(int)
    for gift, outcomes in [(3.0, y), (X["gift"] * (1 - rare), rare), (X.index, X.index == 0)]:
        assert quick(MAILING).fit(X.assign(gift=gift), outcomes).summary_.rows == 2000


@pytest.fixture(scope="module")
def campaign(quick):
    return quick(MAILING, realised=["gift"]).fit(*donors(5000, otherwise=np.nan))


def test_decisions_rest_on_the_expected_value_and_never_read_the_column(campaign):
    X, y = donors(5000, seed=1)
    result = campaign.decide(X[["wealthy"]])
    assert list(result["decision"] == "mail") == list(X["wealthy"])
    assert result["expected_cost_mail"][X["wealthy"]].mean() == pytest.approx(2 - 8, rel=0.2)
    assert campaign.decide(X.assign(gift="unknown")).equals(result)
    assert campaign.columns_read() == ["wealthy"]
    assert campaign.score(X, y) == pytest.approx((X["wealthy"] * (X["gift"] - 2)).mean())
    assert campaign.summary_.cost.estimate == pytest.approx(-0.3 * 6, rel=0.2)


def test_a_curved_formula_is_averaged_over_the_spread(campaign):
    """At the mean gift of 40 this formula is 0; its mean is 40 exp(-60 / 40)."""
    excess = lc.Costs(do={"skip": 0, "mail": {0: 0, 1: "max(Gift - 60, 0)"}})
    row = campaign.decide(pd.DataFrame({"wealthy": [True]}), costs=excess).iloc[0]
    assert row["expected_cost_mail"] / row["p_1"] == pytest.approx(8.9, rel=0.25)


def test_a_gap_under_an_outcome_that_needs_the_value_is_an_error(quick):
    X, y = donors(200)
    X.loc[y.argmax(), "gift"] = np.nan
    with pytest.raises(lc.InputError, match=f"first in row {y.argmax() + 1}"):
        quick(MAILING, realised="gift").fit(X, y)


def test_forecasts_survive_a_model_file(tmp_path):
    X, y = donors(400)
    model = lc.Decider(MAILING, lc.learners.Forest(n_estimators=5), realised="gift").fit(X, y)
    model.save(tmp_path / "mail.model")
    assert lc.load(tmp_path / "mail.model").decide(X).equals(model.decide(X))


def test_kdd_cup_donors_earn_more_than_mailing_everyone(data_folder):
    table = pd.read_parquet(data_folder / "costs" / "kdd98_sample.parquet")
    costs = lc.Costs(do={"skip": 0, "mail": {0: 0.68, 1: "0.68 - cost_fn"}})
    model = lc.Decider(costs, ignore="cost_*", realised="cost_fn", base_rates={1: 4843 / 95412})
    held_out = np.random.default_rng(0).random(len(table)) < 0.4
    model.fit(table[~held_out], "y")
    new = table[held_out]
    everyone = np.average(new["cost_fn"] - 0.68, weights=model.case_weights(new["y"]))
    assert model.score(new, "y") > everyone > 0
