from pathlib import Path

import numpy as np
import polars as pl
import pytest

import leastcost as lc

FIT = "fit past.csv --target outcome --costs costs.csv --method logistic --ignore old_rule"


def write_noise(rows=600):
    rng = np.random.default_rng(0)
    y = np.where(rng.random(rows) < 0.3, "bad", "good")
    pl.DataFrame({"a": rng.random(rows), "b": rng.random(rows), "y": y}).write_csv("noise.csv")
    Path("c.csv").write_text("cost,if good,if bad\ndo lend,0,5\ndo refuse,1,0\n")


def test_it_says_what_it_read_and_left_out_and_what_that_saves(leastcost, payments):
    run = leastcost(f"{FIT} --time day -o a.model")
    assert "Learned from 3,000 rows and 7 columns to predict 'outcome'." in run.out
    assert "Left out 'payment': an identifier." in run.out
    assert "Left out 'old_rule': ignored." in run.out
    assert "Left out 'day': the time." in run.out
    assert "always choosing 'approve'" in run.out
    assert run.err.count("Note: Left out 'payment'") == 1
    assert lc.load("a.model").costs_ == lc.Costs.read("costs.csv")


def test_json_holds_the_held_out_cost_against_the_best_constant(leastcost, payments):
    held_out = leastcost(f"{FIT} -o a.model --json").json["held_out"]
    frauds = pl.read_csv("past.csv").filter(outcome="fraud")
    assert held_out["baseline"] == "approve"
    assert held_out["baseline_cost"] == pytest.approx((frauds["amount"] + 15).sum() / 3000)
    assert held_out["cost_low"] < held_out["cost"] < held_out["cost_high"]


def test_noise_shows_no_saving(leastcost):
    write_noise()
    run = leastcost("fit noise.csv --target y --costs c.csv --method logistic -o a.model")
    assert "No saving shown" in run.out


def test_pointless_costs_are_said_in_words(leastcost):
    write_noise()
    Path("c.csv").write_text("cost,if good,if bad\ndo lend,0,1\ndo refuse,1,2\n")
    run = leastcost("fit noise.csv --target y --costs c.csv --method logistic -o a.model")
    assert "'lend' is the cheapest action whatever the outcome" in run.err


def test_a_weight_is_never_a_feature_and_restores_the_true_rate(leastcost, payments):
    past = pl.read_csv("past.csv").with_row_index()
    sample = past.filter((pl.col("outcome") == "fraud") | (pl.col("index") % 10 == 0))
    weight = pl.when(outcome="fraud").then(1).otherwise(10)
    sample.drop("index").with_columns(w=weight).write_csv("past.csv")
    fitted = leastcost(f"{FIT} --ignore day --weight w -o a.model --json").json
    assert fitted["left_out"]["w"] == "the weight"
    chances = lc.load("a.model").decide(payments)["p_fraud"]
    assert chances.mean() == pytest.approx((past["outcome"] == "fraud").mean(), abs=0.015)


def test_base_rates_are_saved(leastcost, payments):
    run = leastcost(f"{FIT} --base-rate fraud=0.5% -o a.model")
    assert "'fraud' 0.5%" in run.out
    assert lc.load("a.model").base_rates_["fraud"] == pytest.approx(0.005)


def test_a_cost_known_only_afterwards_must_be_declared(leastcost, payments):
    loss = pl.when(outcome="fraud").then("amount").otherwise(0)
    pl.read_csv("past.csv").with_columns(loss=loss).write_csv("past.csv")
    Path("costs.csv").write_text("cost,if legit,if fraud\ndo approve,0,loss\ndo review,4,4\n")
    assert "--realised" in leastcost(f"{FIT} -o a.model", status=2).err
    assert not Path("a.model").exists()

    fitted = leastcost(f"{FIT} --ignore day --realised loss -o a.model --json").json
    assert "loss" not in fitted["features"]
    leastcost("decide a.model new.csv -o out.csv")
    known_later = payments.with_columns(loss=pl.when(outcome="fraud").then("amount"))
    known_later.write_csv("later.csv")
    spent = known_later["loss"].fill_null(0).to_numpy()
    spent = np.where(pl.read_csv("out.csv")["decision"] == "review", 4, spent)
    assert leastcost("evaluate a.model later.csv --json").json["cost"] == pytest.approx(
        spent.mean()
    )


def test_parameters_and_no_calibration_reach_the_learner(leastcost):
    write_noise(100)
    leastcost("fit noise.csv --target y --method knn:n-neighbors=1 --no-calibration -o a.model")
    chances = lc.load("a.model").predict_proba(pl.read_csv("noise.csv"))
    assert chances.max(axis=1).min() > 0.95


def test_the_seed_fixes_the_model_on_any_number_of_threads(leastcost):
    write_noise(100)
    chances = []
    for options in ["--jobs 1", "--jobs 2", "--seed 1"]:
        leastcost(f"fit noise.csv --target y --method forest:n_estimators=9 {options} -o a.model")
        chances.append(lc.load("a.model").predict_proba(pl.read_csv("noise.csv")).tolist())
    assert chances[0] == chances[1] != chances[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("past.csv --costs costs.csv", "--target"),
        ("past.csv --target outcom", "Did you mean 'outcome'?"),
        ("absent.csv --target outcome", "absent.csv"),
        ("past.csv --target outcome --costs absent.csv", "absent.csv"),
        ("past.csv --target shop --costs costs.csv", "'legit', 'fraud'"),
        ("past.csv --target payment", "identifier"),
        ("past.csv --target outcome --ignore nothing", "'nothing'"),
        ("past.csv --target outcome --group nothing", "'nothing'"),
        ("past.csv --target outcome --weight shop", "'shop'"),
        ("past.csv --target outcome --time shop", "cannot be put in order"),
        ("past.csv --target outcome --group outcome", "both the target and the group"),
        ("past.csv --target outcome --method forrest", "Did you mean 'forest'?"),
        ("past.csv --target outcome --method forest:trees=3", "no parameter 'trees'"),
        ("past.csv --target outcome --method forest:n_estimators=many", "'many'"),
        ("past.csv --target outcome --base-rate fraud", "fraud=0.01"),
        ("past.csv --target outcome --base-rate fraud=2", "fraud"),
        ("past.csv --target amount --method c45", "does not predict numbers"),
        ("past.csv --target amount --numeric --costs costs.csv", "no outcomes to cost"),
    ],
)
def test_bad_input_gets_one_error_and_leaves_the_earlier_model(
    leastcost, payments, arguments, message
):
    before = Path("m.model").read_bytes()
    errors = leastcost(f"fit {arguments} -o m.model", status=2).err.split("Error: ")[1:]
    assert len(errors) == 1
    assert message in errors[0]
    assert Path("m.model").read_bytes() == before


@pytest.mark.parametrize(
    "output", ["past.csv", "./costs.csv", "link.model", "no/m.model", ".", "-"]
)
def test_an_unusable_output_is_refused_before_the_data_is_read(leastcost, payments, output):
    Path("past.csv").write_text("not, a table of any use")
    Path("link.model").symlink_to("past.csv")
    error = leastcost(f"{FIT} -o {output}", status=2).err
    assert "output" in error or "Cannot write" in error
    assert Path("past.csv").read_text() == "not, a table of any use"


def test_a_numeric_target_from_fit_to_evaluate(leastcost):
    rng = np.random.default_rng(0)
    x = rng.random(900)
    table = pl.DataFrame({"id": np.arange(900), "x": x, "price": 10 * x + rng.normal(0, 0.1, 900)})
    table[:600].write_csv("past.csv")
    table[600:].write_csv("new.csv")
    fitted = leastcost("fit past.csv --target price --method boosting -o m.model --json").json
    assert fitted["features"] == ["x"]
    assert 0.08 < fitted["errors"]["root_mean_squared"] < 0.3

    leastcost("decide m.model new.csv -o out.csv")
    written = pl.read_csv("out.csv")
    assert written.columns == ["id", "prediction"]
    judged = leastcost("evaluate m.model new.csv --json").json
    errors = written["prediction"] - table[600:]["price"]
    assert judged["mean_absolute"] == pytest.approx(errors.abs().mean())
    assert "correlation" in leastcost("evaluate m.model new.csv").out
    assert "was trained on" in leastcost("evaluate m.model past.csv").out
    assert "Root mean squared" in leastcost("show m.model").out
    assert "--limit" in leastcost("decide m.model new.csv -o o.csv --limit a=1", status=2).err


def test_a_weka_users_files_work_as_they_are(leastcost):
    header = "@relation r\n@attribute x numeric\n@attribute play {yes,maybe,no}\n@data\n"
    Path("r.arff").write_text(header + "1,yes\n2,no\n" * 9 + "3,?\n")
    Path("r.cost").write_text("% Rows Columns\n3 3\n0 1 2\n3 0 4\n1000 5 0\n")
    run = leastcost("fit r.arff --costs r.cost --method naive-bayes -o m --json")
    assert (run.json["target"], run.json["rows"]) == ("play", 18)
    assert run.json["costs"]["grid"]["yes"] == {"yes": 0, "maybe": 3, "no": 1000}
    assert "Left out 1 row in which 'play' is unknown" in run.err
    assert leastcost("evaluate m r.arff --costs r.cost --json").json["rows"] == 18
    assert leastcost("decide m r.arff --costs r.cost -o out.csv --json").json["rows"] == 19
    assert "1,000 if 'no'" in leastcost("show r.cost --data r.arff").out


def test_a_weka_cost_file_is_never_matched_to_an_order_that_nobody_declared(leastcost, payments):
    Path("r.cost").write_text("2 2\n0 1\n1000 0\n")
    error = leastcost("decide m.model new.csv --costs r.cost -o out.csv", status=2).err
    assert "names no classes" in error


def test_a_weka_name_leads_to_the_method(leastcost):
    assert "called 'c45'" in leastcost("methods J48", status=2).err
