"""Surrogate data. The rivals make all replicates at once, with SciPy's transforms on all cores."""

import antropy
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage
from scipy.signal import lfilter
from statsmodels.regression.linear_model import burg

import nns_rs as nns
from harness import Peer, Race
from races.dynamics import duel, monomials, nested_errors, noise

RNG = np.random.default_rng(2)


def turned(spectra, n, count):
    turns = np.exp(2j * np.pi * RNG.random((count, n // 2 + 1)))
    turns[:, 0] = 1
    if n % 2 == 0:
        turns[:, -1] = np.sign(turns[:, -1].real)
    turns *= spectra
    return fft.irfft(turns, n, workers=-1, overwrite_x=True)


def fourier(x, count):
    return turned(fft.rfft(x), len(x), count)


def remapped(series, values):
    out = np.empty_like(series)
    np.put_along_axis(out, series.argsort(), values[None], 1)
    return out


def aaft(x, count):
    gaussian = np.sort(RNG.standard_normal((count, len(x)))).take(x.argsort().argsort(), axis=1)
    return remapped(turned(fft.rfft(gaussian, workers=-1), len(x), count), np.sort(x))


def shuffles(x, count):
    copies = np.tile(x, (count, 1))
    return RNG.permuted(copies, axis=1, out=copies)


def iaaft(x, count):
    """With our stopping rule. A replicate that has settled drops out."""
    amplitudes, values, current = np.abs(fft.rfft(x)), np.sort(x), shuffles(x, count)
    previous, finished = np.full(count, np.inf), []
    while len(current):
        spectra = fft.rfft(current, workers=-1)
        spectra *= amplitudes / np.abs(spectra)
        projected = fft.irfft(spectra, len(x), workers=-1, overwrite_x=True)
        current = remapped(projected, values)
        projected -= current
        change = np.sqrt(np.einsum("ij,ij->i", projected, projected))
        moving = change < (1 - 1e-4) * previous
        finished.append(current[~moving])
        current, previous = current[moving], change[moving]
    return np.concatenate(finished)


def polynomial(x):
    errors = nested_errors(monomials(x, 3, 3, 3))
    return np.log(errors[3] / errors[-1])


def blocks(x, count, length):
    windows = sliding_window_view(np.concatenate([x, x[: length - 1]]), length)
    starts = shuffles(np.arange(0, len(x), length), count) + RNG.integers(len(x), size=(count, 1))
    return windows[starts % len(x)].reshape(count, -1)


def walks(x, count, radius):
    """From the table of all weights, in which each row's cumulative shares follow those of the row before."""
    z = sliding_window_view(x, 3)
    shares = np.exp(np.linalg.norm(z[:, None] - z[:-1], axis=2) / -radius).cumsum(axis=1)
    shares = (shares / shares[:, -1:] + np.arange(len(z))[:, None]).ravel()
    visits = [RNG.integers(len(z), size=count)]
    for _ in range(len(x) - 1):
        visits.append(shares.searchsorted(visits[-1] + RNG.random(count)) % (len(z) - 1) + 1)
    return x[np.transpose(visits)]


def best_segment(x):
    def best(length):
        jumps = x[length:] - x[:-length]
        squares = jumps[:-1] ** 2 + np.diff(jumps) ** 2
        return squares.min(), squares.argmin(), squares.argmin() + length

    lengths = [fft.next_fast_len(len(x) - len(x) // 10)]
    while lengths[-1] <= len(x) - 2:
        lengths.append(fft.next_fast_len(lengths[-1] + 1))
    return min(map(best, lengths[:-1]))[1:]


def spikes(x):
    medians = ndimage.median_filter(x, 5)
    suspects = 2 + np.flatnonzero(np.abs(x - medians)[2:-2] > 3 * np.sqrt(np.pi) * np.abs(np.diff(x)).mean())
    gaps = np.abs(sliding_window_view(x, 5)[suspects - 2] - medians[suspects, None])
    return suspects[gaps[:, 2] > 6 * 1.4826 * np.median(gaps, axis=1)]


def alike_in_law(ours, theirs):
    """The same shape, spread and lag-1 correlation."""

    def summary(rows):
        return *rows.shape, rows.std(), np.corrcoef(rows[:, 1:].ravel(), rows[:, :-1].ravel())[0, 1]

    np.testing.assert_allclose(summary(ours), summary(theirs), atol=0.03)


def same_null(ours, theirs):
    np.testing.assert_allclose(np.mean(ours), np.mean(theirs), atol=0.5 * np.std(theirs))


def kind(method, count, n, rival, goal=None, name="batched SciPy", **options):
    x = noise(n)
    return Race(
        f"`{method}`, {count:,} of {n:,} values",
        lambda: nns.surrogates(x, method=method, count=count, seed=1, **options),
        [Peer(name, lambda: rival(x, count, **options), goal, alike_in_law)],
    )


def kinds():
    def ar(x, count, order):
        coefficients, variance = burg(x, order)
        return x.mean() + lfilter([1], [1, *-coefficients], RNG.normal(0, np.sqrt(variance), (count, len(x))))

    def shifts(x, count):
        return sliding_window_view(np.tile(x, 2), len(x))[RNG.integers(len(x), size=count)]

    def cycles(x, count, length):
        return x.reshape(-1, length)[shuffles(np.arange(len(x) // length), count)].reshape(count, -1)

    yield kind("fourier", 1000, 1000, fourier, 5)
    yield kind("fourier", 1000, 1019, fourier, 2.5)
    yield kind("aaft", 200, 3000, aaft, 5)
    yield kind("iaaft", 100, 1000, iaaft, 6)
    yield kind("iaaft", 4, 30_000, iaaft, 6)
    yield kind("shuffle", 1000, 1000, shuffles, 4, "`Generator.permuted`")
    yield kind("block", 1000, 1000, blocks, name="NumPy", length=25)
    yield kind("cycle", 1000, 1000, cycles, name="NumPy", length=25)
    yield kind("shift", 1000, 1000, shifts, name="NumPy")
    yield kind("ar", 1000, 1000, ar, name="`lfilter`", order=5)
    x = noise(2000)
    yield duel(
        "`pseudoperiodic`, 200 of 2,000 values",
        lambda: nns.surrogates(x, method="pseudoperiodic", count=200, seed=1, delay=1, radius=0.1),
        lambda: walks(x, 200, 0.1),
        check=alike_in_law,
    )


def tests():
    x = noise(1100)
    data = nns.surrogate_test(x, count=1).data
    yield duel(
        "`surrogate_test`, the default, 1,100 values",
        lambda: nns.surrogate_test(x, seed=1).null_distribution,
        lambda: [polynomial(row) for row in iaaft(data, 199)],
        6,
        "batched SciPy, then NumPy",
        check=same_null,
    )
    yield duel(
        "`surrogate_test`, `sample_entropy`, 1,100 values",
        lambda: nns.surrogate_test(x, "sample_entropy", seed=1).null_distribution,
        lambda: [antropy.sample_entropy(row) for row in iaaft(data, 199)],
        10,
        "batched SciPy, then antropy",
        check=same_null,
    )

    def curve(series):
        return [np.mean((series[lag:] - series[:-lag]) ** 2) for lag in (1, 2, 3)]

    yield duel(
        "`surrogate_band`, 1,100 values",
        lambda: nns.surrogate_band(x, curve, seed=1).upper,
        lambda: np.quantile([curve(row) for row in iaaft(data, 199)], 0.975, axis=0),
        rival="batched SciPy",
        check=lambda ours, theirs: np.testing.assert_allclose(ours, theirs, rtol=0.01),
    )


def races():
    yield from kinds()
    yield from tests()
    x = noise(1_000_000)
    yield Race("`surrogate_test`, 10⁶ values, 2 surrogates", lambda: nns.surrogate_test(x, count=2, seed=1))

    def ends():
        segment = nns.match_endpoints(x)
        return segment.start, segment.stop

    yield duel("`match_endpoints`, 10⁶ values", ends, lambda: best_segment(x))
    spiked = x + 30 * (np.arange(len(x)) % 1000 == 500)
    yield duel("`despike`, 10⁶ values", lambda: nns.despike(spiked).spikes, lambda: spikes(spiked), rival="SciPy")
