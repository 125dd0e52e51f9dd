"""The functions whose cost depends most on their input, on the input that suits them least."""

import antropy
import numpy as np
from KDEpy import FFTKDE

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
    wide = rng.normal(size=(1_000, 2_000))
    yield Race(
        "`pm_matrix`, 1,000 × 2,000",
        lambda: nns.pm_matrix(1, "mean", wide).covariance,
        [Peer("NumPy (BLAS)", lambda: numpy_covariance(wide))],
    )
