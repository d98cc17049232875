"""Every example in the documentation runs.

A page's Python blocks share a namespace and an empty folder with its `leastcost` commands.
"""

import re
import shlex
from pathlib import Path

import pytest

from leastcost.cli.app import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TITLE = re.compile(r'title="([^"]+)"')


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("leastcost ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    namespace = {"__name__": "__main__"}
    for found in BLOCK.finditer(text):
        language, information, block = found.groups()
        if title := TITLE.search(information):  # A file that the page asks its reader to save.
            Path(title[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            lines_before = "\n" * text.count("\n", 0, found.start(3))
            exec(compile(lines_before + block, str(page), "exec"), namespace)
        elif language == "sh":
            for arguments in commands_in(block):
                assert run(arguments) == 0, f"leastcost {shlex.join(arguments)}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
