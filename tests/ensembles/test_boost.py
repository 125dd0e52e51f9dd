"""The search among subsets, and the final model."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import nns_rs as nns
from support import assert_interruptible


def learner_loss(x, y, subset, splits):
    columns = np.flatnonzero(subset).repeat(2 if subset.sum() == 1 else 1)
    errors = []
    for training, validation in splits:
        rows = x[training][:, columns], y[training]
        neighbors = max(1, int(len(nns.regression(*rows).points) / (2 * len(training) ** 0.5)))
        errors += [*nns.regression(*rows, neighbors=neighbors).predict(x[validation][:, columns]) - y[validation]]
    return np.mean(np.square(errors))


def kernel_weights(d):
    k, r, s = len(d), np.arange(1, len(d) + 1), d.std(ddof=1)
    lognormal = -stats.lognorm.logpdf(r, np.sqrt(k * (k + 1) / 12))[::-1]
    by_rank = [np.ones(k), np.exp(-r / k), 1 / r**2, lognormal]
    kernels = [*by_rank, stats.t.pdf(d, k), 1 / d, stats.norm.pdf(d, 0, s), np.exp(-d / (2 * s**2))]
    return np.mean([kernel / kernel.sum() if kernel.any() else np.full(k, 1 / k) for kernel in kernels], axis=0)


def test_the_worked_example(worked_example):
    model = nns.boost(*worked_example, horizon=5)
    assert (model.survivors.tolist(), model.frequency.tolist()) == ([0, 3, 6], [7, 6, 0])
    assert_allclose([model.cv_loss, *model.predict([0.5, 0.5, 0.5])], [0.0164563218, 0.3441502499], atol=1e-10)


def test_trials_and_epochs_follow_their_definition(surface):
    x, y = surface(150, 4)
    model = nns.boost(x, y, horizon=6, folds=3, epochs=4, quantile=0.5)
    ordered = [subset for size in range(1, 5) for subset in itertools.combinations(range(4), size)]
    assert [tuple(np.flatnonzero(subset)) for subset in model.subsets] == ordered
    assert_allclose(model.trial_losses, [learner_loss(x, y, subset, model.splits) for subset in model.subsets])
    assert model.loss_limit == pytest.approx(nns.lpm_var(0.5, 1, model.trial_losses))
    epochs = nns.stack(x, y, horizon=6, folds=4).splits
    winners = [min(model.survivors, key=lambda at: learner_loss(x, y, model.subsets[at], [split])) for split in epochs]
    assert_array_equal(model.winners, winners)


@pytest.mark.parametrize("neighbors", [2, 9])
def test_the_final_grid_weighs_each_column_by_its_frequency(surface, rng, neighbors):
    x, y = surface(80, 4)
    model = nns.boost(x, y, epochs=0, members="grid", neighbors=neighbors)
    held = model.frequency > 0
    assert len(set(model.frequency[held])) > 1
    grid, new = nns.regression(x[:, held], y), rng.uniform(-1, 1, (40, 4))
    z = (new[:, None, held] - grid.points) / np.ptp(x[:, held], axis=0)
    distances = (abs(z) + z**2) @ (model.frequency[held] / model.frequency.max())
    nearest = distances.argsort(axis=1)[:, :neighbors]
    expected = [kernel_weights(row[at]) @ grid.values[at] for row, at in zip(distances, nearest, strict=True)]
    assert_allclose(model.predict(new), expected, atol=1e-9)


def test_the_search_tries_the_neighbors_of_the_best(surface):
    model = nns.boost(*surface(120, 8), trials=80)
    tried = {tuple(subset) for subset in model.subsets}
    best = model.subsets[model.trial_losses.argmin()]
    assert best[:2].all()
    assert {tuple(best ^ toggle) for toggle in np.eye(8, dtype=bool)} <= tried


@given(st.integers(1, 6), st.integers(1, 70), st.floats(0, 1), st.integers(0, 3), st.integers(0, 99))
def test_the_fields_agree(columns, trials, quantile, epochs, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 9, (16, columns)) / 3
    model = nns.boost(x, x[:, 0] + rng.normal(size=16), trials=trials, quantile=quantile, epochs=epochs, seed=seed)
    keys = [(subset.sum(), *np.flatnonzero(subset)) for subset in model.subsets]
    assert keys == sorted(set(keys))
    assert (len(keys), keys[0][0] > 0, keys[-1][0]) == (min(trials, 2**columns - 1), True, columns)
    assert_array_equal(model.survivors, np.flatnonzero(model.trial_losses <= model.loss_limit))
    assert set(model.winners) <= set(model.survivors)
    assert len(model.winners) == (epochs or len(model.survivors))
    assert_array_equal(model.frequency, model.subsets[model.winners].sum(axis=0))
    assert_allclose(model.importances, model.frequency / model.frequency.sum())
    assert len(model.index_weights) == np.count_nonzero(model.frequency)
    assert_array_equal(model.predict(np.where(model.frequency > 0, x, 1e6)), model.fitted)


def test_a_categorical_column_goes_in_or_out_whole(rng):
    frame = pd.DataFrame({7: rng.normal(size=120), "kind": rng.choice(list("abc"), 120)})
    model = nns.boost(frame, frame["kind"].map({"a": 0, "b": 5, "c": 2}) + rng.normal(0, 0.1, 120), quantile=0)
    assert (model.features, model.names) == ((7, "kind"), (7, "kind_a", "kind_b", "kind_c"))
    assert model.to_frame()["importance"].to_dict() == {7: 0, "kind": 1}
    assert len(model.index_weights) == 3


def test_given_splits_serve_again_as_epochs(surface):
    folds = [(range(20), range(20, 30)), (range(10, 30), range(10))]
    assert [len(nns.boost(*surface(30, 3), folds=folds, epochs=epochs).winners) for epochs in (1, 10)] == [1, 2]


def test_its_intervals_allow_for_the_search(surface):
    x, y = surface(39, 6)
    model = nns.boost(x, y)
    errors, interval = (y[model.cv_rows] - model.cv_fitted) * (1 + 6 / 39), model.predict_interval(x[:1])
    assert_allclose([*interval.lower - interval.mean, *interval.upper - interval.mean], [errors.min(), errors.max()])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"trials": 0}, ValueError, "trials must be at least 1"),
        ({"quantile": 1.5}, ValueError, "quantile must lie"),
        ({"reduce": [1, 1]}, ValueError, "by name"),
        ({"keep": 1}, TypeError, "boost has no option 'keep'"),
    ],
)
def test_bad_options_are_refused(surface, options, error, message):
    with pytest.raises(error, match=message):
        nns.boost(*surface(20, 2), **options)


@pytest.mark.parametrize("fit", [nns.stack, nns.boost])
def test_ctrl_c_stops_a_long_fit(surface, fit):
    x, y = surface(60_000, 12)
    assert_interruptible(lambda: fit(x, y))


def test_a_boost_that_would_take_days_is_refused(rng):
    x = rng.normal(size=(30_000, 70))
    with pytest.raises(ValueError, match="the limit is 1e14"):
        nns.boost(x, x[:, 0], trials=100_000)
