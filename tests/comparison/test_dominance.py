from fractions import Fraction
from itertools import pairwise

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nns_rs as nns

FIRST, CONTINUOUS, SECOND, THIRD = FORMS = [dict(degree=1), dict(cdf="continuous"), dict(degree=2), dict(degree=3)]
each_form = pytest.mark.parametrize("form", FORMS, ids=str)
samples = st.lists(st.integers(0, 9), min_size=1, max_size=7).map(np.array)


def exactly_as_good(x, y, form):
    """The definition, in fractions. Each gap is a parabola between pooled values, so three points fix its vertex."""

    def lower(degree, t, sample):
        return Fraction(sum((t - v) ** degree for v in sample if v <= t), len(sample))

    def gap(t):
        if form is CONTINUOUS:
            return lower(1, t, y) * lower(1, -t, [-v for v in x]) - lower(1, t, x) * lower(1, -t, [-v for v in y])
        return lower(form["degree"] - 1, t, y) - lower(form["degree"] - 1, t, x)

    points = sorted({*x, *y})
    points = [points[0] - 1, *points, points[-1] + 1]
    if sum(x) * len(y) < sum(y) * len(x) or any(gap(t) < 0 for t in points):
        return False
    for a, b in pairwise(points):
        middle = Fraction(a + b, 2)
        bend = gap(a) - 2 * gap(middle) + gap(b)
        vertex = middle - (gap(b) - gap(a)) * (b - a) / (4 * bend) if bend else middle
        if a < vertex < b and gap(vertex) < 0:
            return False
    return True


@each_form
def test_matches_exact_fractions(rng, form):
    directions = []
    for _ in range(500):
        n, top = rng.integers(1, 7), rng.choice([4, 10])
        x, y = rng.integers(0, top, n), rng.integers(0, top, rng.choice([n, rng.integers(1, 7)]))
        expected = exactly_as_good(x.tolist(), y.tolist(), form) - exactly_as_good(y.tolist(), x.tolist(), form)
        directions.append(expected)
        for a, b in ((x, y), (x / 10, y / 10), (x / 10 + 1e9, y / 10 + 1e9), (x * 1e-300, y * 1e-300)):
            assert nns.dominance(a, b, **form).direction == expected, (x, y)
            assert nns.dominates(a, b, **form) is (expected == 1), (x, y)
    assert set(directions) == {-1, 0, 1}


@each_form
def test_matches_the_reference(rng, form):
    peer = {1: reference.fsd_uni, 2: reference.ssd_uni, 3: reference.tsd_uni}[form.get("degree", 1)]
    kind = ["continuous"] if form is CONTINUOUS else []
    pairs = [(rng.normal(rng.uniform(0, 0.8), size=300), rng.normal(size=300)) for _ in range(60)]
    verdicts = [nns.dominates(x, y, **form) for x, y in pairs]
    assert verdicts == [bool(peer(x, y, *kind)) for x, y in pairs]
    assert 10 < sum(verdicts) < 55


@pytest.mark.parametrize(
    ("x", "y", "form", "expected"),
    [
        ([1, 2, 9], [0, 5, 5], THIRD, False),
        ([0, 0, 2], [0, 1, 1], CONTINUOUS, False),
        ([3, 3], [2, 8], CONTINUOUS, False),
        ([0, 2], [0, 0, 2], CONTINUOUS, True),
        ([0.15, 0.15], [0.1, 0.2], SECOND, True),
    ],
)
def test_where_the_reference_fails(x, y, form, expected):
    assert nns.dominates(x, y, **form) is expected


@each_form
@given(x=samples, y=samples)
def test_repeats_and_shifts(form, x, y):
    assert nns.dominance(np.tile(x, 3), x[::-1], **form).direction == 0
    assert nns.dominates(np.tile(x, 50), np.tile(y, 30), **form) == nns.dominates(x, y, **form)
    assert nns.dominates(x + 1e-9, x, **form)


@given(samples, samples)
def test_lower_degrees_imply_higher_ones(x, y):
    first, continuous, second, third = (nns.dominates(x, y, **form) for form in FORMS)
    assert first <= continuous
    assert first <= second <= third
    assert first <= (nns.superiority(x, y).statistic > 0.5)


@given(samples, st.sampled_from([0.1, 1, 7]))
def test_a_mean_preserving_spread(x, step):
    spread = np.concatenate([x - step, x + step])
    assert [nns.dominates(x, spread, **form) for form in (FIRST, SECOND, THIRD)] == [False, True, True]


def test_touching_curves_of_long_samples(rng):
    x = rng.normal(size=200_000).round(3)
    spread = np.concatenate([x - 0.1, x + 0.1])
    for form in (SECOND, THIRD):
        assert nns.dominates(x, spread, **form)
        assert nns.dominates(np.tile(x, 2), spread, **form)
        assert not nns.dominates(x - 1e-10, spread, **form)


def test_curves():
    x, y = pd.Series([1.0, 2, 2, 9], name="a"), pd.Series([0.0, 5, 5], name="b")
    for form, curve, degree in zip(FORMS, [nns.lpm, nns.lpm_ratio, nns.lpm, nns.lpm], [0, 1, 1, 2], strict=True):
        result = nns.dominance(x, y, **form)
        frame = result.to_frame()
        assert frame["target"].tolist() == [0, 1, 2, 5, 9]
        for key, sample in (("x", x), ("y", y)):
            assert frame[key].tolist() == pytest.approx([curve(degree, t, sample) for t in frame["target"]])
    assert result.names == ("a", "b")


def test_the_plot_shows_the_curves_between_the_values():
    x, y = (line.get_ydata() for line in nns.dominance([0, 2], [0, 0, 2], cdf="continuous").plot().lines)
    assert (x[1:-1] < y[1:-1]).all()
    assert len(x) > 100


@pytest.mark.parametrize("options", [dict(degree=0), dict(degree=4), dict(degree=2, cdf="continuous")], ids=str)
def test_unknown_forms_are_refused(options):
    with pytest.raises(ValueError, match="degree"):
        nns.dominates([1], [2], **options)
