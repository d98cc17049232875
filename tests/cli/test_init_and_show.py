from pathlib import Path

import polars as pl
import pytest

import leastcost as lc

INIT = "init past.csv --target outcome"


def test_a_filled_in_grid_reads_back(leastcost, payments):
    grid = leastcost(f"{INIT} --actions 'let through, stop' --unit EUR -o c.csv --json").json
    assert grid["outcomes"] == dict(pl.read_csv("past.csv")["outcome"].value_counts().rows())
    assert "is blank" in leastcost("show c.csv", status=2).err

    header, through, stop = Path("c.csv").read_text().splitlines()
    assert header == "cost in EUR,if fraud,if legit"
    Path("c.csv").write_text(f"{header}\n{through.strip(',')},10,0\n{stop.strip(',')},0,1\n")
    text = leastcost("show c.csv").out
    assert "Choosing 'let through' costs 10 EUR if 'fraud' and nothing if 'legit'." in text
    assert "the chance of 'fraud' is below 9.1%" in text


def test_a_blank_grid_does_not_replace_a_filled_one_unasked(leastcost, payments):
    filled = Path("costs.csv").read_text()
    assert "--overwrite" in leastcost(f"{INIT} -o costs.csv", status=2).err
    assert "also an input" in leastcost(f"{INIT} -o past.csv --overwrite", status=2).err
    assert Path("costs.csv").read_text() == filled
    assert "'fraud' and 'legit'" in leastcost(f"{INIT} -o costs.csv --overwrite").out


@pytest.mark.parametrize(
    "options",
    ["--target amount", "--target payment", "--target outcome --actions a", "--actions a,A"],
)
def test_init_refuses(leastcost, payments, options):
    leastcost(f"init past.csv {options} -o c.csv", status=2)
    assert not Path("c.csv").exists()


def test_formulas_are_worked_out_on_real_cases(leastcost, payments):
    assert "Where amount is 100" in leastcost("show costs.csv").out
    shown = leastcost("show costs.csv --data past.csv --json").json
    assert shown["grid"]["approve"] == {"legit": 0, "fraud": "amount + 15"}
    assert [sentence.split()[1] for sentence in shown["choices"]] == ["low", "typical", "high"]


def test_a_model_lists_the_columns_that_matter_in_money(leastcost, payments):
    shown = leastcost("show m.model --json").json
    assert (shown["method"], shown["target"], shown["rows"]) == ("logistic", "outcome", 3000)
    first = next(iter(shown["importance"]))
    assert first in ("device", "failed_attempts", "place", "amount")
    table = leastcost("show m.model").out.partition("Worth per case (EUR)")[2]
    assert table.split()[2] == first


def test_a_model_cut_short_is_not_taken_for_costs(leastcost, payments):
    Path("m.model").write_bytes(Path("m.model").read_bytes()[:500])
    assert "model file" in leastcost("show m.model", status=2).err


def test_methods(leastcost):
    assert "naive-bayes" in leastcost("methods").out
    described = leastcost("methods forest --json").json
    assert described["parameters"]["n_estimators"] == lc.learners.Forest().n_estimators
    assert "n_estimators" in leastcost("methods forest").out
