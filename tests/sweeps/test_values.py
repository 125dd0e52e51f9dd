"""Degenerate data and extreme units give a finite result or a clear error, and the answer scales."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from catalogue.case import TEXTURES
from outcomes import assert_finite_or_refused, has_data, is_close, only, run


def spike(values):
    values = np.zeros_like(values)
    values[len(values) // 2] = 1
    return values


DEGENERATE = {
    "a constant": lambda values: np.full_like(values, 0.1),
    "zeros": np.zeros_like,
    "one spike": spike,
    "two values": lambda values: (values > np.median(values)) + 1.0,
    "a straight line": lambda values: np.broadcast_to(np.arange(1.0, len(values) + 1), values.T.shape).T,
    "one far outlier": lambda values: values + 1e200 * spike(values),
    "units of 1e300": lambda values: values * 1e300,
    "units of 1e150": lambda values: values * 1e150,
    "units of 1e-300": lambda values: values * 1e-300,
    "the whole range of floats": lambda values: values / np.abs(values).max() * 1.7e308,
}


def test_ordinary_data_give_a_finite_result(case):
    for texture in TEXTURES:
        is_answered = assert_finite_or_refused(case, case.bind(texture=texture), texture)
        assert is_answered or texture != "normal", case.bind()()


def test_short_samples(case):
    for rows in (0, 1, 2, 3, 4, 5, 7, 11, 17, 29):
        assert_finite_or_refused(case, case.bind(rows), f"{rows} rows")


@only(has_data)
def test_degenerate_data(case):
    bound = case.bind()
    for what, change in DEGENERATE.items():
        assert_finite_or_refused(case, bound.map_data(change), f"{what} in all data")
        for name in bound.data_names if len(bound.data_names) > 1 else ():
            assert_finite_or_refused(case, bound.replace(**{name: change(bound.given[name])}), f"{what} in {name}")


@only(lambda case: has_data(case) and case.has_units != "all")
def test_the_answer_scales_with_the_unit(case):
    unit, bound = 2.0**-40, case.bind()
    scaled = run(bound.map_data(lambda values: values * unit))
    for path, (field, expected) in run(bound).items():
        if field not in case.has_units:
            found = scaled[path][1]
            assert found.shape == expected.shape, f"{path} changes its shape"
            # Each entry may have a power of its own, as the coefficients of a polynomial do.
            with np.errstate(all="ignore"):
                power = np.nan_to_num(np.round(np.log(np.abs(found / expected)) / np.log(unit)), posinf=0, neginf=0)
            assert is_close(found / unit**power, expected, 1e-5), f"{path} does not scale"


@only(has_data)
def test_a_far_origin_loses_nothing(case):
    bound = case.bind()
    shifted = bound.map_data(lambda values: values + 1e9)
    assert_finite_or_refused(case, shifted, "1e9 added")
    if case.origin_free:
        found = run(shifted)
        compared = {path: array for path, (field, array) in run(bound).items() if field in case.origin_free}
        assert compared
        for path, expected in compared.items():
            assert is_close(found[path][1], expected, 1e-4), f"{path} moves with the origin"


MAGNITUDES = st.builds(lambda sign, power: sign * 10.0**power, st.sampled_from([-1, 1]), st.integers(-300, 300))
ELEMENTS = [st.floats(-1e300, 1e300), st.integers(-2, 2).map(float), st.floats(-10, 10) | MAGNITUDES]


@only(has_data)
@settings(max_examples=settings().max_examples // 8)
@given(data=st.data())
def test_arbitrary_values(case, data):
    bound = case.bind(data.draw(st.integers(1, case.small).map(lambda fewer: case.small + 1 - fewer)))
    elements = data.draw(st.sampled_from(ELEMENTS))

    def overwrite(values):
        # Hypothesis draws a few values and their places, since drawing every one is slow.
        drawn = data.draw(arrays(float, st.integers(1, 6), elements=elements))
        rng = np.random.default_rng(data.draw(st.integers(0, 2**16)))
        share = data.draw(st.sampled_from([1.0, 0.5, 0.05]))
        return np.where(rng.random(values.shape) < share, rng.choice(drawn, values.shape), values)

    assert_finite_or_refused(case, bound.map_data(overwrite), "arbitrary values")
