import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats
from scipy.spatial.distance import cdist

import nns_rs as nns

CONTINUOUS = dict(kind="continuous")
COUNTS = st.lists(st.integers(0, 20), min_size=1, max_size=70).filter(any)


def obvious(p, q, k):
    """The entropy of p and its divergence from q, from all distances."""
    (n, d), tolerance = p.shape, 1e-15 * np.sqrt(p.shape[1]) * max(abs(p).max(), abs(q).max())

    def log_volume(distances):
        radius = np.sort(distances)[k - 1]
        radius = radius if radius > tolerance else distances[distances > tolerance].min()
        rank = np.sum(distances < radius - tolerance) + (np.sum(abs(distances - radius) <= tolerance) + 1) / 2
        return d * np.log(radius) - special.digamma(rank)

    own = np.mean([log_volume(np.delete(row, i)) for i, row in enumerate(cdist(p, p))])
    other = np.mean([log_volume(row) for row in cdist(p, q)])
    ball = d / 2 * np.log(np.pi) - special.gammaln(d / 2 + 1)
    return special.digamma(n) + ball + own, np.log(len(q) / (n - 1)) + other - own


@pytest.mark.parametrize("dimension", [1, 2, 5])
@pytest.mark.parametrize("decimals", [0, 1, 12])
@pytest.mark.parametrize(("n", "m", "k"), [(150, 90, 3), (60, 200, 1), (8, 7, 7)])
def test_continuous_estimates_match_the_obvious_ones(rng, dimension, decimals, n, m, k):
    p, q = rng.normal(size=(n, dimension)).round(decimals), rng.normal(1, 2, (m, dimension)).round(decimals)
    entropy, divergence = obvious(p, q, k)
    found = [
        f(*data, neighbors=k, **CONTINUOUS)
        for f, data in [(nns.entropy, [p]), (nns.kl_divergence, [p, q]), (nns.cross_entropy, [p, q])]
    ]
    assert_allclose(found, [entropy, divergence, entropy + divergence], atol=1e-11)


@pytest.mark.parametrize("dimension", [1, 2])
def test_continuous_estimates_find_the_truth(rng, dimension):
    p, q = rng.normal(size=(8000, dimension)), rng.normal(0.5, 1.5, (9000, dimension))
    entropy, divergence = dimension * stats.norm.entropy(), dimension * (np.log(1.5) + 1.25 / 4.5 - 0.5)
    assert nns.entropy(p, **CONTINUOUS) == pytest.approx(entropy, abs=0.04)
    assert nns.entropy(p.round(1), **CONTINUOUS) == pytest.approx(entropy, abs=0.08 * dimension)
    assert nns.kl_divergence(p, q, **CONTINUOUS) == pytest.approx(divergence, abs=0.04)


@given(st.integers(0, 99), st.integers(1, 3), st.sampled_from([-3, 1e-150, 1e200]))
def test_units_shift_the_entropy_and_leave_the_divergence(seed, dimension, unit):
    p, q = np.random.default_rng(seed).normal(size=(2, 40, dimension)).round(1)
    expected = nns.entropy(p, **CONTINUOUS) + dimension * np.log(abs(unit))
    assert nns.entropy(unit * (p + 7), **CONTINUOUS) == pytest.approx(expected)
    moved = nns.kl_divergence(unit * (p + 7), unit * (q + 7), **CONTINUOUS)
    assert moved == pytest.approx(nns.kl_divergence(p, q, **CONTINUOUS))


def test_probabilities_match_scipy(rng):
    p, q = rng.poisson(2, (20_000, 3)), rng.random((20_000, 3))
    assert_allclose(nns.entropy(p, base=10), stats.entropy(p, base=10), 1e-12)
    assert_allclose(nns.kl_divergence(p, q), stats.entropy(p, q), 1e-12)
    assert_allclose(nns.cross_entropy(p, q), stats.entropy(p) + stats.entropy(p, q), 1e-12)
    assert nns.cross_entropy([1, 1, 0], [1, 1, 0], base=2) == 1
    assert nns.kl_divergence([1, 1], [1, 0]) == np.inf
    assert nns.kl_divergence([1, 0, 0], [1e-320, 1, 0]) == pytest.approx(-np.log(1e-320))
    assert nns.entropy([1e308, 1e308], base=2) == nns.entropy([5e-324, 5e-324], base=2) == 1


@given(COUNTS)
def test_bounds_and_labels(counts):
    assert 0 <= nns.entropy(counts) <= np.log(len(counts))
    assert nns.kl_divergence(counts, counts) == 0 <= nns.kl_divergence(counts, counts[::-1])
    labels = np.repeat(np.arange(len(counts)), counts)
    for coded in (labels, labels / 7 - 1, labels.astype(str), labels + 2**60):
        assert nns.entropy(coded, kind="labels") == pytest.approx(nns.entropy(counts))


def test_the_worked_example():
    x = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
    found = [nns.entropy(x, kind="labels"), nns.entropy(x, **CONTINUOUS), nns.kl_divergence(x[:6], x[6:], **CONTINUOUS)]
    assert_allclose(found, [2.138333060, 2.836466752, 0.251223343], atol=1e-9)


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, pl.Series])
def test_labels_are_matched_by_value(container):
    p, q = container(list("bcc")), container(list("aabbbc"))
    assert nns.kl_divergence(p, q, kind="labels") == pytest.approx(stats.entropy([0, 1, 2], [2, 3, 1]))
    assert nns.kl_divergence(q, p, kind="labels") == np.inf
    assert nns.kl_divergence(container([2, 1]), [1.0, 2.0], kind="labels") == 0


def test_a_frame_of_labels_gives_a_value_for_each_column():
    frame = pd.DataFrame({"side": list("udud"), "flag": [True] * 4, "size": [1.5, 2, 3, 4]})
    assert nns.entropy(frame, kind="labels", base=2).to_dict() == pytest.approx({"side": 1, "flag": 0, "size": 2})


def test_what_is_no_distribution_is_refused():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 1]})
    for refused, message in [
        (lambda: nns.entropy([0.5, -0.1]), "negative value at position 1"),
        (lambda: nns.entropy([0, 0]), "all 0"),
        (lambda: nns.entropy([1, 2], base=1), "base"),
        (lambda: nns.entropy(["a", None], kind="labels"), "position 1"),
        (lambda: nns.entropy([1, 2, 3], **CONTINUOUS), "at least 4"),
        (lambda: nns.entropy([[1, 2], [1, 3]] * 5, **CONTINUOUS), "column 0 of p is constant"),
        (lambda: nns.entropy([1, 1 + 2e-16] * 5, **CONTINUOUS), "rounding"),
        (lambda: nns.kl_divergence([0.5, 0.5], [1]), "same length"),
        (lambda: nns.kl_divergence(frame["a"], frame["b"][::-1]), "indexes"),
        (lambda: nns.kl_divergence(frame, frame[["b", "a"]]), "different columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            refused()


def test_a_search_that_would_take_hours_is_refused(rng):
    with pytest.raises(ValueError, match=r"takes at most .* queries"):
        nns.entropy(rng.normal(size=(2_000_000, 2)), neighbors=1_000_000, **CONTINUOUS)
