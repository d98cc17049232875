import json
import shlex
from dataclasses import dataclass

import pytest

from leastcost.cli.app import run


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
