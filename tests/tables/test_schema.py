"""Tables, labels and stored types, on frames in memory."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leastcost.errors import InputError, Notice
from leastcost.tables.column import column_of
from leastcost.tables.labels import match_labels
from leastcost.tables.schema import Schema
from leastcost.tables.table import Table
from leastcost.tables.targets import encode_classes

TRAINING = {"amount": [1.5, 2.0, 3.0], "plan": ["gold", "basic", "gold"], "member": [1, 0, 1]}


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame])
def frame(request):
    return request.param


@pytest.fixture
def learned(frame):
    return Schema.learn(Table(frame(TRAINING)))


def test_order_case_padding_and_extra_columns_change_nothing(frame, learned):
    rows = {
        "MEMBER": ["yes", "no", "TRUE"],
        "note": ["a", "b", "c"],
        "Plan ": [" GOLD", "Basic", "gold"],
        "amount": ["1,5", "2", "3"],
    }
    np.testing.assert_array_equal(
        learned.schema.encode(Table(frame(rows))).columns, learned.columns
    )


def test_a_missing_column_is_named(frame, learned):
    with pytest.raises(InputError, match="no column 'member'"):
        learned.schema.encode(Table(frame({"amount": [1], "plan": ["gold"]})))


def test_one_column_never_stands_in_for_another(frame):
    schema = Schema.learn(Table(frame({"y": [1], "Y": [2]}))).schema
    for names in (["y"], ["t", "Y"]):
        with pytest.raises(InputError):
            schema.encode(Table(frame({name: [1] for name in names})))


def test_an_unseen_category_is_unknown_and_counted(frame, learned):
    with pytest.warns(Notice, match="in 1 of 3 rows, treated as unknown: 'tin'"):
        features = learned.schema.encode(Table(frame(TRAINING | {"plan": ["tin", "NA", "gold"]})))
    np.testing.assert_array_equal(features.columns[1], [np.nan, np.nan, 1])


@pytest.mark.parametrize(
    ("found", "stored", "positions"),
    [
        ([1, 1.0, "1", "1.0", " 1"], ["0", "1"], [1] * 5),
        (["hid", "hId", " hId", "HAD"], ["hId", "hid", "had"], [1, 0, 0, 2]),
        (["Y", "false", True, 0], ["no", "yes"], [1, 0, 1, 0]),
        (["0", "no"], ["F", "M"], [-1, -1]),
        (["HID"], ["hId", "hid"], [-1]),
        (["O\u2019Neil"], ["O'Neil"], [0]),
    ],
)
def test_labels_match_exactly_first_and_loosely_only_if_unique(found, stored, positions):
    assert match_labels(found, stored).tolist() == positions


@given(st.lists(st.integers(0, 11), max_size=400), st.sampled_from([float, str]))
def test_codes_are_those_of_a_plain_sort(values, kind):
    array = np.array(values, dtype=kind)
    column = column_of(array, "y").as_text()
    np.testing.assert_array_equal(column.values, np.unique(array, return_inverse=True)[1])
    assert [column.levels[code] for code in column.values] == list(map(str, values))


def test_replaced_columns_keep_their_native_types(frame):
    table = Table(frame(TRAINING | {"flag": [True, False, False]}))
    flipped = {name: table.column(name).take(np.array([1, 2, 0])) for name in table.names}
    native, original = table.with_columns(flipped).native(), table.native()
    assert list(native.dtypes) == list(original.dtypes)
    assert list(native["plan"]) == ["basic", "gold", "gold"]
    assert list(native["flag"]) == [False, False, True]


def test_carried_columns_are_untouched(frame):
    table = Table(frame({"id": [2**60 + 1, 2**60 + 2]})).take(np.array([1]))
    assert list(table.frame_like({"x": np.zeros(1)}, ["id"])["id"]) == [2**60 + 2]


@pytest.mark.parametrize(
    ("y", "message"), [(range(201), "limit is 200 classes"), ([0.5, 1], "continuous")]
)
def test_an_amount_or_identifier_is_no_target(y, message):
    with pytest.raises(InputError, match=f"column 'loan'.*{message}"):
        encode_classes(pd.Series(y, name="loan"))


@pytest.mark.parametrize("order", "CF")
def test_a_long_array_is_encoded_whole(order):
    array = np.arange(3900, dtype=np.int32).reshape(1300, 3).copy(order)
    columns = Schema.learn(Table(array)).columns
    assert columns.flags.c_contiguous
    assert columns.dtype == np.float64
    assert (columns == array.T).all()


def test_looking_up_categories_leaves_nothing_on_the_stored_type(frame, learned):
    for _ in range(2):
        encoded = learned.schema.encode(
            Table(frame(TRAINING | {"plan": ["GOLD", "gold", "Basic"]}))
        )
        assert encoded.columns[1].tolist() == [1, 1, 0]
    assert vars(learned.schema.columns[1]).keys() == {"name", "kind", "levels"}
