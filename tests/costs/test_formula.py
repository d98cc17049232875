import math
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.costs.formula import Formula
from leastcost.errors import InputError
from leastcost.tables.table import Table

ROW = Table(
    pd.DataFrame(
        {
            "x": [200.0],
            "Monthly Fee": ["$1,250"],
            "member": ["Yes"],
            "flag": [True],
            "vowel": ["hId"],
            "grade": ["F"],
            "gap": [math.nan],
        }
    )
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.2 * X + 10", 50),
        ("=7^2 + 0*x", 49),
        ("x * 2% + 10", 14),
        ("x % 7", 4),
        ("2 \u00d7 x \u2212 1", 399),
        ("`monthly fee` / 2", 625),
        ("MAX(x, 300) + min(1,2, x) + sqrt(4) + abs(-1) + log(exp(1))", 305),
        ("5 if 100 < x <= 200 and not x == 3 else gap", 5),
        ("3 * member + flag", 4),
        ("(member == 'yes') + 2 * (flag == 'no')", 1),
        ("(vowel == 'hid') + (grade == 'N')", 0),
    ],
)
def test_values(text, value):
    assert Formula(text).evaluate(ROW) == pytest.approx(value)


@pytest.mark.parametrize(
    "text", ["gap > 1", "1 if gap else 2", "max(gap, 1)", "9^9^9^x", "log(-x)"]
)
def test_nothing_hides_a_gap_or_an_overflow(text):
    assert math.isnan(Formula(text).evaluate(ROW)[0])


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "x.real",
        "x[0]",
        "(lambda: 1)()",
        "[x for x in x]",
        "'a' * 9",
        "1j",
        "0,5 * x",
        "min(x, 1,000)",
        "x +",
        "x + " * 600 + "x",
        "-" * 200 + "x",
        "(" * 900 + "x" + ")" * 900,
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        Formula(text)


EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "2", "0.5"]),
    lambda part: st.builds(
        str.format,
        st.sampled_from(
            ["({}+{})", "({}-{})", "{}*{}", "min({}, {})", "({0} if {0} < {1} else 3)"]
        ),
        part,
        part,
    ),
    max_leaves=8,
)


@given(EXPRESSIONS)
def test_agrees_with_python(text):
    assert Formula(text).evaluate(ROW) == pytest.approx(eval(text, {"x": 200.0}))


@given(st.lists(st.sampled_from([*"x1.()+-*/%^,`'<= \n\0e", "if", "else", "max", "9" * 400])))
def test_any_text_gives_numbers_or_one_error(pieces):
    with suppress(InputError):
        assert Formula("".join(pieces)).evaluate(ROW).dtype == float
