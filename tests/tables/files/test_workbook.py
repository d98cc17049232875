import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest

from leastcost.errors import InputError, Notice
from leastcost.tables.files import workbook
from leastcost.tables.files.reading import read_table


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        made = openpyxl.Workbook()
        made.remove(made.active)
        for name, rows in sheets.items():
            sheet = made.create_sheet(name)
            for row in rows:
                sheet.append(row)
        made.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_cells_keep_their_values(book):
    rows = [
        [1.23456789012e-11, "007", date(2026, 4, 3), datetime(2026, 4, 3, 9, 5), time(9, 5)],
        [123456.789012345, "12", None, datetime(2026, 4, 3), time(0, 30)],
    ]
    path = book(data=[["A title"], [], [None, *"abcde"], *([None, *row] for row in rows)])
    assert read_table(path).rows() == list(map(tuple, rows))


def test_real_numbers_are_not_read_in_the_language_of_text_cells(book):
    path = book(data=[["real", "text", "more"], [1.234, "1.234", "2,5"]])
    assert read_table(path).row(0) == (1.234, 1234, 2.5)


def test_a_late_text_cell_is_not_dropped(book):
    with pytest.raises(InputError, match=r"Line 1202. Column 'x' holds 'soon'"):
        read_table(book(data=[["x"], *[[1.5]] * 1200, ["soon"]]))


def test_the_choice_of_sheet(book):
    path = book(Notes=[["Read me"]], Old=[["x", "y"], [1, 1]], New=[["x", "y"], [2, 2]])
    with pytest.warns(Notice, match="Read the sheet 'Old'"):
        assert read_table(path)["x"][0] == 1
    assert [read_table(path, sheet=sheet)["x"][0] for sheet in ("new", 3, "2")] == [2, 2, 1]
    with pytest.raises(InputError, match="no sheet 'Nwe'"):
        read_table(path, sheet="Nwe")


def test_a_far_stray_cell_is_refused_before_the_sheet_is_loaded(book):
    path = book(data=[["x"], [1]])
    made = openpyxl.load_workbook(path)
    made.active["XFD1048576"] = 1
    made.save(path)
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read_table(path)


def test_the_unpacked_size_is_limited(book, monkeypatch):
    path = book(data=[["x"], [1]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2**21))
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        read_table(path)
