import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.stats import norm

import nns_rs as nns
from obvious_forecast import blend
from support import assert_interruptible

V = np.array([12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14.0])
THEIR_METHOD = {"linear": "lin", "nonlinear": "nonlin", "both": "both"}


def seasonal(rng, n, trend=0.1):
    time = np.arange(n)
    return 50 + trend * time + 8 * np.sin(np.pi * time / 6) + 3 * np.cos(2 * np.pi * time / 7) + rng.normal(size=n)


@pytest.mark.parametrize("method", THEIR_METHOD)
@pytest.mark.parametrize("shrink", [False, True])
@pytest.mark.parametrize("periods", [[12], [12, 7], [3, 24, 50]])
def test_agrees_with_the_reference(rng, method, shrink, periods):
    x = seasonal(rng, 144)
    theirs = reference.nns_arma(x, h=15, seasonal_factor=periods, method=THEIR_METHOD[method], shrink=shrink)
    assert nns.arma(x, 15, periods=periods, method=method, shrink=shrink).mean == approx(theirs, rel=1e-9)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (dict(), dict()),
        (dict(best=3), dict(seasonal_factor=False, best_periods=3)),
        (dict(best=2, modulo=12), dict(seasonal_factor=False, best_periods=2, modulo=[12])),
        (dict(dynamic=True), dict(dynamic=True)),
    ],
)
def test_detected_periods_agree_with_the_reference(rng, ours, theirs):
    x = seasonal(rng, 100, trend=0)
    assert nns.arma(x, 6, method="linear", **ours).mean == approx(reference.nns_arma(x, h=6, method="lin", **theirs))


def test_known_values():
    linear = nns.arma(V, 2, periods=[4, 8], method="linear")
    assert linear.weights == approx([0.6169055147, 0.3830944853])
    assert linear.mean == approx([18.9253582721, 33.0746417279])
    assert linear.upper[0] == approx(21.9016650764)
    assert (linear.periods.tolist(), linear.method, linear.shrink, linear.loss) == ([4, 8], "linear", False, None)
    assert nns.arma(V, 2, periods=[4, 8]).mean == approx([18.9605107454, 32.2920617396])


def test_where_the_reference_goes_wrong():
    assert nns.arma(-V, 2, periods=4).mean == approx([-20.02, -32.32], abs=0.005)
    assert nns.arma(V, 2, periods=4, method="mean").mean == approx([14.75, 24.75])
    assert nns.arma(V, 1, periods=[4, 8], weights=[3, 1]).mean == approx([19.33], abs=0.005)
    assert nns.arma([9, 1, 5, 5, 5, 5, 9], 1, best=2, method="linear").mean == approx([6.714], abs=0.0005)
    assert nns.arma([0, 3] * 6 + [0], 2, periods=[2, 4]).mean.tolist() == [3, 0]
    assert nns.arma([6, -1, -2, -3] * 6, 4).mean.tolist() == [6, -1, -2, -3]
    assert nns.arma([1, 2, 3], 1, method="linear").mean == approx([4])


@pytest.mark.parametrize("method", ["nonlinear", "linear", "both", "mean"])
def test_a_constant_is_exact(method):
    found = nns.arma([0.1] * 20, 9, best="all", method=method)
    assert {*found.mean, *found.lower, *found.upper} == {0.1}


def test_clipping():
    falling = np.arange(20.0)[::-1] + np.arange(20) % 2
    assert nns.arma(falling, 9, periods=2, method="linear").mean[2:].tolist() == [0] * 7
    assert nns.arma(falling, 9, periods=2, method="linear").lower.min() == 0
    assert nns.arma(falling, 9, periods=2, method="linear", nonnegative=False).mean[-1] == approx(-9)


@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
def test_bounds_hold_the_level_of_the_blend(rng, level):
    x = seasonal(rng, 80)
    found, model = nns.arma(x, 30, periods=5, level=level, nonnegative=False), blend(x, 30)
    below = [norm.cdf(bound, model.mean, np.sqrt(model.variance)) for bound in (found.lower, found.upper)]
    assert below[1] - below[0] == approx(level, abs=1e-11)
    assert (found.lower + found.upper) / 2 == approx(found.mean)


OPTIONS = st.fixed_dictionaries(
    dict(method=st.sampled_from(["nonlinear", "linear", "both", "mean"]), shrink=st.booleans()),
    optional=dict(best=st.integers(1, 3), dynamic=st.booleans(), weights=st.just("equal")),
)


@given(st.integers(0, 2**32), st.integers(2, 70), OPTIONS, st.integers(-900, 900))
def test_laws(seed, n, options, power):
    x = seasonal(np.random.default_rng(seed), n) - 45
    long, short = nns.arma(x, 12, **options), nns.arma(x * 2.0**power, 5, **options)
    for field in ("mean", "lower", "upper"):
        assert (getattr(long, field)[:5] * 2.0**power == getattr(short, field)).all()
    narrow = nns.arma(x, 12, level=0.5, **options)
    assert (np.diff([long.lower, narrow.lower, long.mean, narrow.upper, long.upper], axis=0) >= 0).all()
    assert long.weights.sum() == approx(1)


def test_a_constant_shifts_one_line_and_its_bounds(rng):
    x = seasonal(rng, 60) - 50
    found, lowered = (nns.arma(x - shift, 8, periods=12, method="linear") for shift in (0, 1000))
    assert (lowered.mean, lowered.upper) == (approx(found.mean - 1000), approx(found.upper - 1000))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(periods=0), "periods"),
        (dict(periods=[]), "periods"),
        (dict(periods=17), "at most the 16"),
        (dict(periods=[4, 4]), "repeat"),
        (dict(best=0), "best"),
        (dict(modulo=[2, 0]), "modulo"),
        (dict(periods=4, best=2), "given periods"),
        (dict(periods=4, modulo=2), "given periods"),
        (dict(periods=4, dynamic=True), "given periods"),
        (dict(weights=[1]), "weights"),
        (dict(periods=[2, 4], weights=[1]), "weights"),
        (dict(periods=[2, 4], weights=[1, -1]), "weights"),
        (dict(periods=[2, 4], weights=[0, 0]), "weights"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        nns.arma(V, 2, **options)


@pytest.mark.parametrize("function", [nns.arma, nns.auto_arma])
def test_series_that_do_not_fit_are_refused(function):
    for x, horizon, options, message in [
        (np.c_[V, V], 1, {}, "forecast_many"),
        ([1], 1, {}, "at least 2"),
        (V, 0, {}, "horizon"),
        (-V, 1, dict(nonnegative=True), "nonnegative"),
    ]:
        with pytest.raises(ValueError, match=message):
            function(x, horizon, **options)


def test_ctrl_c_stops_a_long_forecast(rng):
    x = seasonal(rng, 5000)
    assert_interruptible(lambda: nns.arma(x, 100_000, periods=1))


@pytest.mark.parametrize("options", [{"periods": [1]}, {"dynamic": True, "method": "linear"}])
def test_refits_that_would_take_hours_are_refused(rng, options):
    with pytest.raises(ValueError, match="the limit is 1e12"):
        nns.arma(rng.normal(size=1_000_000), 1_000_000, **options)
