import numpy as np
import pandas as pd
import pytest

METHODS = "--method naive-bayes --method knn:n_neighbors=1"
RUN = f"compare a.csv --target y {METHODS} --folds 4 --no-calibration"


@pytest.fixture(autouse=True)
def files(tmp_path):
    for seed, name in enumerate(["a.csv", "b.csv"]):
        rng = np.random.default_rng(seed)
        bad = rng.random(1200) < 0.3
        columns = {"x": rng.normal(bad * 1.0), "y": np.where(bad, "bad", "good")}
        frame = pd.DataFrame({**columns, "ref": [f"r{i}" for i in range(1200)]})
        frame.assign(month=rng.integers(12, size=1200)).to_csv(tmp_path / name, index=False)
    (tmp_path / "costs.csv").write_text("cost in EUR,if good,if bad\ndo lend,0,5\ndo refuse,1,0\n")


def test_a_ranked_table_with_a_verdict_and_each_notice_once(leastcost):
    result = leastcost(f"{RUN} --costs costs.csv")
    assert "Mean cost per case in EUR, on 4 splits of 1,200 rows (k-fold):" in result.out
    assert "1. naive-bayes" in result.out
    assert "'naive-bayes' is cheaper than 'knn:n_neighbors=1'." in result.out
    assert "The best constant action, 'refuse'" in result.out
    assert result.err.count("Left out 'ref'") == 1


def test_json_has_figures_and_no_rows(leastcost):
    found = leastcost(f"{RUN} --costs costs.csv --time month --simplest --json").json
    best = found["methods"][0]
    assert (found["protocol"], found["simplest"]) == ("k-fold, forward in time", "naive-bayes")
    assert best["interval"]["low"] < best["cost"] < best["interval"]["high"]
    assert "held_out" not in best


def test_a_tally_over_tables_and_random_costs(leastcost):
    line = f"{RUN} b.csv --random-costs 3 --cost-model rare --test bdeltacost"
    [record] = leastcost(f"{line} --json").json["records"]
    assert sum(record["trials"].values()) == 2 * 3 * 4
    assert "on 2 tables under 3 cost matrices" in leastcost(line).out


def test_a_numeric_target(leastcost):
    out = leastcost(
        "compare a.csv --target x --ignore ref --method cart:pruning=none --folds 2"
    ).out
    assert "Errors in predicting 'x'" in out
    assert "correlation" in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--protocol holdout", "takes no folds"),
        ("--cost-model rare", "--random-costs"),
        ("--costs costs.csv --random-costs 2", "Keep one"),
        ("--group customer", "no column 'customer'"),
        ("a.csv", "named twice"),
    ],
)
def test_bad_input(leastcost, options, message):
    assert message in leastcost(f"{RUN} {options}", status=2).err
