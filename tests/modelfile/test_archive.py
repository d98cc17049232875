import hashlib
import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.costs import Costs
from leastcost.errors import InputError
from leastcost.learners import NaiveBayes
from leastcost.modelfile import check_array, migrations, read_model, stored, write_model
from leastcost.tables.schema import ColumnType, Schema

SCHEMA = Schema((ColumnType("plan", "text", ("a", "b")), ColumnType("x", "number")))


@stored("test-toy")
@dataclass
class Toy:
    schema: Schema
    costs: Costs
    indices: np.ndarray
    depth: int = 3

    def check_loaded(self):
        check_array(self.indices, np.int32, (None,), within=(0, 1))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "toy.model"
    costs = Costs(do={"a": {0: 0, 1: "x + 1"}, "b": 2})
    write_model(Toy(SCHEMA, costs, np.array([0, 1], np.int32)), path)
    return path


def npy(array):
    np.save(contents := io.BytesIO(), array)
    return contents.getvalue()


def crafted(original, old="", new="", array=None, sign=True):
    """A copy with some of its JSON or its array replaced, and its digest worked out again."""
    with zipfile.ZipFile(original) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in members["model.json"]
    members["model.json"] = members["model.json"].replace(old.encode(), new.encode(), 1)
    members["0.npy"] = array or members["0.npy"]
    if sign:
        members["sha256"] = hashlib.sha256(members["model.json"] + members["0.npy"]).hexdigest()
    with zipfile.ZipFile(path := original.with_name("crafted.model"), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def test_values_come_back_as_they_were(tmp_path):
    plain = [None, True, 2**70, -0.1, np.inf, "é\ud800", (1, [2]), {(1, 2): date(2026, 4, 3)}]
    arrays = [
        np.arange(6.0).reshape(2, 3).T,
        np.array(["a", 1], dtype=object),
        np.array(["ab"]),
        np.ones(2, dtype=[("cut", "f8"), ("left", "i4")]),
        np.empty((0, 3), np.uint8),
    ]
    write_model([plain, arrays, SCHEMA, SCHEMA], tmp_path / "m")
    loaded_plain, loaded_arrays, first, second = read_model(tmp_path / "m")
    assert (loaded_plain, first) == (plain, SCHEMA)
    assert first is second
    for loaded, array in zip(loaded_arrays, arrays, strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
        assert loaded.flags.writeable
        assert loaded.flags.c_contiguous


def test_saving_again_gives_the_same_bytes(original, tmp_path):
    write_model(read_model(crafted(original)), tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == original.read_bytes()


def test_compression_is_used_where_it_pays_and_never_passes_the_limit(tmp_path):
    rng = np.random.default_rng(0)
    write_model([rng.integers(0, 4, 10_000), rng.random(10_000)], tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        methods = [archive.getinfo(f"{n}.npy").compress_type for n in (0, 1)]
    assert methods == [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED]
    write_model(np.zeros(2**26, np.uint8), tmp_path / "m")
    assert read_model(tmp_path / "m").shape == (2**26,)


def test_a_model_that_cannot_be_saved_leaves_the_earlier_file(tmp_path):
    (tmp_path / "m").write_text("earlier")
    with pytest.raises(InputError, match="cannot hold the function"):
        write_model([lambda: 1], tmp_path / "m")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_other_files_are_told_from_damaged_ones(original, tmp_path):
    path = tmp_path / "m"
    with pytest.raises(InputError, match="Cannot read"):
        read_model(path)
    for contents, message in [(b"a,b\n", "not a model"), (original.read_bytes()[:-9], "cut short")]:
        path.write_bytes(contents)
        with pytest.raises(InputError, match=message):
            read_model(path)


def test_an_edit_shows(original):
    with pytest.raises(InputError, match="altered after it was saved"):
        read_model(crafted(original, "x + 1", "x + 2", sign=False))


def test_a_newer_file_asks_for_an_upgrade(original):
    with pytest.raises(InputError, match=r"newer leastcost, in format 99.*upgrade"):
        read_model(crafted(original, '"format":', '"format":99,"was":', sign=False))


def test_an_older_file_goes_through_each_later_step(original, monkeypatch):
    def deepened(state, arrays):
        state["attributes"]["depth"] *= 2
        return state

    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, deepened, deepened])
    assert read_model(original).depth == 12


CRAFTS = {
    "hides a method": ('"depth":3', '"depth":3,"check_loaded":1'),
    "sets a special name": ('"depth":3', '"depth":3,"__class__":1'),
    "lacks a field": (',"depth":3', ""),
    "has a wrong type": ('"depth":3', '"depth":"3"'),
    "names another class": ('"test-toy"', '"os.system"'),
    "repeats a level": ('["a","b"]', '["a","a"]'),
    "has an unknown kind of column": ('"number"', '"code"'),
    "holds code as a formula": ("x + 1", "__import__('os').getcwd()"),
    "has ragged costs": ("[0.0,2.0]", "[0.0]"),
    "has a cost that is no number": ("[0.0,2.0]", '[0.0,{"float":"nan"}]'),
    "is nested deeply": ('"depth":3', '"depth":3,"x":' + "[" * 200 + "]" * 200),
    "is nested past the parser": ('"depth":3', '"depth":3,"x":' + "[" * 10**5 + "]" * 10**5),
    "uses an array twice": ('"depth":3', '"depth":3,"x":{"array":0}'),
}


@pytest.mark.parametrize(("old", "new"), CRAFTS.values(), ids=CRAFTS)
def test_a_crafted_manifest_gives_one_error(original, old, new):
    with pytest.raises(InputError, match="damaged model file"):
        read_model(crafted(original, old, new))


@pytest.mark.parametrize(
    "array",
    [
        npy(np.array([0, 2], np.int32)),
        npy(np.array([0, 1], np.int64)),
        npy(np.array([0, 1], np.dtype(np.int32).newbyteorder())),
        npy(np.array([print], dtype=object)),
        npy(np.array([0, 1], np.int32)).replace(b"(2,), }" + b" " * 12, b"(2000000000000,), }"),
    ],
    ids=["out of range", "wrong type", "byte order", "pickle", "huge shape"],
)
def test_a_crafted_array_gives_one_error(original, array):
    with pytest.raises(InputError, match=r"damaged model file: an array"):
        read_model(crafted(original, array=array))


def test_a_fitted_model_needs_each_result_that_it_annotates(tmp_path):
    model = NaiveBayes().fit([[0], [1]], [0, 1])
    del model.n_rows_
    write_model(model, tmp_path / "m")
    with pytest.raises(InputError, match="a naive-bayes is incomplete"):
        read_model(tmp_path / "m")


@given(st.data())
def test_a_changed_byte_gives_the_same_model_or_one_error(original, data):
    contents = bytearray(original.read_bytes())
    contents[data.draw(st.integers(0, len(contents) - 1))] ^= data.draw(st.integers(1, 255))
    (path := original.with_name("changed.model")).write_bytes(contents)
    with suppress(InputError):
        write_model(read_model(path), path)
        assert path.read_bytes() == original.read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="limits memory")
def test_bombs_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", json.dumps({"format": 1, "arrays": 1}))
        with archive.open("0.npy", "w") as member:
            for _ in range(2**7):
                member.write(bytes(2**20))
    script = """if True:
        import resource
        from leastcost.costs import Costs
        from leastcost.errors import InputError
        from leastcost.modelfile import read_model
        held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (held + 2**26,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        for attempt in (
            lambda: read_model("bomb"),
            lambda: Costs(do={"a": {"b": "x" + "+x" * 10**6}}),
            lambda: Costs(do={"a": {"b": "9**9**9**9"}}),
            lambda: Costs.unit_errors(range(10**5)),
        ):
            try:
                attempt()
            except InputError:
                print("refused")"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert run.stdout.split() == [b"refused"] * 4, run.stderr


def test_another_librarys_estimator_loads_only_on_trust(tmp_path):
    pytest.importorskip("skops")
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import FunctionTransformer

    estimator = LogisticRegression().fit([[0], [1]], [0, 1])
    write_model([estimator], tmp_path / "m")
    with pytest.raises(InputError, match=r"'LogisticRegression'.*--trust"):
        read_model(tmp_path / "m")
    assert read_model(tmp_path / "m", trust=True)[0].coef_ == estimator.coef_
    with pytest.raises(InputError, match="lambda"):
        write_model(FunctionTransformer(lambda x: x), tmp_path / "m")
