import csv
import os
import signal
import stat
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from leastcost.errors import InputError
from leastcost.tables.files.atomic import check_output, replacing
from leastcost.tables.files.reading import read_table
from leastcost.tables.files.writing import FORMATS, write_table

RISKY = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "{=1}", "http://example.org"]
FRAME = pl.DataFrame(
    {
        "=name": RISKY,
        "code": ["007"] * 6,
        "amount": [-1.5, 0.125, None, 3e-12, 5, 6],
        "day": [date(2026, 4, 3)] * 6,
        "at": [datetime(2026, 4, 3, 9, 5)] * 6,
    }
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals, limits or modes")


@pytest.mark.parametrize("ending", FORMATS)
def test_every_format_reads_back(tmp_path, ending):
    write_table(FRAME, tmp_path / f"out{ending}")
    assert read_table(tmp_path / f"out{ending}").equals(FRAME)


def test_text_stays_text_in_csv(tmp_path):
    frame = pl.DataFrame({"=a": RISKY[:4], "b": ["-1", "+2.5", "\t=3", "x"]})
    write_table(frame.cast({"=a": pl.Categorical}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        first, second = zip(*csv.reader(file), strict=True)
    assert first == tuple(f"'{text}" for text in ["=a", *RISKY[:4]])
    assert second == ("b", "-1", "+2.5", "'\t=3", "x")


def test_text_and_long_identifiers_stay_text_in_a_sheet(tmp_path):
    write_table(FRAME.with_columns(id=2**60 + 1), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=name", *RISKY]
    ]
    assert sheet["F2"].value == str(2**60 + 1)


def test_too_many_rows_for_a_sheet(tmp_path):
    with pytest.raises(InputError, match="Write CSV or Parquet"):
        write_table(pl.select(x=pl.int_range(2**20)), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@posix_only
def test_a_full_disk_and_a_kill_leave_the_earlier_file_whole(tmp_path):
    for ending in FORMATS:
        (tmp_path / f"out{ending}").write_text("earlier")
    script = """if True:
        import os, resource, signal, polars as pl
        from leastcost.errors import InputError
        from leastcost.tables.files.writing import FORMATS, replacing, write_table
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        for ending in FORMATS:
            try:
                write_table(pl.select(x=pl.int_range(5000).sin()), f"out{ending}")
            except InputError:
                print(len(os.listdir()), flush=True)
        with replacing("out.csv") as temporary:
            temporary.write_text("half")
            os.kill(os.getpid(), signal.SIGKILL)"""
    run = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True)
    assert run.returncode == -signal.SIGKILL, run.stderr
    assert run.stdout.split() == [str(len(FORMATS)).encode()] * len(FORMATS)
    assert {path.read_text() for path in tmp_path.glob("out*")} == {"earlier"}


@posix_only
def test_a_private_file_stays_private(saved):
    path = saved("earlier")
    path.chmod(0o600)
    with replacing(path) as temporary:
        temporary.write_text("later")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("later", 0o600)


@posix_only
def test_an_output_that_is_an_input_under_another_name_is_refused(saved, tmp_path):
    path = saved("a\n1\n")
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    for name in ("table.csv", "soft.csv", "hard.csv"):
        with pytest.raises(InputError, match="also an input"):
            check_output(tmp_path / name, None, tmp_path / "absent.csv", path)
    for output in (tmp_path, tmp_path / "absent" / "out.csv"):
        with pytest.raises(InputError, match="folder"):
            check_output(output)
