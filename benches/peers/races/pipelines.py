"""Dask with two worker processes against one."""

import dask
import numpy as np
from distributed import Client, LocalCluster

import nns_rs as nns
import nns_rs.dask
from harness import Peer, Race


def on(client, work):
    def run():
        with dask.config.set(scheduler=client):
            return work()

    return run


def races():
    rng = np.random.default_rng(1)
    season = 10 * np.sin(np.arange(120) * np.pi / 6)[:, None]
    panel, series = 100 + season + rng.normal(size=(120, 40_000)).cumsum(axis=0), nns.henon(16_384)[:, 0]
    jobs = {
        "`dask.forecast_many`, 40,000 series, two workers": lambda: nns.dask.forecast_many(panel, 12).mean,
        "`dask.surrogate_test`, 16,384 points, two workers": lambda: (
            nns.dask.surrogate_test(series, count=199, seed=1).null_distribution
        ),
    }
    settings = dict(threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with (
        LocalCluster(n_workers=1, **settings) as small,
        LocalCluster(n_workers=2, **settings) as large,
        Client(small, set_as_default=False) as one,
        Client(large, set_as_default=False) as two,
    ):
        for name, work in jobs.items():
            # The first task of a worker pays for its imports.
            for client in (one, two):
                client.run(lambda: __import__("nns_rs.dask") and None)
            yield Race(name, on(two, work), [Peer("one worker", on(one, work), 1.7)])
