"""A file that is read in batches gives the table, or the error, that reading it whole gives."""

import csv
import gzip
import io
import warnings

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import leastcost as lc
from leastcost.errors import InputError
from leastcost.tables.files import pieces
from leastcost.workflows.large.batches import Batches

N = 400


@pytest.fixture(autouse=True)
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1500)


def lines(row=lambda i: f"{i},{i}.25,shop {i % 7}", **changed):
    return [changed.get(f"row{i}", row(i)) for i in range(1, N + 1)]


def text(*rows, header="n,amount,shop", end="\n"):
    return end.join([header, *rows, ""])


def outcome_of(read):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            return read(), [str(warning.message) for warning in caught]
        except InputError as error:
            return str(error), []


def both_ways(tmp_path, contents, name="t.csv", **reading):
    path = tmp_path / name
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    batches = Batches(path, reading)
    assert not batches.is_single
    return outcome_of(lambda: batches.whole().frame), outcome_of(
        lambda: lc.read_table(path, **reading)
    )


READABLE = {
    "plain": text(*lines()),
    "crlf": text(*lines(), end="\r\n"),
    "no last line break": text(*lines())[:-1],
    "title and notes": "Export of payments\n\n" + text(*lines(), "", "Source: the ledger"),
    "separator line": "sep=;\n" + text(*lines(lambda i: f"{i};{i},5;a"), header="n;x;s"),
    "blank and repeated lines": text(*lines(row150="", row250="n,amount,shop")),
    "line breaks in cells": text(*lines(lambda i: f'{i},1.5,"one\n""two"",\n{i}"')),
    "a stray quotation mark": text(*lines(lambda i: f'{i},1.5,"a\nb"', row9='9,1.5,5" disk')),
    "a late fraction": text(*lines(lambda i: f"{i},{i},a", row390="390,7.6,a")),
    "late leading zeros": text(*lines(lambda i: f"{i},{i % 5},a", row390="390,007,a")),
    "a column that starts blank": text(*lines(lambda i: f"{i},{'2.5' if i > 300 else ''},a")),
    "dates that only late rows settle": text(*lines(lambda i: f"{i},{i // 30 + 1}/02/2026,a")),
    "dates that only early rows settle": text(*lines(lambda i: f"{i},2/{14 - i // 30}/2026,a")),
    "a mark that only late rows settle": text(*lines(lambda i: f"{i},1.250,a", row399='1,"2,5",a')),
    "byte-order mark": "\ufeff" + text(*lines(row300="300,1.5,café")),
    "cp1252": text(*lines(row300="300,1.5,café"), header="n,größe,shop").encode("cp1252"),
    "gzip": gzip.compress(text(*lines(lambda i: f"{i},{i**3}.25,s{i**5}")).encode()),
}


@pytest.mark.parametrize("name", READABLE)
def test_batches_give_the_whole_files_table_and_notices(tmp_path, name):
    (streamed, notices), (whole, expected) = both_ways(tmp_path, READABLE[name])
    as_text = pl.col(pl.Categorical).cast(pl.String)
    assert_frame_equal(streamed.with_columns(as_text), whole.with_columns(as_text))
    assert sorted(notices) == sorted(expected)


def test_a_file_without_a_header(tmp_path):
    (streamed, _), (whole, _) = both_ways(tmp_path, "\n".join(lines()), header_row=0)
    assert_frame_equal(streamed, whole)


FAULTY = {
    "a word among numbers": text(*lines(row20="", row333="333,oops,a")),
    "a short row": text(*lines(row333="333,1.5")),
    "a long row": text(*lines(row333="333,1.5,a,b")),
    "a word below cells of several lines": text(
        *lines(lambda i: f'{i},1.5,"a\nb"', row333="333,oops,a")
    ),
    "an open quotation mark": text(*lines(row333='333,1.5,"a')),
    "a labelled total": text(*lines(), "Total,99.5,"),
    "a bare total": text(*lines(), f"{N * (N + 1) // 2},{N * (N + 1) / 2 + N / 4},"),
    "dates that nothing settles": text(*lines(lambda i: f"{i},03/04/2026,a")),
}


@pytest.mark.parametrize("name", FAULTY)
def test_errors_name_the_true_line_and_row(tmp_path, name):
    (streamed, _), (whole, _) = both_ways(tmp_path, FAULTY[name])
    assert isinstance(whole, str)
    assert streamed == whole


def test_batches_may_not_disagree_on_the_order_of_dates(tmp_path):
    (tmp_path / "a.csv").write_text("day,x\n13/01/2026,1\n")
    (tmp_path / "b.csv").write_text("day,x\n01/02/2026,1\n01/13/2026,1\n")
    with pytest.raises(InputError, match=r"b.csv: Line 3.*'01/13/2026' in row 2.*order of day"):
        Batches(tmp_path).whole()


@given(st.lists(st.text('ab,"\n ', max_size=30), min_size=1, max_size=40), st.integers(8, 60))
def test_pieces_end_where_rows_do(cells, size):
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows([cell, "x"] for cell in cells)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_BYTES", size)
        blocks = list(pieces._blocks(io.BytesIO(file.getvalue().encode()), ","))
    rows = [row for block in blocks for row in csv.reader(io.StringIO(block.decode()), strict=True)]
    assert rows == [[cell, "x"] for cell in cells]


def test_a_folder_is_read_in_natural_order_without_its_marks(tmp_path):
    for number in (10, 2, 1):
        pl.DataFrame({"n": [number], "s": ["a"]}).write_parquet(tmp_path / f"part{number}.parquet")
    (tmp_path / "part3.csv").write_text("S,n\nb,3\n")
    (tmp_path / "part4.csv").write_text("n,s\n")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part1.crc").write_bytes(b"\0\1")
    assert Batches(tmp_path).whole().frame.rows() == [(1, "a"), (2, "a"), (3, "b"), (10, "a")]
    assert Batches(tmp_path / "*.parquet").whole().frame["n"].to_list() == [1, 2, 10]


def test_folders_named_for_a_value_give_a_column(tmp_path):
    root = tmp_path / "run=7"
    for region in ("east", "west%20end"):
        (root / f"region={region}").mkdir(parents=True)
        pl.DataFrame({"n": [1]}).write_parquet(root / f"region={region}" / "0.parquet")
    for data in (root, root / "*" / "*.parquet"):
        assert Batches(data).whole().frame.rows() == [(1, "east"), (1, "west end")]


def test_files_must_have_the_same_columns(tmp_path):
    (tmp_path / "a.csv").write_text("n,s\n1,a\n")
    (tmp_path / "b.csv").write_text("n,t\n1,a\n")
    with pytest.raises(InputError, match=r"b.csv: Only one .* 's', 't'"):
        Batches(tmp_path).whole()


@pytest.mark.parametrize("name", ["", "*.csv"])
def test_an_empty_folder_or_pattern_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="There is no file there"):
        Batches(tmp_path / name)


def test_what_cannot_be_cut_is_read_whole(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(text(*lines()), encoding="utf-16")
    assert Batches(path).is_single
    assert len(Batches(path).whole().table) == N


def test_a_gzipped_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "t.csv.gz").write_bytes(READABLE["gzip"][:-200])
    with pytest.raises(InputError, match="damaged or cut short"):
        Batches(tmp_path / "t.csv.gz").whole()
