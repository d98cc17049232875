from contextlib import suppress
from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.errors import InputError
from leastcost.tables.files.arff import read_arff
from leastcost.tables.files.reading import read_file, read_table
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table

HEADER = """% A comment
@RELATION 'loans 2026'
@attribute 'the amount' REAL
@attribute day date "dd MMM yyyy"
@attribute note string
@attribute class {good, 'very bad',
   '?'}
@data
"""
ROWS = r"""1.5, '03 Apr 2026', 'it\'s 5%, {really}', 'very bad', {2.5} % weighted
?,?,"12",'?'
{0 7, 3 ?}
{}, {0}
"""


def test_dense_and_sparse_rows_with_weights(saved):
    file = read_file(saved(HEADER + ROWS, "loans.txt"))
    assert file.frame.to_dict(as_series=False) == {
        "the amount": [1.5, None, 7, 0],
        "day": [datetime(2026, 4, 3), None, datetime(1970, 1, 1), datetime(1970, 1, 1)],
        "note": ["it's 5%, {really}", "12", None, None],
        "class": ["very bad", "?", None, "good"],
    }
    assert file.frame["class"].dtype == pl.Enum(["good", "very bad", "?"])
    assert (file.weights.tolist(), file.target) == ([2.5, 1, 1, 0], "class")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,?,a", "3 values for 4 attributes"),
        ("1,?,a,Good", "'Good', which is not one of 'good'"),
        ("x,?,a,good", "not a number"),
        ("1,2026-04-03,a,good", "declared format"),
        ("1,?,'a,good", "never closed"),
        ("1,?,a,good,{-1}", "weight"),
        ("{4 1}", "sparse"),
        ("{0 1, 0 2}", "sparse"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=f"Line 9 .*{message}"):
        read_arff(HEADER + row)


def test_relational_attributes_are_refused_by_name():
    with pytest.raises(InputError, match="'bag' is relational"):
        read_arff("@relation r\n@attribute bag relational\n")


def test_a_small_sparse_file_cannot_ask_for_a_huge_table():
    attributes = "".join(f"@attribute a{n} numeric\n" for n in range(16_000))
    with pytest.raises(InputError, match="limit is 250,000,000 cells"):
        read_arff(f"@relation r\n{attributes}@data\n" + "{}\n" * 16_000)


@given(st.lists(st.text("a ,'\"\\%{}?\n\ré", max_size=5), min_size=1, max_size=4, unique=True))
def test_any_quoted_level_reads_back(levels):
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})
    quoted = [f"'{level.translate(escapes)}'" for level in levels]
    frame, _ = read_arff(f"@attribute x {{{','.join(quoted)}}}\n@data\n" + "\n".join(quoted))
    assert frame["x"].to_list() == levels


@given(
    st.integers(0, len(HEADER + ROWS)), st.integers(0, 9), st.text("{}'\",%\\?\n d0", max_size=3)
)
def test_a_damaged_file_gives_a_table_or_one_error(start, cut, inserted):
    text = HEADER + ROWS
    with suppress(InputError):
        frame, weights = read_arff(text[:start] + inserted + text[start + cut :])
        assert weights is None or len(weights) == len(frame)


def test_every_uci_file_equals_its_parquet_twin(data_folder):
    paths = sorted((data_folder / "uci").glob("*.arff"))
    assert paths
    for path in paths:
        ours, twin = read_table(path), read_table(path.with_suffix(".parquet"))
        ours = ours.drop("Instance_name", strict=False)  # The twin of splice leaves it out.
        assert ours.rows() == twin.rows(), path.name
        learned = (Schema.learn(Table(frame)).schema for frame in (ours, twin))
        kinds = [[column.kind for column in schema.columns] for schema in learned]
        # Only the ARFF file says that anneal's ?, 1 and 2 are categories, not numbers with gaps.
        assert kinds[0] == kinds[1] or path.stem == "anneal", path.name
