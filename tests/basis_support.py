"""Data and references for the tests of the smoothers that fit on a basis."""

import json
from pathlib import Path

import numpy as np

R = json.loads(
    (Path(__file__).parent / "smoothers" / "basis_fixtures.json").read_text(),
    object_hook=lambda fields: {name: np.array(v, float) if isinstance(v, list) else v for name, v in fields.items()},
)
DIGITS = np.arange(1.0, 13), np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])
LAYOUTS = ["uniform", "skewed", "clustered", "tied"]


def sample(n, layout="uniform", seed=0, noise=0.3):
    """x, a noisy sine of its ranks, and weights."""
    rng = np.random.default_rng(seed)
    x = {
        "uniform": rng.uniform(0, 1, n),
        "skewed": rng.lognormal(0, 1.2, n),
        "clustered": rng.integers(0, 3, n) + rng.normal(0, 0.03, n),
        "tied": rng.integers(0, 25, n) / 3,
    }[layout]
    ranks = np.searchsorted(np.sort(x), x) / n
    return x, np.sin(6 * ranks) + rng.normal(0, noise, n), rng.uniform(0.5, 2, n)
