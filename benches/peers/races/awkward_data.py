"""The functions whose cost depends most on their input, on the input that suits them least."""

import antropy
import numpy as np
from KDEpy import FFTKDE
from scipy import fft, signal

import nns_rs as nns
from harness import Peer, Race, RPeer, close
from races.dynamics import prediction_error, volterra_gain
from races.moments import numpy_covariance
from races.series import bare_periodogram


def heavy_tails(x):
    points = np.linspace(x.min() - 0.3, x.max() + 0.3, 512)
    # On such tails the peers' bins are far wider than the kernel, so their densities are not ours.
    yield Race(
        "`kernel_density` on a grid, 10⁶ heavy-tailed values",
        lambda: nns.kernel_density(x, bandwidth=0.1).grid()[1],
        [Peer("KDEpy (bins)", lambda: FFTKDE(bw=0.1).fit(x).evaluate(points), check=None)],
    )
    some, few = x[:100_000], x[:4_000]
    yield Race(
        "`kernel_density`, Sheather–Jones, 10⁵ heavy-tailed values",
        lambda: nns.kernel_density(some).grid()[1],
        [RPeer("R `density` (bins)", "density(x, bw = 'SJ')$y", dict(x=some), check=None)],
    )
    yield Race(
        "`volterra_test`, 10⁵ heavy-tailed values",
        lambda: nns.volterra_test(some).gain,
        [Peer("NumPy", lambda: volterra_gain(some), check=close(atol=1e-6))],
    )
    yield Race(
        "`sample_entropy`, 4,000 heavy-tailed values",
        lambda: nns.sample_entropy(few),
        [Peer("antropy", lambda: antropy.sample_entropy(few))],
    )


def fourier_correlogram(x, lags):
    length = fft.next_fast_len(len(x) + lags, real=True)
    bins = fft.rfft(x - x.mean(), length)
    sums = fft.irfft(bins.real**2 + bins.imag**2, length)[: lags + 1]
    return sums / sums[0]


def long_lags(x):
    yield Race(
        "`acf`, 10⁶ values, 250,000 lags",
        lambda: nns.acf(x, max_lag=250_000).values,
        [Peer("SciPy `rfft`", lambda: fourier_correlogram(x, 250_000))],
    )
    weights = np.hanning(250_000)
    weights /= weights.sum()
    yield Race(
        "`moving_average`, 10⁶ values, 250,000 weights",
        lambda: nns.moving_average(x, weights, sides=1)[len(weights) - 1 :],
        [Peer("SciPy `fftconvolve`", lambda: signal.fftconvolve(x, weights, "valid"))],
    )


def races():
    rng = np.random.default_rng(1)
    yield from heavy_tails(rng.standard_t(1.5, 1_000_000))
    rising = np.sort(rng.normal(size=30_000))
    yield Race(
        "`prediction_error`, 30,000 sorted values",
        lambda: nns.prediction_error(rising, delay=1, theiler=8),
        [Peer("`cKDTree`", lambda: prediction_error(rising, 8))],
    )
    for n, kind in [(1_000_003, "a prime"), (999_999, "odd, with small factors")]:
        x = rng.normal(size=n)
        yield Race(
            f"`periodogram`, {n:,} values ({kind})",
            lambda x=x: nns.periodogram(x).power[1:],
            [Peer("SciPy `rfft`, squared", lambda x=x: bare_periodogram(x)[1:] * (2 / len(x)))],
        )
    yield from long_lags(rng.normal(size=1_000_000))
    rounded = rng.normal(size=100_000).round(1)
    yield Race(
        "`kernel_density`, Sheather–Jones, 10⁵ rounded values",
        lambda: nns.kernel_density(rounded).grid()[1],
        [RPeer("R `density` (bins)", "density(x, bw = 'SJ')$y", dict(x=rounded), check=None)],
    )
    wide = rng.normal(size=(1_000, 2_000))
    yield Race(
        "`pm_matrix`, 1,000 × 2,000",
        lambda: nns.pm_matrix(1, "mean", wide).covariance,
        [Peer("NumPy (BLAS)", lambda: numpy_covariance(wide))],
    )
