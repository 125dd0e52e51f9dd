"""The laws that the smoothers on a basis share, and the coverage of their bands."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns
from basis_support import LAYOUTS, sample

CHOSEN = [nns.polynomial_regression, nns.step_regression, nns.regression_spline, nns.smoothing_spline, nns.gam]
GIVEN = [
    partial(nns.polynomial_regression, degree=4),
    partial(nns.step_regression, cuts=2, placement="quantile"),
    partial(nns.regression_spline, knots=2),
    partial(nns.regression_spline, knots=3, natural=True),
    partial(nns.smoothing_spline, spar=0.6),
    partial(nns.smoothing_spline, df=5, knots=9),
]
WEIGHTED = [fit for fit in CHOSEN if fit is not nns.step_regression]
samples = st.builds(sample, st.integers(40, 120), st.sampled_from(LAYOUTS), st.integers(0, 2**16))
few = settings(max_examples=20)


@pytest.mark.parametrize("fit", CHOSEN + GIVEN)
@few
@given(data=samples, power=st.integers(-12, 12))
def test_order_and_units_do_not_matter(fit, data, power):
    x, y, _ = data
    model, unit, tolerance = fit(x, y), 10.0**power, 1e-5 if fit in CHOSEN else 1e-8
    assert_allclose(model.fitted + model.residuals, y, atol=1e-14)
    assert_array_equal(model.predict(x), model.fitted)
    assert_allclose(fit(x[::-1], y[::-1]).fitted[::-1], model.fitted, atol=tolerance)
    assert_allclose(fit(unit * (x + 3), (5 - y) / unit).fitted * unit, 5 - model.fitted, atol=tolerance)


@pytest.mark.parametrize("fit", GIVEN)
@few
@given(data=samples)
def test_given_the_smoothing_the_fit_is_linear_in_y(fit, data):
    x, y, other = data
    assert_allclose(fit(x, y + 2 * other).fitted, fit(x, y).fitted + 2 * fit(x, other).fitted, atol=1e-8)


@pytest.mark.parametrize("fit", WEIGHTED)
@few
@given(data=samples)
def test_a_row_of_weight_zero_is_left_out(fit, data):
    x, y, w = data
    model, padded = fit(x, y, weights=w), fit(np.r_[-9, x, 0.5], np.r_[1e9, y, 7], weights=np.r_[0, w, 0])
    assert_allclose(padded.fitted, model.predict(np.r_[-9, x, 0.5]), rtol=1e-9)
    for field in ("edf", "r2", "sigma", "aicc"):
        assert getattr(padded, field) == pytest.approx(getattr(model, field))


@pytest.mark.parametrize("fit", WEIGHTED)
@few
@given(data=samples)
def test_a_line_is_reproduced(fit, data):
    x = np.round(data[0], 4)
    assert_allclose(fit(x, 2 - 3 * x).fitted, 2 - 3 * x, atol=1e-9)


@pytest.mark.parametrize("fit", CHOSEN)
def test_constants(fit):
    x = pd.Series(sample(50)[0], name="dose")
    model = fit(x, np.full(50, 0.1))
    assert_array_equal(model.predict([-1, 0.5, 7]), 0.1)
    assert (model.r2, model.sigma, model.log_likelihood) == (1, 0, np.inf)
    with pytest.raises(ValueError, match="'dose' of x is constant"):
        fit(x * 0 + 0.1, x)


@pytest.mark.parametrize("fit", CHOSEN)
def test_labels_come_out_again(fit):
    x, y, _ = sample(50)
    frame = pd.DataFrame({"$dose": x, "response": y}, index=pd.date_range("2020", periods=50))
    model = fit(frame["$dose"], frame.response)
    expected = frame.assign(fitted=model.fitted, residual=model.residuals)
    pd.testing.assert_frame_equal(model.fitted_frame(), expected)
    assert_array_equal(model.predict(frame), model.fitted)
    ax = model.plot()
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"\$dose", "response")


def coverage(fit, curve, replicates):
    """How often 95% bands on 80 points hold the curve, and a new observation."""
    rng, shares = np.random.default_rng(0), []
    for _ in range(replicates):
        x = rng.uniform(0, 1, 80)
        y, new = curve(x) + rng.normal(0, 0.3, (2, 80))
        model = fit(x, y)
        pairs = [(model.confidence_interval(x), curve(x)), (model.predict_interval(x), new)]
        shares.append([np.mean((band.lower <= truth) & (truth <= band.upper)) for band, truth in pairs])
    return np.mean(shares, axis=0)


@pytest.mark.parametrize(
    ("fit", "curve"),
    [
        (partial(nns.polynomial_regression, degree=3), lambda x: x**3 - x),
        (partial(nns.regression_spline, knots=[0.5], degree=1), lambda x: abs(x - 0.5)),
        (partial(nns.step_regression, cuts=[0.3, 0.6]), lambda x: 1.0 * (x >= 0.3)),
    ],
)
def test_without_bias_bands_have_their_level(fit, curve):
    assert_allclose(coverage(fit, curve, 1000), 0.95, atol=0.012)


@pytest.mark.parametrize("fit", WEIGHTED)
def test_bands_of_a_chosen_fit_nearly_have_their_level(fit):
    of_curve, of_observations = coverage(fit, lambda x: np.sin(2 * np.pi * x), 200)
    # A criterion often settles for a cubic here, whose bias the bands ignore. A penalty allows for its own.
    assert (0.92 if fit in (nns.smoothing_spline, nns.gam) else 0.85) < of_curve < 0.98
    assert 0.93 < of_observations < 0.965
