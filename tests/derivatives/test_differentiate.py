import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nns_rs as nns
from support import assert_well_behaved

SMOOTH = [
    (math.sin, math.cos),
    (math.exp, math.exp),
    (math.atan, lambda x: 1 / (1 + x * x)),
    (lambda x: x**5 - 3 * x, lambda x: 5 * x**4 - 3),
    (lambda x: math.exp(-x * x / 8), lambda x: -x / 4 * math.exp(-x * x / 8)),
]


@pytest.mark.parametrize(
    ("f", "x", "truth"),
    [
        (math.sin, 100, math.cos(100)),
        (math.sin, 1000, math.cos(1000)),
        (math.sin, 1e6, math.cos(1e6)),
        (math.sin, math.pi, -1),
        (lambda x: x**3, 0, 0),
        (math.exp, 0, 1),
        (math.exp, 1e-12, 1),
        (math.exp, 5e-324, 1),
        (math.log, 0.005, 200),
        (math.log, 1e-100, 1e100),
        (lambda x: 1e-14 * x * x, 1, 2e-14),
        (lambda x: math.sqrt(x - 1) if x >= 1 else math.nan, 1.0001, 50),
    ],
)
def test_known_derivatives(f, x, truth):
    found = nns.differentiate(f, x)
    assert found.derivative == pytest.approx(truth, rel=1e-9, abs=0 if truth else 1e-15)
    assert found.value == f(x)
    assert found.converged


@given(st.sampled_from(SMOOTH), st.floats(-20, 20), st.integers(-60, 60))
def test_the_error_bounds_the_truth_and_scales_exactly(pair, x, power):
    f, slope = pair
    x = round(x, 6)
    found, scaled = nns.differentiate(f, x), nns.differentiate(lambda x: 2.0**power * f(x), x)
    assert abs(found.derivative - slope(x)) <= 5 * found.error
    assert 7 <= found.evaluations <= 30
    assert (scaled.derivative, scaled.error) == (2.0**power * found.derivative, 2.0**power * found.error)


def test_a_kink_has_two_sides():
    found = nns.differentiate(lambda x: max(x, 3 * x), 0)
    assert (found.left, found.derivative, found.right) == pytest.approx((1, 2, 3))
    assert not found.converged
    assert not nns.differentiate(abs, 0).converged
    assert_well_behaved(found)


def test_a_jump_gives_no_estimate():
    found = nns.differentiate(lambda x: float(x > 1), 1)
    assert (found.error, found.converged) == (math.inf, False)


def test_noise_ends_the_search_early():
    found = nns.differentiate(lambda x: np.float32(math.exp(x)), 1)
    assert found.derivative == pytest.approx(math.e, rel=1e-4)
    assert found.evaluations < 30


@pytest.mark.parametrize(
    ("x", "step", "reach"), [(2, None, 0.2), (0.05, None, 0.005), (0, None, 0.01), (2, 2**-9, 2**-9)]
)
def test_it_counts_its_calls_and_keeps_within_the_first_step(x, step, reach):
    asked = []
    found = nns.differentiate(lambda x: asked.append(x) or math.sin(x), x, step=step)
    assert {type(x) for x in asked} == {float}
    assert found.evaluations == len(asked) == len(set(asked))
    assert np.abs(np.subtract(asked, x)).max() == pytest.approx(reach)


def test_f_may_call_the_library_and_itself():
    assert nns.differentiate(lambda t: nns.lpm(2, t, [1, 2, 4]), 3).derivative == pytest.approx(2)
    assert nns.differentiate(lambda x: nns.differentiate(math.sin, x).derivative, 1).derivative == pytest.approx(
        -math.sin(1)
    )


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_exceptions_pass_through(kind):
    exception = kind()

    def f(x):
        if x < 1:
            raise exception
        return x

    with pytest.raises(kind) as caught:
        nns.differentiate(f, 1)
    assert caught.value is exception


@pytest.mark.parametrize("constant", [3, np.int8(3), np.float32(3), np.array(3.0)])
def test_any_real_scalar_will_do(constant):
    assert nns.differentiate(lambda _: constant, 1).derivative == 0


@pytest.mark.parametrize("value", [None, "1.5", 1j, np.complex64(1), [1.0], np.ones(1), {}])
def test_other_results_are_refused(value):
    with pytest.raises(TypeError, match=r"f must"):
        nns.differentiate(lambda _: value, 1)


@pytest.mark.parametrize(
    ("f", "x", "options", "message"),
    [
        (abs, math.nan, {}, "x must be a finite number"),
        (lambda _: math.inf, 1, {}, "f must be finite at x = 1"),
        (abs, 1, {"step": 0}, "step must be a finite number above 0"),
        (abs, 1, {"step": 1e-20}, "no usable step"),
        (abs, 1, {"tolerance": 1}, "tolerance must be at least 0 and below 1"),
        (abs, 1, {"max_steps": 2}, "max_steps must be at least 3"),
        (lambda x: x if x >= 0 else math.nan, 0, {"max_steps": 10**12}, "no usable step"),
    ],
)
def test_bad_arguments_are_refused(f, x, options, message):
    with pytest.raises(ValueError, match=message):
        nns.differentiate(f, x, **options)
