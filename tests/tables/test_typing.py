import csv
import io
import subprocess
import sys
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.errors import InputError, Notice
from leastcost.tables.column import column_of
from leastcost.tables.files import conversion
from leastcost.tables.files.reading import read_table
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table
from leastcost.tables.typing import as_kind, typed

APRIL_3 = date(2026, 4, 3)


@pytest.fixture
def cells(read):
    """Read cells as one column of a file."""

    def read_column(texts, separator=",", **options):
        contents = io.StringIO()
        csv.writer(contents, delimiter=separator).writerows(
            [("k", "x")] + [("a", t) for t in texts]
        )
        return read(contents.getvalue(), **options)["x"]

    return read_column


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,250.50", "3"], [1250.5, 3]),
        (["1.250,50", "1.000"], [1250.5, 1000]),
        (["1,234,567", "1,250"], [1234567, 1250]),
        (["1\u202f250,5", "1'250", "12"], [1250.5, 1250, 12]),
        (["12,34,567.5"], [1234567.5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.250", "2.500"], [1.25, 2.5]),
        (["$1,250", "-$3", "$-4", "($5.50)", "6"], [1250, -3, -4, -5.5, 6]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["(12)", "12-", "\u221212", "+12", "\uff11\uff12"], [-12, -12, -12, 12, 12]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0]),
        (["1.5E-3", ".5", "5."], [0.0015, 0.5, 5]),
        (["36 months", "60 months", "12 months"], [36, 60, 12]),
        (["1", "NA", "n/a", "?", "-", "None", "#DIV/0!", " ", "NaN%"], [1] + [None] * 8),
        (["15/01/2026", "03/04/2026"], [date(2026, 1, 15), APRIL_3]),
        (["1/15/26", "4/3/26"], [date(2026, 1, 15), APRIL_3]),
        (["03.04.2026", "2026/4/3", "3 Apr 2026", "April 3rd, 2026", "03-APR-26"], [APRIL_3] * 5),
        (["Fri, 3 Apr 2026", "03APR2026", "2026-04-03T00:00:00Z"], [APRIL_3] * 3),
        (["2026-04", "Apr 2026"], [date(2026, 4, 1)] * 2),
        (["31/12/55"], [date(1955, 12, 31)]),
        (["4/13/2026 1:30 PM", "2026-04-13 13:30:00+02:00"], [datetime(2026, 4, 13, 13, 30)] * 2),
        (["9:05", "12:00 am"], [time(9, 5), time(0, 0)]),
        (["None", "Gold", "NA", "null", "-"], ["None", "Gold", None, None, "-"]),
        (["NA", "ZA", "N/A"], ["NA", "ZA", None]),
    ],
    ids=str,
)
def test_spellings(cells, texts, expected):
    assert cells(texts) == expected


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "12"],
        ["12345678901234567891", "12345678901234567892"],
        ["9007199254740993", "1"],
        ["038", "250.01", "V45"],
        ["0", "1", "2", "3+"] * 3,
        [*map(str, range(100)), *(f"C{n}" for n in range(25))],
        ["10-14", "5-9"],
        ["1.2.10", "1.3.11"],
        ["1 Low", "2 Mid", "3 High"],
        ["true", "false"],
    ],
    ids=lambda texts: texts[-1],
)
def test_codes_and_categories_stay_as_written(cells, texts):
    assert cells(texts) == texts


@pytest.mark.parametrize(
    ("texts", "message", "options", "expected"),
    [
        (["3", "1,250"], "'1,250' in row 2.*1250 or 1.25.*--decimal", {"decimal": ","}, [3, 1.25]),
        (["03/04/2026"], "'03/04/2026' in row 1.*--date-order", {"date_order": "dmy"}, [APRIL_3]),
        (["26/04/03", "26/04/23"], "ymd", {"date_order": "ymd"}, [APRIL_3, date(2026, 4, 23)]),
        (["1.5", "2", "soon"], "'soon' in row 3.*--missing", {"missing": ["soon"]}, [1.5, 2, None]),
        (["1", "2", "b"], "--type x=text", {"types": {"x": "text"}}, ["1", "2", "b"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) and isinstance(value[-1], str) else "",
)
def test_an_ambiguity_names_the_option_that_settles_it(cells, texts, message, options, expected):
    with pytest.raises(InputError, match=f"Column 'x' .*{message}"):
        cells(texts)
    assert cells(texts, **options) == expected


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["1.5", "2.5", "1,5"], {}),
        (["$1", "$2", "€3"], {}),
        (["1", "2", "unknown", "unknown", *"123" * 20], {}),
        (["1%", "2%", "3"], {}),
        (["1", "2", "3 kg"], {}),
        (["13/01/2026", "14/01/2026", "01/15/2026"], {}),
        (["2026-01-01", "2026-01-02", "2026-02-30"], {}),
        (["1", "2", "2.5"], {"decimal": ","}),
        (["1/1/2026", "1/2/2026", "31/1/2026"], {"date_order": "mdy"}),
        (["1", "2", "1.250"], {"separator": ";"}),
    ],
    ids=str,
)
def test_a_cell_that_does_not_fit_is_named(cells, texts, options):
    with pytest.raises(InputError, match=r"Line 4. Column 'x' holds .* in row 3"):
        cells(texts, **options)


def test_other_columns_settle_an_ambiguous_one(read):
    table = read("a;b;c;d\n1.250;2,5;03/04/2026;13/04/2026\n")
    assert (table["a"], table["c"]) == ([1250], [APRIL_3])


def test_many_whole_amounts_show_their_thousands(cells):
    amounts = list(range(500, 20_000, 730))
    assert cells([f"{amount:,}" for amount in amounts]) == amounts


def test_numbers_are_dates_only_on_request(cells):
    assert cells(["20260403", "46115"]) == [20260403, 46115]
    with pytest.warns(Notice, match="20260403 is read as 2026-04-03"):
        assert cells(["20260403", "46115"], types={"x": "date"}) == [APRIL_3] * 2


def test_a_column_read_as_text_stays_text_in_training(saved):
    path = saved("zip\n" + "\n".join(map(str, range(10_000, 10_050))))
    features = Schema.learn(Table(read_table(path, types={"ZIP": "text"})))
    assert features.n_levels.tolist() == [50]


PLAIN = [
    st.integers(-(10**17), 10**17).map(str),
    st.integers(0, 120).map("{:02}".format),
    st.floats(-1e6, 1e6).map(repr),
    st.floats(0, 999).map("{:.3f}".format),
    st.floats(-999, 999).map(lambda x: f"{x:.2f}".replace(".", ",")),
    st.dates().map(str),
    st.datetimes().map(lambda moment: moment.isoformat(timespec="seconds")),
]


@pytest.mark.parametrize("kind", range(len(PLAIN)))
@given(data=st.data())
def test_polars_converts_as_the_rules_do(kind, data):
    texts = data.draw(st.lists(PLAIN[kind] | st.none(), min_size=1, max_size=6))
    frame = pl.DataFrame({"x": texts}, schema={"x": pl.String})
    quick = conversion.typed_frame(frame, conversion.Plan())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conversion, "_plain", lambda *arguments: None)
        slow = conversion.typed_frame(frame, conversion.Plan())
    assert quick[0]["x"].to_list() == slow[0]["x"].to_list()


@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_amounts_read_back_exactly(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert as_kind(column_of([text], "x"), "number").values == cents / 100


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_text_in_frames_is_typed_like_text_in_files(frame):
    columns = {
        "charges": ["29.85", " ", "1,889.5"],
        "code": ["01", "2", "3"],
        "grade": ["1", "2", "3"],
        "day": ["2026-04-03", None, "2026-04-05"],
    }
    features = Schema.learn(Table(frame(columns)))
    assert [column.kind for column in features.schema.columns] == ["number", "text", "text", "date"]
    np.testing.assert_array_equal(features.columns[0], [29.85, np.nan, 1889.5])
    assert features.columns[3:, 0].tolist() == [20546, 4, 3, 5, 0]


@pytest.mark.parametrize(
    ("texts", "levels"),
    [
        (["Gold", "Gold", "GOLD ", "gold.", "silver", "N/A"], ("Gold", "silver")),
        (["café", "café", "cafe\u0301"], ("café",)),
        (["Yes", "Yes", "Y", "true", "No", "No", "0"], ("No", "Yes")),
        (["hid", "hId"], ("hId", "hid")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
    ],
)
def test_spellings_of_a_category_merge_unless_case_means_something(texts, levels):
    assert typed(column_of(texts, "x")).levels == levels


def test_declared_levels_are_never_merged_or_typed():
    series = pd.Series(["1.5", "gold"], dtype=pd.CategoricalDtype(["gold", "Gold", "1.5", "NA"]))
    assert typed(column_of(series, "x")).levels == ("gold", "Gold", "1.5", "NA")


def test_an_error_in_a_view_names_the_callers_row():
    part = Table(pd.DataFrame({"x": ["1", "bad", "3", "worse"]})).take(np.array([0, 2, 3]))
    with pytest.raises(InputError, match="'worse' in row 4"):
        as_kind(part.take(np.array([False, True, True])).column("x"), "number")


def test_some_rows_of_a_table_are_typed_as_all_of_them():
    table = Table(pd.DataFrame({"code": ["1", "2", "A", "B"], "day": ["3/4/26"] * 3 + ["13/4/26"]}))
    schema = Schema.learn(table.take(np.arange(3))).schema
    assert [column.kind for column in schema.columns] == ["text", "date"]
    assert schema.spelling.date_order == "dmy"


def test_pandas_input_never_imports_polars():
    script = """if True:
        import sys, pandas as pd
        from leastcost.tables.schema import Schema, Table
        table = Table(pd.DataFrame({"x": ["1.5", " "], "d": ["2026-04-03"] * 2, "c": ["a", "b"]}))
        Schema.learn(table).schema.encode(table)
        sys.exit("polars" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
