import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from leastcost.learners.dense import DenseEncoding
from leastcost.modelfile import DamagedModel
from leastcost.tables.schema import Features, Schema
from leastcost.tables.table import Table


def test_numbers_then_levels_then_gaps():
    X = pd.DataFrame({"plan": ["a", "b", None], "age": [10, None, 30], "same": 4})
    features = Schema.learn(Table(X))
    encoding = DenseEncoding.fit(features, np.ones(3))
    names = ["age", "same", "plan = a", "plan = b", "plan is missing", "age is missing"]
    assert encoding.names(features.schema) == names
    expected = [[-1, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 1], [1, 0, 0, 0, 1, 0]]
    assert_allclose(encoding.matrix(features), expected, atol=1e-12)
    assert_allclose(encoding.matrix(features, standardise=False)[:, 0], [10, 20, 30])


def test_a_weight_counts_as_repeated_rows():
    features, weights = Features.numeric(np.array([[1.0], [5], [np.nan], [99]])), [3, 1, 0, 0]
    weighted = DenseEncoding.fit(features, np.array(weights, dtype=float))
    repeated = DenseEncoding.fit(features.take(np.repeat(range(4), weights)), np.ones(4))
    assert_allclose(weighted.matrix(features), repeated.matrix(features))


def test_only_the_heaviest_levels_get_columns():
    features = Schema.learn(Table({"shop": ["zoo"] * 5 + [f"shop {i}" for i in range(5000)]}))
    encoding = DenseEncoding.fit(features, np.ones(5005))
    assert encoding.width == 100
    assert "shop = zoo" in encoding.names(features.schema)


def test_the_largest_floats_fit_in_float32_and_the_input_is_untouched():
    features = Features.numeric(np.array([[1e308, 0], [-1e308, 1e-300], [np.nan, 0]]))
    before, encoding = features.columns.copy(), DenseEncoding.fit(features, np.ones(3))
    wild = Features.numeric(np.array([[0, 1e308]]))
    assert np.isfinite([*encoding.matrix(features, np.float32), *encoding.matrix(wild, "f4")]).all()
    assert_array_equal(features.columns, before)


def test_an_encoding_of_other_columns_is_refused():
    encoding = DenseEncoding.fit(Features.numeric(np.eye(3)), np.ones(3))
    with pytest.raises(DamagedModel):
        encoding.check_against(Features.numeric(np.eye(2)).schema)


@pytest.mark.parametrize("name", ["means", "scales"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_encoding_that_is_not_finite_is_refused(name, value):
    features = Features.numeric(np.eye(3))
    encoding = DenseEncoding.fit(features, np.ones(3))
    getattr(encoding, name)[1] = value
    with pytest.raises(DamagedModel):
        encoding.check_against(features.schema)
