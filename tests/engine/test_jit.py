import os

import numba

from leastcost.engine import jit


def test_the_cache_moves_when_an_imported_helper_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_ENGINE", tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "top.py").write_text("from leastcost.engine.middle import step\n")
    (tmp_path / "middle.py").write_text("from leastcost.engine.bottom import STEP\n")
    folders = []
    for text in ("STEP = 1", "STEP = 2", "STEP = 1"):
        (tmp_path / "bottom.py").write_text(text)
        folders.append(jit._cache_folder.__wrapped__(tmp_path / "top.py"))
    assert folders[0] == folders[2] != folders[1]


def test_kernels_still_run_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", os.devnull)
    assert jit.kernel(lambda x: x + 1)(1) == 2
