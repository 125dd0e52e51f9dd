import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import nns_rs as nns


@pytest.mark.parametrize("columns", [2, 9, 10, 13])
@pytest.mark.parametrize("linear", [False, True])
def test_agrees_with_the_reference(rng, columns, linear):
    table = rng.normal(size=(120, columns)).cumsum(axis=1) + rng.uniform(-20, 20, columns)
    assert nns.normalize(table, linear=linear) == approx(reference.nns_norm(table, linear=linear), rel=1e-10)


def test_known_values():
    assert nns.normalize(np.c_[[1, 2, 4, 8, 16], [2, 1, 5, 3, 4]])[0] == approx([0.61916582, 2.01794091])


def test_a_constant_column_has_no_weight():
    table = np.c_[[1, 1, 1], [1, 2, 4]]
    assert (nns.normalize(table) == table / 2).all()


def test_a_negligible_mean_is_refused_by_name():
    with pytest.raises(ValueError, match=r"'a'.*mean"):
        nns.normalize({"a": [-0.3, 0.1, 0.2], "b": [1, 2, 4]})


@pytest.mark.parametrize("wrap", [np.array, np.asfortranarray, lambda x: dict(enumerate(x.T))])
def test_a_result_that_overflows_is_refused(wrap):
    x = np.c_[[1, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3], np.full(6, 1e308)]
    with pytest.raises(ValueError, match="too large for float64"):
        nns.normalize(wrap(x), linear=True)


def test_containers_come_back(rng):
    frame = pd.DataFrame(rng.uniform(1, 2, (5, 2)), index=list("vwxyz"), columns=["a", "b"])
    scaled = nns.normalize(frame)
    pd.testing.assert_frame_equal(scaled, pd.DataFrame(nns.normalize(dict(frame.items())), index=frame.index))
    pd.testing.assert_series_equal(nns.normalize(frame["a"]), frame["a"])


def test_only_linear_takes_unequal_lengths_or_indexes():
    series = {"a": [1, 2, 3], "b": [4, 8]}
    assert [values.mean() for values in nns.normalize(series, linear=True).values()] == approx([4, 4])
    with pytest.raises(ValueError, match="linear"):
        nns.normalize(series)
    shifted = {"a": pd.Series([1, 2, 3]), "b": pd.Series([4, 8, 5], index=[1, 2, 3])}
    assert len(nns.normalize(shifted, linear=True)) == 2
    with pytest.raises(ValueError, match="indexes"):
        nns.normalize(shifted)


@given(st.lists(st.integers(-170, 170), min_size=1, max_size=12))
def test_linear_gives_every_column_the_mean_of_the_means(powers):
    table = np.random.default_rng(0).uniform(1, 2, (9, len(powers))) * 10.0 ** np.array(powers)
    assert nns.normalize(table, linear=True).mean(axis=0) == approx(table.mean(), rel=1e-12, abs=0)
