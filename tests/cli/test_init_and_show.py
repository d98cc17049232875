from pathlib import Path
from xml.etree import ElementTree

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


def test_a_tree_is_printed_and_drawn_with_the_cheapest_action_at_each_leaf(leastcost):
    risky = ["bad"] * 4 + ["good"] * 16
    table = pl.DataFrame({"debt": ["<low>"] * 20 + ["high"] * 20, "y": ["good"] * 20 + risky})
    table.write_csv("past.csv")
    Path("c.csv").write_text("cost,if good,if bad\ndo lend,0,10\ndo refuse,1,0\n")
    leastcost("fit past.csv --target y --costs c.csv --method pet --no-calibration -o m.model")
    lines = leastcost("show m.model --draw tree.svg").out.splitlines()
    assert "refuse" in next(line for line in lines if "debt = high" in line)
    assert "lend" in next(line for line in lines if "debt = <low>" in line)
    assert "<low>" in "".join(ElementTree.parse("tree.svg").getroot().itertext())


def test_the_leaves_agree_with_decide_after_calibration_and_base_rates(leastcost, payments):
    Path("c.csv").write_text("cost,if legit,if fraud\ndo approve,0,80\ndo review,4,4\n")
    stump = "--method pet:max_depth=1 --ignore old_rule --ignore day --base-rate fraud=5%"
    leastcost(f"fit past.csv --target outcome --costs c.csv {stump} -o m.model")
    leaves = leastcost("show m.model --json").json["tree"]
    decided = lc.load("m.model").decide(payments).select("decision", "p_fraud").unique().rows()
    for action, chance in decided:
        assert any(f"do {action}" in leaf and f"fraud {chance:.1%}" in leaf for leaf in leaves)


def test_per_row_costs_need_data_for_an_action_at_each_leaf(leastcost, payments):
    leastcost("fit past.csv --target outcome --costs costs.csv --method pet:max_depth=1 -o m.model")
    assert ": depends on amount" in leastcost("show m.model").out
    assert ": do approve" in leastcost("show m.model --data new.csv").out


def test_only_a_tree_or_a_rule_can_be_drawn(leastcost, payments):
    assert "c45" in leastcost("show m.model --draw tree.svg", status=2).err
    assert ".svg" in leastcost("show m.model --draw tree.png", status=2).err


def test_a_model_cut_short_is_not_taken_for_costs(leastcost, payments):
    Path("m.model").write_bytes(Path("m.model").read_bytes()[:500])
    assert "model file" in leastcost("show m.model", status=2).err


def test_methods(leastcost):
    assert "naive-bayes" in leastcost("methods").out
    described = leastcost("methods forest --json").json
    assert described["parameters"]["n_estimators"] == lc.learners.Forest().n_estimators
    assert "n_estimators" in leastcost("methods forest").out
