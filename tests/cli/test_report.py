from pathlib import Path

import pytest

COMPARE = "compare past.csv --target outcome --method one-r --method logistic --folds 3"


def test_evaluate_writes_a_page_and_keeps_its_json_clean(leastcost, payments):
    saving = leastcost("evaluate m.model new.csv --report r.html --json").json["saving"]
    assert f"{saving:.2f} EUR" in Path("r.html").read_text(encoding="utf-8")
    assert "Wrote r.html." in leastcost("evaluate m.model new.csv --report r.html").out


@pytest.mark.parametrize("costs", ["--costs costs.csv", "--random-costs 2"])
def test_compare_writes_a_page(leastcost, payments, costs):
    assert "Wrote r.html." in leastcost(f"{COMPARE} {costs} --report r.html").out
    assert "Wins, ties and losses" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["evaluate m.model new.csv", COMPARE, "demo"])
def test_a_bad_path_is_refused_and_nothing_is_lost(leastcost, payments, command):
    before = Path("new.csv").read_bytes()
    assert "End its name with .html" in leastcost(f"{command} --report new.csv", status=2).err
    assert "there is no folder" in leastcost(f"{command} --report no/r.html", status=2).err
    assert Path("new.csv").read_bytes() == before


def test_a_model_of_a_number_has_no_report(leastcost, payments):
    leastcost("fit past.csv --target amount --method cart -o n.model")
    assert "--report" in leastcost("evaluate n.model new.csv --report r.html", status=2).err
    assert not Path("r.html").exists()
