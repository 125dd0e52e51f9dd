"""Partial moments and descriptive statistics."""

import nns as reference
import numpy as np

import nns_rs as nns
from harness import Peer, Race


def races():
    x = np.random.default_rng(1).normal(size=1_000_000)
    yield Race(
        "`gravity`, 10⁶ values",
        lambda: nns.gravity(x),
        [Peer("ovvo-nns", lambda: reference.nns_gravity(x), 8)],
    )
