import json
import shlex
import shutil
from dataclasses import dataclass

import polars as pl
import pytest

from leastcost import workflows
from leastcost.cli.app import run
from leastcost.workflows.demonstrating import write_demo_files


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def leastcost(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        capsys.readouterr()
        result = Run(run(shlex.split(line)), *capsys.readouterr())
        assert result.status == status, result.err
        if status:
            assert result.out == ""
        return result

    return command


@pytest.fixture(scope="session")
def payments_folder(tmp_path_factory):
    demo, folder = tmp_path_factory.mktemp("demo"), tmp_path_factory.mktemp("payments")
    write_demo_files(demo)
    pl.read_csv(demo / "payments.csv").tail(3000).write_csv(folder / "past.csv")
    shutil.copy(demo / "payments_new.csv", folder / "new.csv")
    shutil.copy(demo / "payments_costs.csv", folder / "costs.csv")
    workflows.fit(
        folder / "past.csv",
        folder / "m.model",
        target="outcome",
        costs=folder / "costs.csv",
        method="logistic",
        ignore=["old_rule", "day"],
    )
    return folder


@pytest.fixture
def payments(payments_folder, tmp_path):
    """Puts past.csv, new.csv, costs.csv and m.model in the test's folder. Gives the new rows."""
    shutil.copytree(payments_folder, tmp_path, dirs_exist_ok=True)
    return pl.read_csv(tmp_path / "new.csv")
