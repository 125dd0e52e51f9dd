import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.tsa import stattools

import nns_rs as nns
from support import r_outputs

R = r_outputs("series")
SERIES = st.lists(st.integers(-50, 50), min_size=2, max_size=80).filter(lambda x: len(set(x)) > 1).map(np.array)


def test_it_matches_r():
    x = R["x"]
    assert_allclose(nns.acf(x).values, R["acf"], atol=1e-13)
    assert_allclose(nns.acf(x, kind="partial").values, [1, *R["pacf"]], atol=1e-12)
    assert_allclose(nns.ccf(x, x[::-1]).values, R["ccf"], atol=1e-13)


@pytest.mark.parametrize(
    ("n", "lag"), [(2, 1), (33, 32), (5000, 255), (5000, 256), (700, 699), (40_000, 40), (40_000, 300), (60_000, 256)]
)
@pytest.mark.parametrize("demean", [True, False])
@pytest.mark.parametrize("adjusted", [True, False])
def test_covariances_are_sums_of_lagged_products(rng, n, lag, demean, adjusted):
    x, y = rng.normal(2, 3, (2, n))
    a, b = (x - x.mean(), y - y.mean()) if demean else (x, y)
    lags = np.arange(-lag, lag + 1)
    divisors = n - abs(lags) if adjusted else n

    def products(a, b):
        return np.array([np.sum(a[j:] * b[: n - j] if j >= 0 else a[:j] * b[-j:]) for j in lags]) / divisors

    options = dict(max_lag=lag, demean=demean, adjusted=adjusted)
    assert_allclose(nns.acf(x, kind="covariance", **options).values, products(a, a)[lag:], atol=1e-10)
    cross = nns.ccf(x, y, **options)
    assert_allclose(cross.values, products(a, b) / np.sqrt(np.mean(a * a) * np.mean(b * b)), atol=1e-11)
    assert cross.lags.tolist() == lags.tolist()


def test_a_table_gives_a_labelled_column_for_each_series(rng):
    table = pd.DataFrame(rng.normal(size=(300, 3)).cumsum(axis=0), columns=["a", "b", "c"])
    frame = nns.acf(table, kind="partial").to_frame()
    for name in table:
        assert_allclose(frame[name], stattools.pacf(table[name], nlags=24, method="ywm"), atol=1e-11)


def test_the_worked_example():
    x = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
    assert_allclose(nns.acf(x).values[1:4], [0.302604488, 0.219785876, 0.083848054], atol=1e-9)
    assert_allclose(nns.acf(x, kind="partial").values[1:4], [0.302604488, 0.141140568, -0.017951582], atol=1e-9)


@given(SERIES, st.sampled_from([2.0**-398, 1, 2.0**398]), st.sampled_from([0, 1e12]))
def test_units_origin_sign_and_direction_do_not_matter(x, unit, origin):
    values = nns.acf(x).values
    assert abs(values).max() <= 1
    for other in ((x + origin) * unit, -x, x[::-1]):
        assert_allclose(nns.acf(other).values, values, atol=1e-12)


@given(SERIES)
def test_ccf_is_antisymmetric_and_extends_acf(x):
    y = np.roll(x, 1) + 2 * x[::-1] * np.arange(len(x))
    if np.ptp(y):
        assert_allclose(nns.ccf(x, y).values, nns.ccf(y, x).values[::-1], atol=1e-14)
    assert_allclose(nns.ccf(x, x, max_lag=1).values[1:], nns.acf(x, max_lag=1).values, atol=1e-14)


def test_white_noise_leaves_the_bound_at_the_promised_rate(rng):
    result = nns.acf(rng.normal(size=(1000, 400)), max_lag=10)
    assert 0.04 < np.mean(abs(result.values[1:]) > result.bound) < 0.06


def test_what_has_no_correlogram_is_refused():
    assert not nns.acf([0.1] * 50, kind="covariance").values.any()
    assert nns.acf([0.1] * 50, demean=False).values[1] == pytest.approx(0.98)
    for refused, message in [
        (lambda: nns.acf([0.1] * 50), "constant"),
        (lambda: nns.acf([0, 0, 0], demean=False), "constant"),
        (lambda: nns.acf([1, 2, 4], max_lag=3), "at most 2"),
        (lambda: nns.acf([1, 2, 4], kind="partial", adjusted=True), "adjusted"),
        (lambda: nns.ccf([1, 2, 4], [1, 2, 4], kind="partial"), "kind"),
        (lambda: nns.ccf([1, 2, 4], [1, 2]), "same length"),
    ]:
        with pytest.raises(ValueError, match=message):
            refused()
