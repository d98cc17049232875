from pathlib import Path

import numpy as np
import polars as pl
import pytest

import leastcost as lc

EVALUATE = "evaluate m.model new.csv"


def spent(rows, decisions, review=4):
    """Each row's cost, worked out without the library."""
    fraud, amount = (rows["outcome"] == "fraud").to_numpy(), rows["amount"].to_numpy()
    by_action = {
        "approve": fraud * (amount + 15),
        "review": review + 0 * amount,
        "block": ~fraud * (0.2 * amount + 10),
    }
    return sum((np.asarray(decisions) == action) * cost for action, cost in by_action.items())


def write_costs(review):
    text = Path("costs.csv").read_text()
    Path("other.csv").write_text(text.replace("4,4", f"{review},{review}"))


def test_the_figures_are_means_per_case(leastcost, payments):
    judged = leastcost(f"{EVALUATE} --json").json
    own = spent(payments, lc.load("m.model").predict(payments))
    assert (judged["rows"], judged["baseline"], judged["verdict"]) == (4000, "approve", "cheaper")
    assert judged["cost"] == pytest.approx(own.mean())
    assert judged["baseline_cost"] == pytest.approx(spent(payments, "approve").mean())
    assert judged["saving"] == pytest.approx(judged["baseline_cost"] - judged["cost"])
    assert 0 < judged["saving_low"] < judged["saving"] < judged["saving_high"]
    assert judged["cost_low"] < judged["cost"] < judged["cost_high"]
    assert sum(sum(row.values()) for row in judged["money"].values()) == pytest.approx(own.sum())
    text = leastcost(f"{EVALUATE} --details").out
    assert f"cheaper than always choosing 'approve': it saves {judged['saving']:.2f}" in text
    assert f"{judged['measures']['auc']:.3f}" in text


def test_a_loss_is_stated_in_money_with_the_baseline_named(leastcost):
    past = pl.DataFrame({"x": [0, 1] * 20, "y": ["ok", "bad"] * 20})
    costs = lc.Costs(do={"pass": {"ok": 0, "bad": 60}, "flag": {"ok": 2, "bad": 0}}, unit="EUR")
    lc.Decider(costs, lc.learners.OneR(), calibration="none").fit(past, "y").save("m.model")
    pl.DataFrame({"x": [0] * 10, "y": ["bad"] + ["ok"] * 9}).write_csv("new.csv")
    lines = [line.split() for line in leastcost(EVALUATE).out.splitlines()]
    totals = {line[0] + line[2]: line[-1] for line in lines if line[:1] == ["Cost"]}
    assert totals == {"Costalways": "18.00", "Costthis": "60.00"}
    assert next(line[-1] for line in lines if line[:1] == ["Saving"]) == "-42.00"


@pytest.mark.parametrize("baseline", ["old_rule", "review"])
def test_a_column_or_an_action_as_the_baseline(leastcost, payments, baseline):
    judged = leastcost(f"{EVALUATE} --baseline {baseline} --json").json
    taken = payments.to_dict().get(baseline, baseline)
    assert judged["baseline"] == baseline
    assert judged["baseline_cost"] == pytest.approx(spent(payments, taken).mean())
    assert judged["constant"] == "approve"


def test_a_model_as_the_baseline_decides_by_its_own_costs(leastcost, payments):
    same = leastcost(f"{EVALUATE} --baseline m.model --json").json
    assert (same["saving"], same["saving_low"], same["saving_high"]) == (0, 0, 0)
    assert "no better and no worse" in leastcost(f"{EVALUATE} --baseline m.model").out

    Path("other.csv").write_text("cost,if fraud,if legit\ndo review,1,1\ndo approve,50,0\n")
    fit = "fit new.csv --target outcome --costs other.csv --ignore shop --method naive-bayes"
    leastcost(f"{fit} -o old.model")
    judged = leastcost(f"{EVALUATE} --baseline old.model --json").json
    old = lc.load("old.model").predict(lc.read_table("new.csv"))
    assert judged["baseline_cost"] == pytest.approx(spent(payments, old).mean())
    assert "baseline model was trained on" in judged["caveats"][0]


def test_the_training_rows_get_no_verdict(leastcost, payments):
    past = pl.read_csv("past.csv")
    past.reverse().write_parquet("again.parquet")
    pl.concat([past, payments]).write_csv("mixed.csv")
    for table in ["past.csv", "again.parquet", "mixed.csv"]:
        assert leastcost(f"evaluate m.model {table} --json").json["verdict"] is None
    text = leastcost("evaluate m.model past.csv").out
    assert "was trained on" in text
    assert "cheaper" not in text


def test_limits_bind_the_model_and_the_constant_baseline(leastcost, payments):
    write_costs(review=0.5)
    limits = "--costs other.csv --limit review=3 --per day"
    assert leastcost(f"{EVALUATE} --costs other.csv --json").json["baseline"] == "review"
    judged = leastcost(f"{EVALUATE} {limits} --json").json
    leastcost(f"decide m.model new.csv {limits} -o out.csv")
    taken = pl.read_csv("out.csv")["decision"]
    assert judged["cost"] == pytest.approx(spent(payments, taken, review=0.5).mean())
    assert judged["baseline"] == "approve"
    assert "not keep within" in leastcost(f"{EVALUATE} {limits} --baseline old_rule").out


def test_what_if_the_costs_were_other(leastcost, payments):
    write_costs(review=8)
    judged, model = leastcost(f"{EVALUATE} --costs other.csv --json").json, lc.load("m.model")
    old = model.predict(payments)
    new = model.decide(payments, costs=lc.Costs.read("other.csv"))["decision"].to_numpy()
    assert judged["what_if"]["changed"] == (old != new).sum() > 0
    assert judged["what_if"]["keeping_cost"] == pytest.approx(spent(payments, old, 8).mean())
    assert len(judged["ranges"]) == 6
    assert "Keeping the old decisions" in leastcost(f"{EVALUATE} --costs other.csv").out
    assert "times that" in leastcost(f"{EVALUATE} --ranges").out


def test_weights_and_base_rates_reweight_the_costs(leastcost, payments):
    fraud = (payments["outcome"] == "fraud").to_numpy()
    payments.with_columns(w=np.where(fraud, 1, 3)).write_csv("new.csv")
    approving = spent(payments, "approve")
    weighted = leastcost(f"{EVALUATE} --weight w --json").json
    assert weighted["baseline_cost"] == pytest.approx(approving.sum() / weighted["cases"])
    assert weighted["cases"] == 3 * 4000 - 2 * fraud.sum()
    shifted = leastcost(f"{EVALUATE} --base-rate fraud=1% --json").json
    assert shifted["baseline_cost"] == pytest.approx(0.01 * approving[fraud].mean())


def test_limits_count_the_cases_that_rows_stand_for(leastcost, payments):
    payments.with_columns(w=10).write_csv("new.csv")
    plain = leastcost(f"{EVALUATE} --limit review=30 --json").json
    weighted = leastcost(f"{EVALUATE} --limit review=300 --weight w --json").json
    assert weighted["cost"] == pytest.approx(plain["cost"])
    assert weighted["limits"][0]["used"] == 300


def test_repeated_customers_do_not_narrow_the_interval(leastcost, payments):
    def width(options=""):
        judged = leastcost(f"{EVALUATE} {options} --json").json
        return judged["saving_high"] - judged["saving_low"]

    once = width()
    pl.concat([payments] * 9).write_csv("new.csv")
    assert width() < 0.5 * once < 0.6 * width("--group payment")


def test_the_group_of_fit_is_remembered(leastcost, payments):
    fit = "fit past.csv --target outcome --costs costs.csv --method naive-bayes"
    leastcost(f"{fit} --group day -o m.model")
    assert "grouped by 'day'" in leastcost(EVALUATE).out
    payments.drop("day").write_csv("new.csv")
    assert "--group 'day', a column that this table lacks" in leastcost(EVALUATE).out


def test_periods_and_segments_add_up(leastcost, payments):
    judged = leastcost(f"{EVALUATE} --time day --segment shop --json").json
    assert judged["periods"][0]["name"] == "2026-04-10 to 2026-04-12"
    assert {part["name"] for part in judged["segments"]} == set(payments["shop"])
    for parts in (judged["periods"], judged["segments"]):
        total = sum(part["rows"] * part["saving"] for part in parts)
        assert total == pytest.approx(4000 * judged["saving"])
    assert "broader column" in leastcost(f"{EVALUATE} --segment payment", status=2).err


def test_bands_of_numbers_have_round_edges(leastcost, payments):
    first, second, *_, last = leastcost(f"{EVALUATE} --segment amount --json").json["segments"]
    assert (first["name"], second["name"]) == ("under 20", "20 to under 30")
    assert last["rows"] == (payments["amount"] >= float(last["name"].split()[0])).sum()


def test_rows_from_before_the_training_ones_are_no_test_of_the_future(leastcost, payments):
    leastcost("fit new.csv --target outcome --method naive-bayes --time day -o m.model")
    assert "3,000 of the rows are older" in leastcost("evaluate m.model past.csv").out


def test_a_model_from_python_finds_its_target(leastcost, payments):
    past = pl.read_csv("past.csv")
    model = lc.Decider(lc.Costs.read("costs.csv"), lc.learners.NaiveBayes(), ignore=["day"])
    model.fit(past.drop("outcome"), past["outcome"]).save("m.model")
    judged = leastcost(f"{EVALUATE} --json").json
    assert judged["cost"] == pytest.approx(-model.score(payments, payments["outcome"]))


def test_one_outcome_only_is_evaluated_with_a_caution(leastcost, payments):
    payments.filter(outcome="legit").head(30).write_csv("new.csv")
    assert "No row has the outcome 'fraud'" in leastcost(f"{EVALUATE} --details").out


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows.drop("outcome"), "", "no column 'outcome'"),
        (lambda rows: rows.drop("shop"), "", "no column 'shop'"),
        (lambda rows: rows.head(0), "", "no rows"),
        (lambda rows: rows.with_columns(outcome=pl.lit("odd")), "", "'odd'"),
        (lambda rows: rows, "--baseline old_rul", "Did you mean 'old_rule'?"),
        (lambda rows: rows, "--baseline shop", "has no costs"),
        (lambda rows: rows, "--target shop", "learns from 'shop'"),
        (lambda rows: rows, "--group nothing", "'nothing'"),
    ],
)
def test_bad_input(leastcost, payments, change, options, message):
    change(payments).write_csv("new.csv")
    assert message in leastcost(f"{EVALUATE} {options}", status=2).err


def test_groups_that_were_trained_on_are_pointed_out(leastcost, payments):
    def write(name, rows, first_customer):
        rows.with_columns(customer=pl.int_range(pl.len()) % 100 + first_customer).write_csv(name)

    write("first.csv", payments[:500], 0)
    write("same.csv", payments[500:1000], 50)
    write("others.csv", payments[500:1000], 100)
    leastcost("fit first.csv --target outcome --method logistic --group customer -o g.model")
    assert "share values of 'customer'" in leastcost("evaluate g.model same.csv").out
    assert "share values" not in leastcost("evaluate g.model others.csv").out


def test_a_column_of_one_decision_is_judged_as_that_action(leastcost, payments):
    payments.with_columns(rule=pl.lit("review")).write_csv("new.csv")
    column, action = (
        leastcost(f"evaluate m.model new.csv --baseline {name} --json").json
        for name in ("rule", "review")
    )
    assert column["baseline_kind"] == "column"
    for end in ("saving_low", "saving_high"):
        assert column[end] == action[end]
