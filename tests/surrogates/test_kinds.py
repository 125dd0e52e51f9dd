"""Each kind of surrogate keeps what it promises, and draws from the right distribution."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist

import nns_rs as nns
from dynamics.definitions import autocorrelation, autoregression, states

REARRANGEMENTS = ["shuffle", "block", "cycle", "shift"]
METHODS = [*REARRANGEMENTS, "pseudoperiodic", "ar", "fourier", "aaft", "iaaft"]
lengths = pytest.mark.parametrize("n", [128, 135, 127, 1018])


def wave(n, columns=None):
    rng = np.random.default_rng(n)
    table = np.exp(
        np.sin(np.arange(n)[:, None] / 2 + np.arange(columns or 1)) + 0.2 * rng.normal(size=(n, columns or 1))
    )
    return table if columns else table[:, 0]


def cross_spectra(table):
    bins = np.fft.rfft(table - table.mean(axis=0), axis=0)
    return bins[:, :, None] * bins[:, None, :].conj()


def spectral_error(replicates, x):
    theirs, ours = (np.abs(np.fft.rfft(values - x.mean())) for values in (replicates, x))
    return np.mean(np.linalg.norm(theirs - ours, axis=1)) / np.linalg.norm(ours)


@lengths
@pytest.mark.parametrize("method", [*REARRANGEMENTS, "aaft", "iaaft"])
@pytest.mark.parametrize("joint", [True, False])
def test_values_are_kept_bit_for_bit(method, n, joint):
    table = np.column_stack([wave(n), np.round(wave(n, 2)[:, 1], 1)])
    for replicate in nns.surrogates(table, method=method, count=3, seed=1, joint=joint):
        assert_array_equal(np.sort(replicate, axis=0), np.sort(table, axis=0))
        assert not np.array_equal(replicate, table)
        if method in REARRANGEMENTS:
            assert (sorted(map(tuple, replicate)) == sorted(map(tuple, table))) == joint


@pytest.mark.parametrize("n", [4, 5, 128, 135, 127, 1018])
def test_fourier_keeps_means_and_cross_spectra(n):
    table = wave(n, 3)
    spectra = cross_spectra(table)
    for replicate in nns.surrogates(table, method="fourier", count=3, seed=1):
        assert_allclose(replicate.mean(axis=0), table.mean(axis=0), rtol=1e-13)
        assert_allclose(cross_spectra(replicate), spectra, atol=1e-12 * np.abs(spectra).max())


def test_fourier_phases_are_uniform_and_independent():
    x = wave(16)
    turns = np.fft.rfft(nns.surrogates(x, method="fourier", count=4000, seed=1)) / np.fft.rfft(x)
    for angles in np.angle(turns[:, 1:-1]).T:
        assert stats.kstest(angles, "uniform", (-np.pi, 2 * np.pi)).pvalue > 0.001
    assert_allclose(np.abs(turns[:, -1].real), 1)
    assert_allclose(turns.T @ turns.conj() / 4000, np.eye(9), atol=0.06)


@lengths
def test_held_bins_keep_their_phases(n):
    x = wave(n) + 3 * np.sin(2 * np.pi * np.arange(n) / n)
    held = np.fft.rfftfreq(n) <= 0.0625
    turns = np.fft.rfft(nns.surrogates(x, method="fourier", count=5, seed=1, keep=0.0625)) / np.fft.rfft(x)
    assert_array_equal(np.isclose(turns, 1).all(axis=0), held)
    for method in ("aaft", "iaaft"):
        turns = np.fft.rfft(nns.surrogates(x, method=method, count=5, seed=1, keep=0.0625)) / np.fft.rfft(x)
        assert np.abs(np.angle(turns[:, 1])).max() < 0.1


@lengths
@pytest.mark.parametrize(("columns", "keep", "most"), [(1, 0, 1000), (2, 0.05, 1000), (1, 0, 2)])
def test_iaaft_follows_its_definition(n, columns, keep, most):
    table = wave(n, columns)
    ranks = nns.surrogates(table, method="shuffle", count=1, seed=3)[0].argsort(axis=0).argsort(axis=0)
    z = stats.zscore(table)
    spectrum, levels, previous = np.fft.rfft(z, axis=0), np.sort(z, axis=0), np.inf
    for _ in range(most):
        turns = (np.fft.rfft(np.take_along_axis(levels, ranks, 0), axis=0) * spectrum.conj()).sum(axis=1)
        turns = np.where(np.fft.rfftfreq(n) <= keep, 1, np.exp(1j * np.angle(turns)))
        projected = np.fft.irfft(spectrum * turns[:, None], n, axis=0)
        ranks = projected.argsort(axis=0).argsort(axis=0)
        change = np.linalg.norm(np.take_along_axis(levels, ranks, 0) - projected)
        if change >= (1 - 1e-4) * previous:
            break
        previous = change
    found = nns.surrogates(table, count=1, seed=3, keep=keep, max_iterations=most)[0]
    assert_array_equal(found, np.take_along_axis(np.sort(table, axis=0), ranks, 0))


def test_iaaft_is_closer_than_aaft_in_any_units(rng):
    x = np.exp(autoregression(rng, 500, 0.9) / 3)
    rough, close = (spectral_error(nns.surrogates(x, method=m, count=20, seed=1), x) for m in ("aaft", "iaaft"))
    assert close < rough / 3
    assert spectral_error(nns.surrogates(1e-9 * x, count=20, seed=1), 1e-9 * x) == pytest.approx(close)


@pytest.mark.parametrize("method", ["aaft", "iaaft"])
def test_joint_surrogates_keep_the_relation_between_columns(method, rng):
    x = autoregression(rng, 500, 0.8)
    table = np.column_stack([x, x + rng.normal(size=500)])
    for joint, expected in ((True, np.corrcoef(table.T)[0, 1]), (False, 0)):
        replicates = nns.surrogates(table, method=method, count=30, seed=1, joint=joint)
        assert np.mean([np.corrcoef(r.T)[0, 1] for r in replicates]) == pytest.approx(expected, abs=0.05)


def test_where_the_peers_go_wrong(rng):
    x = np.array([1, -2, 3, 0, -1, 2, -3, 0])
    assert len(np.unique(nns.surrogates(x, count=20, seed=1), axis=0)) > 5
    assert_allclose(nns.surrogates(x + 10, method="fourier", count=5).mean(axis=1), 10)
    flips = (autoregression(rng, 1000, -0.1) > 0) * 1.0
    found = np.mean([autocorrelation(r)[1] for r in nns.surrogates(flips, method="aaft", count=100, seed=1)])
    assert autocorrelation(flips)[1] < found < 0


def test_shuffles_and_shifts_are_uniform():
    for method, outcomes in (("shuffle", 24), ("shift", 4)):
        _, counts = np.unique(nns.surrogates(range(4), method=method, count=4800, seed=1), axis=0, return_counts=True)
        assert len(counts) == outcomes
        assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(("length", "blocks"), [(None, 11), (7, 15), (1, 103)])
def test_blocks_keep_their_runs(length, blocks):
    replicates = nns.surrogates(np.arange(103), method="block", length=length, count=100, seed=1)
    assert np.sum(np.diff(replicates) % 103 != 1, axis=1).max() == blocks - 1
    assert len(np.unique(replicates[:, 0])) > 50


def test_cycles_are_cut_at_peaks_or_at_a_length():
    x = np.array([9, 0, 7, 5, 8, 1, 0, 4, 0, 6, 6, 2, 0, 1, 7, 5, 0, 9.0])
    either = [x, np.concatenate([x[:4], x[9:14], x[4:9], x[14:]])]
    assert_array_equal(
        np.unique(nns.surrogates(x, method="cycle", count=20, seed=1), axis=0), np.unique(either, axis=0)
    )
    replicate = nns.surrogates(np.arange(23), method="cycle", length=5, count=1, seed=1)[0]
    assert sorted(replicate[:20].reshape(4, 5).tolist()) == np.arange(20).reshape(4, 5).tolist()
    assert_array_equal(replicate[20:], [20, 21, 22])


@pytest.mark.parametrize(("n", "share"), [(12, 0.5), (700, 0.03), (700, 0.3), (700, 30)])
def test_pseudoperiodic_steps_follow_their_weights(n, share):
    x = wave(n)
    z, radius = states(x, 2, 1), share * x.std()
    walks = nns.surrogates(x, method="pseudoperiodic", dimension=2, delay=1, radius=radius, count=150_000 // n, seed=1)
    visits = x.argsort()[np.sort(x).searchsorted(walks)]
    assert_array_equal(x[visits], walks)
    origins, targets = visits[:, :-1].ravel(), visits[:, 1:].ravel() - 1
    apart = cdist(z, z[:-1])
    weights = np.exp(-apart / radius)
    weights /= weights.sum(axis=1, keepdims=True)
    # Pooled over origins by the target's rank in distance, in bins that double.
    bins = np.log2(apart.argsort(axis=1).argsort(axis=1) + 1).astype(int)
    expected = np.bincount(bins.ravel(), (weights * np.bincount(origins, minlength=len(z))[:, None]).ravel())
    observed = np.bincount(bins[origins, targets], minlength=len(expected))
    assert np.all(np.abs(observed - expected) < 4 * np.sqrt(expected) + 2)


def test_the_default_radius_follows_the_data_a_third_of_the_time():
    x = wave(600)
    z = states(x, 3, 1)
    apart, low, high = cdist(z[np.arange(256) * 597 // 256], z[:-1]), np.log(1e-6 * x.std()), np.log(10 * x.std())
    for _ in range(20):
        middle = (low + high) / 2
        follows = np.mean(1 / np.exp(-apart / np.exp(middle)).sum(axis=1))
        low, high = (middle, high) if follows > 1 / 3 else (low, middle)
    options = dict(method="pseudoperiodic", delay=1, count=3, seed=1)
    assert_array_equal(nns.surrogates(x, **options), nns.surrogates(x, radius=np.exp((low + high) / 2), **options))


def test_ar_is_stationary_from_its_first_value(rng):
    x = 5 + autoregression(rng, 400, 1.2, -0.5)
    replicates = nns.surrogates(x, method="ar", count=4000, seed=1)
    for time in (0, 1, 2, 300):
        assert replicates[:, time].mean() == pytest.approx(x.mean(), abs=0.07 * x.std())
        assert replicates[:, time].std() == pytest.approx(x.std(), rel=0.05)
        assert np.corrcoef(replicates[:, time : time + 2].T)[0, 1] == pytest.approx(autocorrelation(x)[1], abs=0.03)
    white = nns.surrogates(x, method="ar", order=0, count=4000, seed=1)
    assert abs(np.corrcoef(white[:, :2].T)[0, 1]) < 0.05


@given(st.sampled_from(METHODS), st.integers(40, 90), st.integers(0, 11), st.integers(-500, 500), st.integers(0, 2**63))
def test_replicates_depend_on_seed_and_number_alone(method, n, first, power, seed):
    x, options = wave(n), dict(method=method, seed=seed)
    whole = nns.surrogates(x, count=14, **options)
    assert_array_equal(nns.surrogates(x, count=3, first=first, **options), whole[first : first + 3])
    assert_array_equal(nns.surrogates(2.0**power * x, count=14, **options), 2.0**power * whole)
    assert_array_equal(nns.surrogates(x[:, None], count=14, joint=False, **options), whole[..., None])


def test_a_removed_trend_is_put_back():
    x, line, options = wave(100), 3 - 0.2 * np.arange(100), dict(method="fourier", detrend=1, count=4, seed=1)
    assert_allclose(nns.surrogates(x + line, **options), nns.surrogates(x, **options) + line, atol=1e-12)
    trend = np.polynomial.Polynomial.fit(range(100), x, 3)(np.arange(100))
    assert_allclose(np.sort(nns.surrogates(x, method="shuffle", detrend=3, count=1)[0] - trend), np.sort(x - trend))


@pytest.mark.parametrize("method", [method for method in METHODS if method != "cycle"])
@pytest.mark.parametrize("detrend", [0, 2])
def test_a_constant_is_its_own_surrogate(method, detrend):
    assert np.all(nns.surrogates([0.1] * 50, method=method, detrend=detrend, count=2) == 0.1)
    table = np.column_stack([wave(50), np.full(50, 0.1)])
    joint = method not in ("ar", "pseudoperiodic")
    assert np.all(nns.surrogates(table, method=method, detrend=detrend, joint=joint, count=2)[..., 1] == 0.1)


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        ([1, 2, 3], {}, "at least 4"),
        (wave(20), dict(count=0), "count"),
        (wave(20), dict(keep=0.5), "keep"),
        (wave(20), dict(detrend=19), "detrend"),
        (wave(20), dict(order=2), "order"),
        (wave(20), dict(method="shuffle", keep=0.1), "keep"),
        (wave(20), dict(method="aaft", max_iterations=5), "max_iterations"),
        (wave(20), dict(method="block", length=11), "length"),
        (wave(20, 2), dict(method="ar"), "joint=False"),
        (np.ones(20), dict(method="cycle"), "cycles"),
    ],
)
def test_refusals_name_the_cause(x, options, cause):
    with pytest.raises(ValueError, match=cause):
        nns.surrogates(x, **options)
