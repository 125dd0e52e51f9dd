"""Laws, known values, what the measures give on standard series, and refusals."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp

import nns_rs as nns
from dynamics.definitions import U, autoregression, states
from support import assert_interruptible

FREE_OF_UNITS = [
    lambda x: nns.embedding_delay(x).curve,
    lambda x: nns.embedding_dimension(x, max_dimension=3).e1,
    lambda x: nns.local_flow(x).determinism,
    lambda x: nns.delta_epsilon(x).closest,
    lambda x: nns.dvs(x, neighbors=[20, 50]).error,
    lambda x: nns.volterra_test(x, memory=2).gain,
    lambda x: nns.correlation_sum(x, dimension=2).pairs,
    lambda x: nns.lyapunov_exponent(x, dimension=2, fit=(0, 4)).exponent,
    lambda x: nns.redundancy(x, method="correlation"),
    nns.translation_error,
    nns.prediction_error,
    nns.smoothness,
    nns.time_asymmetry,
    nns.approximate_entropy,
    nns.sample_entropy,
    nns.redundancy,
]


@st.composite
def series(draw):
    x = autoregression(np.random.default_rng(draw(st.integers(0, 1000))), draw(st.integers(120, 200)), 0.6)
    return np.round(2 * x) if draw(st.booleans()) else x


@settings(max_examples=25)
@given(series(), st.floats(1e-3, 1e3), st.floats(-100, 100))
def test_units_and_origin_change_nothing_even_on_tied_data(x, scale, shift):
    for measure in FREE_OF_UNITS:
        assert_allclose(measure(scale * (x + shift)), measure(x), rtol=1e-7, atol=1e-9)


@given(series())
def test_symmetries_and_bounds(x):
    assert_allclose([nns.time_asymmetry(-x), nns.time_asymmetry(x[::-1])], -nns.time_asymmetry(x), atol=1e-14)
    assert nns.sample_entropy(x) >= 0
    assert nns.local_flow(x).determinism <= 1
    sums = nns.correlation_sum(x, dimension=3).sums
    assert np.all(np.diff(sums) >= 0)
    assert sums[-1] == 1
    assert_array_equal(nns.correlation_sum(x[::-1], dimension=3).sums, sums)
    assert nns.redundancy(np.exp(x), delay=2) == nns.redundancy(x, delay=2) >= 0
    assert nns.redundancy(x, dimension=1) == 0
    correlation = np.corrcoef(x[1:], x[:-1])[0, 1]
    assert_allclose(nns.redundancy(x, delay=1, method="linear"), -np.log(1 - correlation**2) / 2)


@given(st.permutations(range(7)))
def test_an_exact_repetition_is_wholly_predictable(period):
    x = np.tile(period, 30) / 10
    assert nns.sample_entropy(x, tolerance=0) == nns.prediction_error(x) == nns.translation_error(x) == 0


def test_worked_example():
    lags = dict(dimension=2, delay=1)
    found = [
        nns.prediction_error(U, neighbors=2, theiler=0, **lags),
        nns.translation_error(U, neighbors=2, theiler=0, **lags),
        nns.smoothness(U, **lags),
        nns.local_flow(U, bins=2, **lags).determinism,
        nns.delta_epsilon(U, theiler=0, **lags).closest,
        nns.redundancy(U, bins=2, **lags),
        nns.time_asymmetry(U),
    ]
    assert_allclose(found, [0.702728, 1 / 3, 0.450314, 0.727441, 0.701295, 0.016418, 0.280326], atol=5e-7)
    assert_allclose(55 * nns.correlation_sum(U, radii=[0, 1], theiler=0, **lags).sums, [3, 27])


def test_where_the_peers_go_wrong(rng):
    assert_allclose(nns.sample_entropy(U, tolerance=1), 0.154151, atol=5e-7)
    assert_allclose(nns.approximate_entropy(U / 10, tolerance=0.1), 0.154772, atol=5e-7)
    assert nns.correlation_sum([0, 1, 3, 7], dimension=1, radii=[7], theiler=0).sums == [1]
    assert 3.3 < nns.correlation_dimension(rng.random(500), dimension=4).dimension < 4
    x = nns.henon(2000)[:, 0]
    assert_allclose([nns.lyapunov_exponent(x).exponent, nns.lyapunov_exponent(x + 100).exponent], 0.41, atol=0.015)


def test_dvs_with_all_neighbors_is_the_autoregression(rng):
    x = autoregression(rng, 400, 0.5, 0.3)
    rows = np.column_stack([np.ones(397), states(x, 4, 1)])
    coefficients = np.linalg.lstsq(rows[:297, :-1], rows[:297, -1])[0]
    misses = rows[298:, -1] - rows[298:, :-1] @ coefficients
    assert_allclose(nns.dvs(x, delay=1).error[-1], np.abs(misses).mean() / x.std())


@pytest.mark.parametrize(
    ("x", "dt", "dimension", "exponent"),
    [
        (nns.henon(5000)[:, 0], 1, (1.22, 0.05), (0.419, 0.01)),
        (nns.lorenz(10_000)[:, 0], 0.01, (2.05, 0.08), (0.906, 0.09)),
        (nns.rossler(5000, dt=0.2)[:, 0], 0.2, (1.8, 0.12), (0.071, 0.025)),
    ],
    ids=["henon", "lorenz", "rossler"],
)
def test_the_known_invariants_come_out(x, dt, dimension, exponent):
    assert nns.correlation_dimension(x).dimension == pytest.approx(dimension[0], abs=dimension[1])
    assert nns.lyapunov_exponent(x, dt=dt).exponent == pytest.approx(exponent[0], abs=exponent[1])


def test_white_noise(rng):
    x = rng.normal(size=4000)
    assert nns.prediction_error(x) == pytest.approx(np.sqrt(1.2), abs=0.03)
    assert nns.local_flow(x).determinism == pytest.approx(0.7, abs=0.1)
    found = nns.embedding_dimension(x, max_dimension=4)
    assert not found.converged
    assert_allclose(found.e2, 1, atol=0.05)


def test_the_volterra_pvalue_is_conservative_but_sees_a_curved_scale(rng):
    linear = [autoregression(rng, 400, 0.9) for _ in range(60)]
    assert np.mean([nns.volterra_test(x).pvalue <= 0.05 for x in linear]) <= 0.05
    assert np.mean([nns.volterra_test(np.exp(x)).pvalue <= 0.05 for x in linear]) >= 0.7


@pytest.mark.parametrize(
    ("system", "field"),
    [
        (nns.lorenz, lambda _, s: [10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]]),
        (nns.rossler, lambda _, s: [-s[1] - s[2], s[0] + 0.2 * s[1], 0.2 + s[2] * (s[0] - 5.7)]),
    ],
)
def test_flows_solve_their_equations(system, field):
    orbit = system(30, dt=0.037, initial=(1, 2, 3), discard=0)
    exact = solve_ivp(field, (0, 2), [1, 2, 3], "DOP853", 0.037 * np.arange(30), rtol=1e-11, atol=1e-11).y.T
    assert_allclose(orbit, exact, atol=1e-4)


@pytest.mark.parametrize("system", [nns.henon, nns.lorenz, nns.rossler, nns.mackey_glass])
def test_discarding_drops_the_first_samples(system):
    assert_array_equal(system(50, discard=20), system(70, discard=0)[20:])


def test_known_points_of_the_systems():
    assert_allclose(nns.lorenz(101, discard=0)[100], [-9.37857, -8.35704, 29.36233], atol=1e-5)
    assert_allclose(nns.mackey_glass(101, discard=0)[[0, 10, 100]], [1.2, 0.652404, 1.013724], atol=1e-6)
    times, rest = 0.37 * np.arange(40), 2 * 1.2 / (1 + 1.2**9.65)
    before_feedback = rest + (1.2 - rest) * np.exp(-0.1 * times)
    assert_allclose(nns.mackey_glass(40, dt=0.37, tau=16.55, power=9.65, discard=0), before_feedback, atol=1e-9)


def test_constant_series():
    flat = np.full(200, 0.1)
    assert nns.sample_entropy(flat) == nns.approximate_entropy(flat) == nns.time_asymmetry(flat) == 0
    for measure in [*FREE_OF_UNITS[:12], nns.redundancy]:
        with pytest.raises(ValueError, match="constant"):
            measure(flat)


def test_a_table_gives_one_number_a_column():
    frame = pd.DataFrame(nns.lorenz(300), columns=list("xyz"))
    assert nns.sample_entropy(frame).to_dict() == {name: nns.sample_entropy(frame[name]) for name in frame}
    with pytest.raises(ValueError, match=r"column 'y'.*constant"):
        nns.smoothness(frame.assign(y=1.0))


@pytest.mark.parametrize("measure", [nns.prediction_error, nns.translation_error, nns.dvs, nns.embedding_dimension])
def test_a_short_series_is_told_exactly_how_many_values_it_needs(measure, rng):
    x, lags = rng.normal(size=200), dict(delay=2, theiler=3)
    with pytest.raises(ValueError, match=r"at least \d+ values") as refusal:
        measure(x[:9], **lags)
    needed = int(refusal.value.args[0].split("at least ")[1].split()[0])
    measure(x[:needed], **lags)
    with pytest.raises(ValueError, match=f"at least {needed} values"):
        measure(x[: needed - 1], **lags)


@pytest.mark.parametrize(
    ("refused", "cause"),
    [
        (lambda: nns.correlation_sum(U, dimension=1, radii=[1, 1]), "increasing"),
        (lambda: nns.delta_epsilon(U, radii=[-1, 1]), "negative"),
        (lambda: nns.sample_entropy(np.arange(20), tolerance=0.5), "larger tolerance"),
        (lambda: nns.redundancy(np.arange(20), method="correlation", radius=0.5), "larger radius"),
        (lambda: nns.local_flow(np.arange(50)), "no box twice"),
        (lambda: nns.correlation_dimension(np.tile(U, 9), dimension=2), "two radii"),
        (lambda: nns.dvs(np.tile(U, 9), neighbors=[3, 10]), "within 4"),
        (lambda: nns.lyapunov_exponent(np.tile(U, 9), dimension=2, steps=5, fit=(2, 6)), "fit"),
        (lambda: nns.volterra_test(np.tile(U, 6)), "at least 77"),
        (lambda: nns.henon(10, a=3), "overflows"),
        (lambda: nns.lorenz(10, initial=(1, 1)), "3 values"),
    ],
)
def test_refusals_name_the_cause(refused, cause):
    with pytest.raises(ValueError, match=cause):
        refused()


def test_no_longer_match_gives_infinite_entropy():
    assert nns.sample_entropy([1, 2, 5, 1, 2, 9], tolerance=0) == np.inf


def test_long_calls_answer_ctrl_c(rng):
    x = rng.normal(size=200_000)
    assert_interruptible(lambda: nns.correlation_sum(x, dimension=3))
    assert_interruptible(lambda: nns.dvs(x))
    assert_interruptible(lambda: nns.lorenz(1, discard=10**10))


def test_work_that_would_take_hours_is_refused(rng):
    x = rng.normal(size=8_000_000)
    for attempt, message in [
        (lambda: nns.sample_entropy(x, dimension=8, tolerance=100), "limit of 4e14"),
        (lambda: nns.approximate_entropy(x, dimension=8, tolerance=100), "limit of 4e14"),
        (lambda: nns.redundancy(x, dimension=8, delay=1, method="correlation", radius=100), "limit of 4e14"),
        (lambda: nns.embedding_delay(x, max_lag=2_000_000), "limit of 1e13"),
        (lambda: nns.lyapunov_exponent(x, dimension=8, delay=1, steps=4_000_000), "limit of 1e14"),
        (lambda: nns.prediction_error(x[:2_000_000], neighbors=1_000_000), "takes at most .* queries"),
    ]:
        with pytest.raises(ValueError, match=message):
            attempt()
