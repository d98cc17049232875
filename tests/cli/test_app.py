"""What surrounds every command. The tests of signals and pipes start real processes."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from leastcost import __version__, progress
from leastcost.cli.app import app
from leastcost.cli.printing import print_json, print_table
from leastcost.cli.progress import _compiles_shown_by, working

PROGRAM = [sys.executable, "-m", "leastcost"]
COMMANDS = [command.callback.__name__ for command in app.registered_commands]
HOSTILE = "\x1b[2J[bold red]x\u202e\x07"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


def test_version(leastcost):
    assert leastcost("--version").out == f"leastcost {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_documented(leastcost, command):
    manual = "".join(p.read_text("utf-8") for p in Path(__file__).parents[2].glob("docs/*.md"))
    words = leastcost(f"{command} --help").out.split()
    options = {word.strip(",.") for word in words if word.startswith("--")}
    assert [option for option in options if f"`{option}" not in manual] == []


def test_a_usage_error_exits_2(leastcost):
    assert "Missing" in leastcost("fit", status=2).err


def test_help_imports_no_heavy_library():
    script = "from leastcost.cli.app import run; import sys; run(['--help']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "evaluate" in output.split()
    assert not {"numpy", "polars", "numba", "sklearn", "rich"} & set(output.split())


def test_labels_stay_text_in_the_terminal(leastcost):
    rng = np.random.default_rng(0)
    labels = rng.choice([HOSTILE, "ok"], 120)
    table = pl.DataFrame({HOSTILE: labels, "x": rng.random(120), "y": labels})
    table[:60].write_csv("past.csv")
    table[60:].write_csv("new.csv")
    runs = [
        leastcost("init past.csv --target y -o costs.csv"),
        leastcost("fit past.csv --target y --method c45 -o m.model"),
        leastcost("show m.model"),
        leastcost("decide m.model new.csv -o out.csv"),
        leastcost(f"evaluate m.model new.csv --segment '{HOSTILE}'"),
        leastcost("fit past.csv --target y --costs costs.csv -o m.model", status=2),
    ]
    for run in runs:
        text = run.out + run.err
        assert r"\x1b[2J[bold red]x\u202e\x07" in text
        assert not set(text) & set("\x1b\u202e\x07")


def test_tables_line_up_with_wide_characters(capsys):
    print_table(["name", "n"], [["詐欺", 1], ["a\nb", 100]])
    assert capsys.readouterr().out.splitlines()[1:-1] == [
        "  name    n",
        "  ----  ---",
        "  詐欺    1",
        "  a\\nb  100",
    ]


def test_json_is_strict(capsys):
    print_json({1: np.array([np.nan, 2.0]), "b": (np.int64(3), float("inf"))})
    assert json.loads(capsys.readouterr().out) == {"1": [None, 2.0], "b": [3, None]}


def test_a_compile_is_one_task_however_deep_it_goes():
    import numba

    inner = numba.njit(lambda x: x + 1)
    outer = numba.njit(lambda x: inner(x))
    events = []

    @contextmanager
    def display(description, total):
        events.append(description.split()[0])
        yield
        events.append("done")

    with _compiles_shown_by(display):
        outer(1)
        outer(2)
    assert events == ["Compiling", "done"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(capsys, monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with working(), progress.task("Growing [trees]", 2) as advance:
        advance(1)
    shown = capsys.readouterr()
    assert ("Growing [trees]" in shown.err, shown.out) == (is_terminal, "")


@posix
@pytest.mark.parametrize("command", ["methods", "decide m.model new.csv -o -"])
def test_a_closed_pipe_ends_quietly(payments, tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        [*PROGRAM, *command.split()], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert ended.returncode == 1
    assert "Error" not in ended.stderr


@posix
def test_ctrl_c_stops_a_fit_and_keeps_the_earlier_model(payments, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    endless = "fit past.csv --target outcome --method bagging:estimator=knn,n_estimators=9999"
    arguments = [*PROGRAM, *endless.split(), "-o", "m.model"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "Left out 'payment'" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_decide_leaves_out_libraries_that_still_import_afterwards(payments, tmp_path):
    script = """
import sys
from leastcost.cli.app import run
assert run("decide m.model new.csv -o out.csv".split()) == 0
assert not {"pandas", "scipy.stats"} & set(sys.modules)
import pandas, scipy.stats, sklearn.dummy
assert scipy.stats.norm.cdf(0) == 0.5
assert sklearn.dummy.DummyClassifier().fit(pandas.DataFrame({"a": [1]}), [7]).predict([[0]]) == 7
"""
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert ended.returncode == 0, ended.stderr
