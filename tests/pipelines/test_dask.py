"""nns_rs.dask on a cluster of two worker processes on loopback."""

import os
import pickle
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import nns_rs as nns
import nns_rs.dask
from support import assert_identical

MEMORY_LIMIT = 600_000_000
pytestmark = pytest.mark.xdist_group("dask")


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", memory_limit=MEMORY_LIMIT
    )
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def returns(rng):
    frame = pd.DataFrame(rng.standard_t(4, (3000, 5)), columns=list("abcde"))
    frame.loc[:1200, "b"] = np.nan
    return frame


def test_partial_moments(client, returns):
    found = nns.dask.partial_moments(dd.from_pandas(returns, npartitions=11), 0.1, nan_policy="omit")
    pd.testing.assert_series_equal(found.lpm(2), nns.lpm(2, 0.1, returns, nan_policy="omit"), rtol=1e-12)
    vector = nns.dask.partial_moments(da.from_array(returns.a.to_numpy(), chunks=1000), [0, 1])
    assert_allclose(vector.upm(1), nns.upm(1, [0, 1], returns.a), rtol=1e-12)


@pytest.mark.parametrize("options", [dict(ddof=1), dict(normalize=True, upper_degree=2)])
def test_pm_matrix(client, returns, options):
    local = nns.pm_matrix(1, "mean", returns, nan_policy="omit", **options)
    frame = dd.from_pandas(returns, npartitions=4)
    for x in (frame, da.from_array(returns.to_numpy(), chunks=(700, 2))):
        found = nns.dask.pm_matrix(1, "mean", x, nan_policy="omit", **options)
        for field in ("co_lpm", "co_upm", "d_lpm", "d_upm", "covariance", "counts"):
            assert_allclose(getattr(found, field), getattr(local, field), rtol=1e-10)
    assert nns.dask.pm_matrix(0, 0, frame.dropna()).names == local.names


@pytest.mark.parametrize("asymmetric", [False, True])
def test_dependence_matrix(client, returns, asymmetric):
    options = dict(asymmetric=asymmetric, nan_policy="omit")
    assert_identical(nns.dask.dependence_matrix(returns, tasks=5, **options), nns.dependence_matrix(returns, **options))


@pytest.mark.parametrize("method", ["iaaft", "fourier", "shuffle"])
def test_surrogate_test(client, method):
    x, options = nns.henon(301)[:, 0], dict(method=method, count=23, seed=5)
    assert_identical(nns.dask.surrogate_test(x, tasks=4, **options), nns.surrogate_test(x, **options))


def test_forecast_many(client, rng):
    months = pd.period_range("2001-01", periods=60, freq="M")
    table = pd.DataFrame(50 + rng.normal(size=(60, 7)).cumsum(axis=0), months).add_prefix("shop ")
    for series in (table, table.to_numpy(), {name: table[name][place:] for place, name in enumerate(table)}):
        found, local = nns.dask.forecast_many(series, 4, tasks=3), nns.forecast_many(series, 4)
        assert_identical(found, local)
        assert_identical(found[local.names[-1]], local[local.names[-1]])


@pytest.mark.parametrize("order", "CF")
def test_forecasts_from_the_default_scheduler_are_stored_as_local_ones(rng, order):
    table = np.asarray(50 + rng.normal(size=(60, 7)).cumsum(axis=0), order=order)
    with dask.config.set(scheduler=None):
        stored = pickle.dumps(nns.dask.forecast_many(table, 4, tasks=3))
    assert b"dask" not in stored
    assert_identical(pickle.loads(stored)[6], nns.forecast_many(table, 4)[6])


def test_errors_name_their_place(client, returns):
    with pytest.raises(ValueError, match=r"block 0 of x: column 'b' of x has a missing value"):
        nns.dask.partial_moments(dd.from_pandas(returns, npartitions=2), 0)
    with pytest.raises(ValueError, match="column '1' of series"):
        nns.dask.forecast_many(returns.to_numpy()[1190:1240], 3)
    with pytest.raises(TypeError, match="Dask array"):
        nns.dask.pm_matrix(1, 0, returns)


@pytest.mark.parametrize(("threads", "tasks"), [({}, 8), ({"a": 1, "b": 1}, 8), ({"a": 4, "b": 3}, 28)])
def test_the_number_of_tasks_follows_the_cluster(client, monkeypatch, rng, threads, tasks):
    sizes, get = [], Client.get

    def counting(self, graph, keys):
        sizes.append(len(keys))
        return get(self, graph, keys)

    monkeypatch.setattr(Client, "nthreads", lambda _: threads)
    monkeypatch.setattr(Client, "get", counting)
    table = rng.normal(size=(30, 40))
    assert_identical(nns.dask.forecast_many(table, 2).mean, nns.forecast_many(table, 2).mean)
    assert sizes == [tasks]


def test_each_task_keeps_to_one_thread(client):
    found = nns.dask.surrogate_test(np.sin(np.arange(50)), lambda x: nns.get_threads(), count=4, tasks=2)
    assert found.null_distribution.tolist() == [1] * 4


def test_the_threaded_scheduler_leaves_the_thread_count_alone():
    nns.set_threads(3)
    try:
        with dask.config.set(scheduler="synchronous"):
            found = nns.dask.surrogate_test(np.sin(np.arange(50)), lambda x: nns.get_threads(), count=2)
        assert (found.statistic, nns.get_threads()) == (1, 3)
    finally:
        nns.set_threads(None)


def test_data_larger_than_the_workers_memory(client, rng):
    block, copies = rng.normal(size=(1000, 4)), 500
    x = da.map_blocks(
        lambda: np.tile(block, (copies, 1)), chunks=((copies * 1000,) * 100, (4,)), dtype=float, meta=block[:0]
    )
    assert x.nbytes > 2 * MEMORY_LIMIT
    workers = client.run(os.getpid)
    assert_allclose(nns.dask.partial_moments(x, 0, degrees=[2]).lpm(2), nns.lpm(2, 0, block), rtol=1e-12)
    assert_allclose(nns.dask.pm_matrix(1, "mean", x).covariance, np.cov(block.T, ddof=0), rtol=1e-9)
    assert client.run(os.getpid) == workers


def test_a_worker_is_killed_midway(client, tmp_path):
    x, calls, marker = nns.henon(200)[:, 0], [], tmp_path / "killed"

    def statistic(series, is_fatal):
        calls.append(None)
        if is_fatal and len(calls) > 3 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return float(np.mean(np.diff(series) ** 3))

    found = nns.dask.surrogate_test(x, statistic, options={"is_fatal": True}, count=40, seed=2, tasks=8)
    assert marker.exists()
    assert_identical(found, nns.surrogate_test(x, statistic, options={"is_fatal": False}, count=40, seed=2))
