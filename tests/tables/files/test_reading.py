"""Files as people save them: each reads as the clean one does, or the error names the cause."""

import gzip
import io
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.errors import InputError, Notice
from leastcost.tables.files import contents, delimited
from leastcost.tables.files.reading import read_file, read_table
from leastcost.tables.schema import Schema

CLEAN = """\
zip,day,amount,plan,name
01234,2026-01-15,1250.5,None,José
90210,2026-03-04,-17.25,Gold,"Smith, J"
00501,2026-12-31,,Gold,Ann
"""
EXPECTED = {
    "zip": ["01234", "90210", "00501"],
    "day": [date(2026, 1, 15), date(2026, 3, 4), date(2026, 12, 31)],
    "amount": [1250.5, -17.25, None],
    "plan": ["None", "Gold", "Gold"],
    "name": ["José", "Smith, J", "Ann"],
}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
GERMAN = """\
zip;day;amount;plan;name
01234;15.01.2026;1.250,50 €;None;José
90210;04.03.2026;-17,25 €;Gold;Smith, J
00501;31.12.2026;-;Gold;Ann
"""
SAME = {
    "clean": CLEAN,
    "german": GERMAN.encode("cp1252"),
    "tabs": GERMAN.replace(";", "\t"),
    "bars": GERMAN.replace(";", "|"),
    "separator line": "sep=;\r\n" + GERMAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Payments, by day\n\n" + CLEAN,
    "title with separators": "Payments,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported,2026-04-03\nBy,Ann\n" + CLEAN,
    "group names": "Where,When,What,What,Who\n" + CLEAN,
    "empty rows": HEADER + "\n" + ROWS[0] + ",,,,\n  \n" + ROWS[1] + ROWS[2] + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in rows only": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "padded": CLEAN.replace(",", " , ").replace("Smith ,  J", "Smith, J"),
    "joined files": HEADER + ROWS[0] + HEADER + ROWS[1] + ROWS[2],
    "footnote": CLEAN + "\nSource: the ledger\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "codes kept from excel": CLEAN.replace("01234", '="01234"'),
}


@pytest.mark.parametrize("contents", SAME.values(), ids=SAME)
def test_reads_as_the_clean_file(read, contents):
    assert read(contents) == EXPECTED


REFUSED = {
    "": "empty",
    CLEAN + "Total,,1233.25,,\n": r"Line 5 \(row 4\) looks like a totals row.*--totals drop",
    "a,b\nx,1\ny,2\nz,4\n,7\n": "Line 5 .*totals row",
    'a,b\nx,"1,000.5"\ny,"2,000"\nz,5\n,"3,005.5"\n': "Line 5 .*totals",
    ",".join(f"c{n}" for n in range(9000)) + "\n1" * 9000: "far fewer cells",
    HEADER + ",,EUR,,\n" + "".join(ROWS): "Line 2 looks like a row of units",
    CLEAN + "1,2026-01-01,1,250,Gold,Bo\n": "Line 5 has 6 cells, but the header has 5",
    CLEAN + "1,2026-01-01,12": "Line 5 has 3 cells.*cut short",
    HEADER + '1,2026-01-01,1,"Gold,Bo\n' + ROWS[0]: "Line 2 has a quotation mark",
    "5.1,3.5,setosa\n4.9,3.0,setosa\n": "Line 1 looks like data.*--header-row 0",
    "a,b,a\n1,2,3\n": "More than one column is named 'a'",
    '[{"a": 1}]': "JSON",
    b"PAR1\x00\x00cut": "Parquet file is damaged",
    gzip.compress(CLEAN.encode())[:-20]: "damaged or cut short",
    CLEAN.encode("utf-16-le"): "--encoding",
    b"PK\x03\x04 and no more": "damaged",
}


@pytest.mark.parametrize(("contents", "message"), REFUSED.items(), ids=REFUSED.values())
def test_a_refusal_names_the_file_and_the_cause(read, contents, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(contents)


def test_options_settle_the_layout(read):
    assert read(CLEAN + "Total,,1233.25,,\n", totals="drop") == EXPECTED
    assert read(CLEAN + "Total,,1233.25,,\n", totals="keep")["zip"][-1] == "Total"
    assert read("5.1,x\n4.9,y\n", header_row=0) == {"column 1": [5.1, 4.9], "column 2": ["x", "y"]}
    assert read("p,q\na,b\nx,y\n", header_row=2) == {"a": ["x"], "b": ["y"]}
    assert read("a b\n1  2\n", separator=" ") == {"a": [1], "b": [2]}
    assert read("a\nŁódź\n".encode("cp1250"), encoding="cp1250") == {"a": ["Łódź"]}


@pytest.mark.parametrize(
    "options",
    [
        {"decimal": ";"},
        {"date_order": "ydm"},
        {"types": {"amount": "float"}},
        {"types": {"amuont": "text"}},
        {"encoding": "klingon"},
        {"sheet": "Data"},
        {"seperator": ";"},
        {"missing": "NA"},
        {"header_row": 9},
    ],
    ids=str,
)
def test_a_bad_option_is_never_ignored(read, options):
    with pytest.raises(InputError):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ("a,b\n", {"a": [], "b": []}),
        (",x\n0,1.5\n1,2.5\n", {"column 1": [0, 1], "x": [1.5, 2.5]}),
        ("land,2025,2026\nPeru,1,2\n", {"land": ["Peru"], "2025": [1], "2026": [2]}),
        ("Report,Sales\nDate,2026-04-03\n\nx,y\n1,a\n", {"x": [1], "y": ["a"]}),
        ("a,b\nx,y\n\np,q\nr,s\n", {"a": ["x", "p", "r"], "b": ["y", "q", "s"]}),
        ('a,b\n5" nail,1\n"two\nlines",2\n', {"a": ['5" nail', "two\nlines"], "b": [1, 2]}),
        ("id,x,y\nA1,1,2\nA2,,\n", {"id": ["A1", "A2"], "x": [1, None], "y": [2, None]}),
        (
            "loss,x\nTotal,1\nPart,2\nTotal,5\n",
            {"loss": ["Total", "Part", "Total"], "x": [1, 2, 5]},
        ),
        ("x;y\n1,5;2,5\n", {"x": [1.5], "y": [2.5]}),
    ],
)
def test_no_real_row_is_taken_for_layout(read, contents, expected):
    assert read(contents) == expected


def test_skipped_lines_are_reported(read):
    with pytest.warns(Notice, match="line 3 as the header"):
        read(SAME["title"])
    with pytest.warns(Notice, match="from line 6: 'Source"):
        read(SAME["footnote"])


@pytest.mark.parametrize("path", ["-", Path("-")])
def test_standard_input(monkeypatch, path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME["gzip"])))
    assert read_table(path).to_dict(as_series=False) == EXPECTED


def test_a_late_cell_counts(read):
    whole = "x\n" + "7\n" * 50_000
    assert read(whole + "7.6\n")["x"][-2:] == [7, 7.6]
    assert read(whole + "007\n")["x"][-2:] == ["7", "007"]
    with pytest.raises(InputError, match=r"Line 50002. Column 'x' holds 'soon' in row 50001"):
        read(whole + "soon\n")


@pytest.mark.parametrize("contents", [*SAME.values(), *REFUSED], ids=[*SAME, *REFUSED.values()])
def test_the_path_for_large_files_gives_the_same(read, contents, monkeypatch):
    def outcome():
        try:
            return read(contents)
        except InputError as error:
            return str(error)

    expected = outcome()
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    assert outcome() == expected


LATE = ["NA", "nan", "1.250", "1,250", " 2.5 ", "soon", "2,5", "1e3", "007", '"007"', " 007", "-07"]
LATE += ["+5", " 5", "5 ", " ", '""', "-", "+", "-0", "0x1F", "1_0", "1" * 16, "1" * 30, "x"]


@pytest.mark.parametrize("late", LATE)
@pytest.mark.parametrize("early", ["2.5", "25"])
def test_a_late_cell_counts_in_a_large_file(read, early, late, monkeypatch):
    def outcome():
        try:
            return repr(read("x;y\n" + f"{early};1.000\n" * 300 + f"{late};2\n"))
        except InputError as error:
            return str(error)

    expected = outcome()
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    assert outcome() == expected


def test_parquet_keeps_its_own_types(tmp_path):
    frame = pl.DataFrame({"code": [" 1", "2"], "x": [1.0, 2.0], "day": ["03/04/2026"] * 2})
    frame.write_parquet(path := tmp_path / "table.parquet")
    assert read_table(path).equals(frame)
    retyped = read_table(path, types={"x": "text"}, date_order="dmy")
    assert retyped.row(0)[1:] == ("1", date(2026, 4, 3))


class TestScoring:
    TRAINING = 'id,zip,day,amount,region\n1,01234,31/01/2026,"1,250.5",NA\n2,90210,1/2/2026,3,EU\n'

    @pytest.fixture
    def scored(self, saved):
        file = read_file(saved(self.TRAINING, "training.csv"), missing=["-999"])
        schema = Schema.learn(file.table.select(["zip", "day", "amount", "region"])).schema

        def score(contents):
            file = read_file(saved(contents), schema=schema)
            features = schema.encode(file.table).columns[:, 0].tolist()
            return file.frame.row(0, named=True), features

        return score

    def test_one_row_reads_as_the_training_file_did(self, scored):
        row, features = scored('ID,Zip,Day,Amount,Region\n007,90210,03/04/2026,"1,250",NA\n')
        assert list(row.values()) == ["007", "90210", date(2026, 4, 3), 1250, "NA"]
        assert (features[0], features[-1]) == (1, 1)

    def test_the_files_own_evidence_comes_first(self, scored):
        row, _ = scored("zip;day;amount;region\n1234;04/13/2026;1.250,5;eu\n")
        assert (row["day"], row["amount"]) == (date(2026, 4, 13), 1250.5)

    def test_training_says_nothing_about_another_kind_of_export(self, scored):
        with pytest.raises(InputError, match=r"may be 1250 or 1.25"):
            scored("zip;day;amount;region\n1234;2026-04-03;1,250;EU\n")

    def test_the_spellings_of_a_gap_are_stored(self, scored):
        row, _ = scored("zip,day,amount,region\n1234,2026-04-03,-999.0,EU\n")
        assert row["amount"] is None

    def test_a_word_among_stored_numbers_is_refused(self, scored):
        with pytest.raises(InputError, match="'amount' holds 'lots' in row 1"):
            scored("zip,day,amount,region\n1234,2026-04-03,lots,EU\n")

    def test_a_fault_in_an_ignored_column_is_no_error(self, saved):
        frame = read_file(saved("x,cost_a,y\n1,1,1.5\n2,2,2\n3,soon,3\n"), ignored=["cost_*", "y"])
        assert frame.frame.dtypes == [pl.Int64, pl.String, pl.Float64]


@given(st.lists(st.sampled_from([*'a1,;"\n\r\t .-', "Total", "é", "\0", "1/2/26"]), max_size=40))
def test_any_text_gives_a_table_or_one_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        frame = read_table(path)
    except InputError as error:
        assert str(error).startswith(str(path))  # noqa: PT017
    else:
        assert len(frame) <= pieces.count("\n") + pieces.count("\r")


@pytest.mark.parametrize(
    ("name", "shape", "column", "first"),
    [
        ("csv/AirQualityUCI.csv", (9357, 15), "C6H6(GT)", 11.9),
        ("csv/AirQualityUCI.csv", (9357, 15), "Date", date(2004, 3, 10)),
        ("csv/bank_semicolon_head.csv", (2000, 17), "balance", 2143),
        ("csv/iranian_churn_bom.csv", (3150, 16), "Call  Failure", 8),
        ("csv/starbucks_food.csv", (113, 6), "Calories", 300),
        ("csv/telco_blank_numbers.csv", (7043, 21), "TotalCharges", 29.85),
        ("csv/worldbank_population.csv", (264, 62), "1960", 54211),
        ("xlsx/datasets.xlsx", (32, 11), "wt", 2.62),
        ("xlsx/deaths.xls", (10, 6), "Date of birth", date(1947, 1, 8)),
        ("xlsx/deaths.xlsx", (10, 6), "Age", 69),
        ("xlsx/geometry.xlsx", (3, 3), "B3", "B4"),
    ],
)
def test_files_as_their_owners_saved_them(data_folder, name, shape, column, first):
    frame = read_table(data_folder / "formats" / name)
    assert (frame.shape, frame[column][0]) == (shape, first)


def test_c45_files_are_refused_by_name(saved):
    for path in saved("yes, no.\n", "golf.names"), saved("sunny,85,no\n", "golf.data"):
        with pytest.raises(InputError, match=r"C4.5"):
            read_table(path)


def test_a_gzipped_file_may_not_unpack_without_end(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_FREE_BYTES", 1000)
    packed = gzip.compress(b"a,b\n" + b"1" * 3_000_000)
    (tmp_path / "t.csv.gz").write_bytes(packed)
    with pytest.raises(InputError, match="more than 100 times its size"):
        read_table(tmp_path / "t.csv.gz")
    lines = contents.Unpacked(io.BytesIO(packed), len(packed))
    assert lines.readline() == b"a,b\n"
    with pytest.raises(InputError, match="more than 100 times its size"):
        lines.readline()
