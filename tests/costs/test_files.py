from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.costs import Costs
from leastcost.costs.files import write_grid
from leastcost.costs.grid import costs_of_grid
from leastcost.errors import InputError

CLEAN = """\
cost in EUR,if legit,if fraud
do approve,0,amount + 15
do review,4.5,1250
do block,"max(0.2 * amount, 10)",-3
"""
CELLS = {
    ("approve", "legit"): "0.0",
    ("approve", "fraud"): "amount+15",
    ("review", "legit"): "4.5",
    ("review", "fraud"): "1250.0",
    ("block", "legit"): "max(0.2*amount,10)",
    ("block", "fraud"): "-3.0",
}
SAME = {
    "clean": CLEAN,
    "transposed and shuffled": """\
do review,do block,do approve,cost (EUR)
1250,-3,amount + 15,if fraud
4.5,"max(0.2 * amount, 10)",0,if legit
""",
    "german": """\
Kosten in EUR;if legit;if fraud
do approve;0;amount + 15
do review;4,50 €;1.250 €
do block;max(0,2 * amount; 10);-3
""".encode("cp1252"),
    "currency in the cells": CLEAN.replace("cost in EUR", "").replace("1250", '"EUR 1,250"'),
    "no quotation marks": CLEAN.replace('"', ""),
    "capitals": CLEAN.replace("if ", "IF  ").replace("do ", " Do "),
    "utf-16": CLEAN.encode("utf-16"),
    "titles and notes": f"Do not edit\n\n{CLEAN}\nIf in doubt ask Ann\n",
    "a column of notes": CLEAN.replace("\n", ",notes\n"),
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,\n"),
    "brackets": CLEAN.replace("-3", "(3)"),
}


@pytest.fixture
def read(tmp_path):
    def read_contents(contents, name="costs.csv", **options):
        (tmp_path / name).write_bytes(
            contents if isinstance(contents, bytes) else contents.encode()
        )
        return Costs.read(tmp_path / name, **options)

    return read_contents


def by_label(costs):
    return {
        (action, outcome): str(cell).replace(" ", "")
        for outcome, row in zip(costs.outcomes, costs.cells, strict=True)
        for action, cell in zip(costs.actions, row, strict=True)
    }


@pytest.mark.parametrize("contents", SAME.values(), ids=SAME)
def test_reads_as_the_clean_grid(read, contents):
    costs = read(contents)
    assert (by_label(costs), costs.unit) == (CELLS, "EUR")


REFUSED = {
    ",legit,fraud\nlegit,0,5\nfraud,1,0\n": "no grid",
    CLEAN.replace("1250", ""): "'do review' 'if fraud' is blank",
    CLEAN.replace("1250", "n/a/"): "'do review' 'if fraud'",
    CLEAN.replace("1250", "15 k"): "'do review' 'if fraud'",
    CLEAN.replace("1250", "1,250"): "Column 4 holds '250'",
    CLEAN.replace("do review", "review"): "Line 3 has costs, but starts with 'review'",
    CLEAN.replace("if fraud", "fraud"): "under 'fraud'",
    CLEAN.replace("do review", "do block"): "'block' twice",
    CLEAN.replace("cost in", "Profit in"): "negative costs",
    CLEAN.replace("4.5,1250", "$4,€9"): "one currency",
    'cost,if a\ndo x,"1,250"\n': "may mean 1.25 or 1250",
    "cost;if a\ndo x;max(0,5)\n": "one number or two",
    "x,y\n" + "1,2\n" * 2000: "Is it the data",
}


@pytest.mark.parametrize(("contents", "message"), REFUSED.items(), ids=REFUSED.values())
def test_a_refusal_names_the_file_and_the_cause(read, contents, message):
    with pytest.raises(InputError, match=f"costs.csv: .*{message}"):
        read(contents)


def test_a_blank_workbook_is_filled_in_and_read(tmp_path):
    write_grid(path := tmp_path / "costs.xlsx", [0, 1], ["wait", "=act"], unit="h")
    with pytest.raises(InputError, match="'do wait' 'if 0' is blank"):
        Costs.read(path)
    book = openpyxl.load_workbook(path)
    for cell, value in {"B2": 1.234, "C2": "2,5", "B3": "5% * hours", "C3": -1}.items():
        book.active[cell] = value
    book.save(path)
    expected = {"wait": {"0": 1.234, "1": 2.5}, "=act": {"0": "5% * hours", "1": -1}}
    assert Costs.read(path) == Costs(do=expected, unit="h")


@pytest.mark.parametrize(
    "contents",
    ["% Rows\tColumns\n2\t2\n0.0\t1.0 % true a\n1000 0\n", "[0 1; 1000.0 0]", "% old\n1 0 1000\n"],
)
def test_weka_rows_are_the_true_class(read, contents):
    costs = read(contents, "matrix.cost", labels=["b", "a"])
    assert costs.outcomes == ("b", "a")
    assert (costs.array()[0] * [[565, 20], [54, 204]]).sum() == 54_020


@pytest.mark.parametrize(
    ("contents", "labels", "message"),
    [
        ("[0 1; 5 0]", None, "names no classes"),
        ("[0 1; 5 0]", "abc", "not 3 by 3"),
        ("2 2\n0 1\n", "ab", "1 rows follow"),
        ("[0 a1; 5 0]", "ab", "not all numbers"),
        ("0 2 5", "ab", "from 0 to 1"),
        ("% nothing", "ab", "no costs"),
    ],
)
def test_a_weka_file_must_fit_the_classes(read, contents, labels, message):
    with pytest.raises(InputError, match=message):
        read(contents, "matrix.cost", labels=labels)


def test_wekas_own_files(data_folder):
    for name in ("ClassifierTest", "made_old_syntax", "made_matlab"):
        costs = Costs.read(data_folder / f"formats/cost/{name}.cost", labels=["r", "g"])
        assert costs.array().tolist() == [[[0, 5], [1, 0]]]


CELL = st.sampled_from(
    ["", "do a", "do b", "if a", "if b", "1", "1,5", "1.250", "x", "max(1", "2)"]
)


@given(st.lists(st.lists(CELL, max_size=4), max_size=4), st.sampled_from(",;"))
def test_any_cells_give_costs_or_one_error(rows, separator):
    with suppress(InputError):
        assert costs_of_grid(rows, separator=separator).cells


@given(st.integers(1, 4), st.integers(1, 4), st.booleans())
def test_any_grid_reads_back_either_way_round(n_actions, n_outcomes, transposed):
    values = np.arange(n_actions * n_outcomes).reshape(n_actions, n_outcomes) - 2.5
    rows = [["", *(f"if {n}" for n in range(n_outcomes))]]
    rows += [[f"do {n}", *map(str, row)] for n, row in enumerate(values)]
    costs = costs_of_grid(
        [list(line) for line in (zip(*rows, strict=True) if transposed else rows)]
    )
    np.testing.assert_array_equal(costs.array()[0].T, values)
