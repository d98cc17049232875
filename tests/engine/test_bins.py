import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from leastcost.engine.bins import MAX_BINS, NO_LOOKUP, assign_bins, bin_edges

cells = st.floats(allow_infinity=False) | st.integers(-3, 3).map(float)


def binned(values, edges):
    padded = np.full((1, MAX_BINS - 1), np.inf)
    padded[0, : len(edges)] = edges
    out = np.empty((1, len(values)), np.uint8)
    sources, no_lookup = np.array([0]), np.array([NO_LOOKUP])
    assign_bins(values[None].copy(), 0, sources, padded, no_lookup, np.empty(0, np.uint8), out)
    return out[0]


@given(st.lists(cells, min_size=1, max_size=400), st.integers(3, MAX_BINS))
def test_bins_equal_a_plain_search(values, n_bins):
    values = np.array(values)
    edges = bin_edges(values, n_bins)
    assert len(edges) <= n_bins - 2
    assert (edges[1:] > edges[:-1]).all()
    expected = np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)
    np.testing.assert_array_equal(binned(values, edges), expected)


def test_few_values_each_get_a_bin_with_thresholds_mid_gap():
    assert bin_edges(np.array([10, 1, np.nan, 1, 4.0]), 64).tolist() == [2.5, 7]


def test_neighbouring_floats_stay_apart():
    values = np.array([np.nextafter(1, 2), np.nextafter(np.nextafter(1, 2), 2)])
    assert binned(values, bin_edges(values, 64)).tolist() == [1, 2]


def test_the_top_bin_holds_little_of_a_skewed_amount():
    amounts = np.random.default_rng(0).lognormal(0, 1.5, 50_000)
    edges = bin_edges(amounts, 64)
    equal_count_edge = np.quantile(amounts, 62 / 63)
    assert amounts[amounts > edges[-1]].sum() < 0.6 * amounts[amounts > equal_count_edge].sum()


def test_a_common_value_takes_one_bin_and_leaves_the_rest():
    values = np.r_[np.zeros(9000), np.random.default_rng(0).normal(size=1000)]
    edges = bin_edges(values, 64)
    bins = binned(values, edges)
    assert len(edges) > 55
    assert np.count_nonzero(bins == bins[0]) == 9000
