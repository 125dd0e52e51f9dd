import numpy as np
import pandas as pd
import pytest
import ruptures
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns
from support import assert_interruptible, r_outputs


def all_costs(y, x, h):
    """The RSS of every run of h rows or more, by start and end."""
    n = len(y)
    rows = np.c_[np.ones(n), np.empty((n, 0)) if x is None else x, y]
    sums = np.concatenate(
        [np.zeros((1, rows.shape[1], rows.shape[1])), np.cumsum(rows[:, :, None] * rows[:, None], axis=0)]
    )
    costs, (starts, ends) = np.full((n + 1, n + 1), np.inf), np.triu_indices(n + 1, h)
    gram = sums[ends] - sums[starts]
    inverse = 1 / gram[:, :1, :1] if x is None else np.linalg.pinv(gram[:, :-1, :-1], 1e-11, hermitian=True)
    costs[starts, ends] = gram[:, -1, -1] - np.einsum("ai,aij,aj->a", gram[:, -1, :-1], inverse, gram[:, -1, :-1])
    return costs


def assert_optimal(y, x, h, most, penalties):
    costs = all_costs(y, x, h)
    layer, path = costs[0], []
    for _ in range(most + 1):
        path.append(layer[-1])
        layer = (layer[:, None] + costs).min(axis=0)
    model = nns.bai_perron(y, x, min_size=h, max_breaks=most)
    assert_allclose(model.rss_path, np.array(path)[: len(y) // h], 1e-8, 1e-8)
    for penalty in penalties:
        least = np.full(len(y) + 1, -float(penalty))
        for t in range(1, len(y) + 1):
            least[t] = (least[:t] + costs[:t, t]).min() + penalty
        model = nns.bai_perron(y, x, min_size=h, penalty=penalty)
        assert model.rss + penalty * model.n_breaks == pytest.approx(least[-1], 1e-8, 1e-8)
        assert np.diff([0, *model.breaks, len(y)]).min() >= h


def steps(rng, n, count, spread=2):
    return rng.normal(0, spread, count + 1)[np.searchsorted(np.sort(rng.integers(0, n, count)), np.arange(n))]


def test_it_matches_strucchange(strucchange):
    data, r = strucchange
    model, robust = nns.bai_perron(*data), nns.bai_perron(*data, hac=True)
    assert_array_equal(model.breaks, r["breaks"])
    for count in range(1, 6):
        assert_array_equal(model.partitions[count], r[f"partition_{count}"])
    for ours, name in [
        (model.rss_path, "rss_path"),
        (model.bic_path, "bic_path"),
        (model.coefficients, "coefficients"),
        (model.standard_errors, "errors"),
        (model.intervals, "intervals"),
        (robust.standard_errors, "hac_errors"),
        (robust.intervals, "hac_intervals"),
    ]:
        assert_allclose(ours.ravel(), r[name], 1e-9, err_msg=name)


def test_it_matches_ruptures(rng):
    y = steps(rng, 1500, 8) + rng.normal(size=1500)
    peer = ruptures.KernelCPD("linear", min_size=2).fit(y)
    assert nns.bai_perron(y, breaks=8, min_size=2).breaks.tolist() == peer.predict(8)[:-1]
    assert nns.bai_perron(y, penalty=15, min_size=2).breaks.tolist() == peer.predict(pen=15)[:-1]


@given(st.lists(st.integers(-3, 3), min_size=12, max_size=50), st.integers(1, 6))
def test_a_mean_with_ties_is_cut_optimally(y, h):
    assert_optimal(np.array(y, float), None, h, 7, [0.3, 4])


def test_pruning_keeps_the_minimum_size_exact(rng):
    for y in rng.standard_t(2, (100, 60)):
        assert_optimal(y, None, 5, 4, [2])


@pytest.mark.parametrize("h", [1, 7, 140])
@pytest.mark.parametrize("noise", [0, 1])
def test_a_long_or_smooth_mean_is_cut_optimally(rng, h, noise):
    assert_optimal(np.linspace(-3, 4, 900) ** 2 + noise * rng.normal(size=900), None, h, 5, [0.01, 9, 900])


@pytest.mark.parametrize(("h", "trend"), [(2, 0), (300, 0), (5, 30)])
def test_layers_that_advance_block_by_block_are_optimal(rng, h, trend):
    # Where the noise ends, pruning fails midway.
    y = steps(rng, 2300, 6) + rng.normal(size=2300) * ((np.arange(2300) < 1100) | (trend == 0))
    assert_optimal(y + trend * np.linspace(0, 1, 2300) ** 2, None, h, 6, [])


@pytest.mark.parametrize(
    ("n", "h", "columns"), [(12, 3, 1), (60, 5, 3), (150, 4, 2), (290, 3, 1), (290, 17, 1), (300, 70, 1)]
)
def test_a_regression_is_cut_optimally(rng, n, h, columns):
    x = rng.normal(size=(n, columns))
    x[:, -1] = x[:, -1] if columns == 1 else np.arange(n) // 9 % 2
    assert_optimal(steps(rng, n, 6) * x[:, 0] + steps(rng, n, 2) + rng.standard_t(3, n), x, h, 6, [1, 8, 60])


def test_a_huge_jump_does_not_hide_a_small_one(rng):
    t = np.arange(3000)
    y = 1e11 * (t >= 1000) + 8 * (t >= 2053) + rng.normal(size=3000)
    for x in (None, rng.normal(size=3000)):
        for options in (dict(breaks=2), dict(penalty=50), {}):
            assert nns.bai_perron(y, x, min_size=5, **options).breaks.tolist() == [1000, 2053]


@pytest.mark.parametrize(
    "options", [dict(breaks="bic"), dict(breaks="lwz"), dict(breaks="sequential"), dict(penalty=1e-40)]
)
def test_exact_steps_and_lines(options):
    model = nns.bai_perron(np.repeat([0.3, 1.7, 0.9], 30), **options)
    assert (model.breaks.tolist(), model.rss, model.r2) == ([30, 60], 0, 1)
    assert model.intervals.tolist() == [[30, 30], [60, 60]]
    t = 1.7e9 + np.arange(90)
    assert nns.bai_perron(0.1 * t, t, **options).n_breaks == nns.bai_perron([0.1] * 50, **options).n_breaks == 0


def test_a_tie_takes_the_fewer_breaks():
    assert nns.bai_perron([0, 0, 1, 1, 9, 9], penalty=1).breaks.tolist() == [4]


def test_the_worked_example():
    y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
    model = nns.bai_perron(y, max_breaks=2)
    assert [breaks.tolist() for breaks in model.partitions] == [[], [9], [4, 9]]
    assert_allclose(model.rss_path, [134.916667, 62.666667, 40.616667], atol=1e-6)
    assert_allclose(model.bic_path, [68.061346, 63.829228, 63.595227], atol=1e-6)
    parameters = np.array([1, 3, 5])
    assert_allclose(
        model.lwz_path, np.log(model.rss_path / (12 - parameters)) + 0.299 * parameters / 12 * np.log(12) ** 2.1
    )
    assert_allclose(model.standard_errors[:, 0], [0.75, 1.122497, 1.201850], atol=1e-6)
    assert_allclose(
        nns.bai_perron(y, max_breaks=2, hac=True).standard_errors[:, 0], [0.1245, 0.405157, 0.849837], atol=1e-6
    )
    assert_allclose([model.predict(), model.predict(regime=0)], [[29 / 3], [2.25]])


@pytest.mark.parametrize("rule", ["bic", "lwz", "sequential"])
def test_the_nile_breaks_in_1899(rule):
    model = nns.bai_perron(pd.Series(r_outputs("breaks")["nile"], index=range(1871, 1971)), breaks=rule)
    assert (model.breaks.tolist(), model.labels.tolist()) == ([28], [1899])
    assert model.to_frame()[["first", "last", "rows"]].to_numpy().tolist() == [[1871, 1898, 28], [1899, 1970, 72]]
    assert model.fitted_frame().loc[[1898, 1899], "regime"].tolist() == [0, 1]


def test_intervals_stay_inside_the_series():
    intervals = nns.bai_perron(r_outputs("breaks")["nile"], breaks=5).intervals
    assert (intervals.min(), intervals.max()) == (1, 99)


@given(st.integers(0, 9999), st.booleans(), st.sampled_from(["bic", "sequential", 2]))
def test_laws(seed, hac, breaks):
    rng = np.random.default_rng(seed)
    x = rng.integers(-999, 999, (60, 2))
    y = np.round(steps(rng, 60, 2) * x[:, 0] + 500 * rng.normal(size=60))
    model = nns.bai_perron(y, x, breaks=breaks, hac=hac)
    moved = nns.bai_perron((y + 1e9) * -(2.0**-90), x @ [[2, 1], [-5, 3]] + 1.7e9, breaks=breaks, hac=hac)
    assert_array_equal(moved.breaks, model.breaks)
    assert_array_equal(moved.intervals, model.intervals)
    backward = nns.bai_perron(y[::-1], x[::-1], breaks=model.n_breaks, max_breaks=len(model.rss_path) - 1)
    assert_array_equal(60 - backward.breaks[::-1], model.breaks)
    assert_allclose(backward.rss_path, model.rss_path)
    assert_allclose(model.fitted + model.residuals, y, atol=1e-9)
    assert_allclose(model.predict(x[:3], regime=0), model.fitted[:3])
    assert model.r2 == pytest.approx(1 - model.residuals @ model.residuals / (60 * y.var()))


def test_an_absent_column_has_no_coefficient(rng):
    t = np.arange(80)
    x = pd.DataFrame({"late": (t > 50) & (t % 2 == 0), "rows": rng.normal(size=80)})
    model = nns.bai_perron(9 * (t >= 40) + rng.normal(size=80), x, breaks="sequential", hac=True, level=0.999)
    assert model.breaks.tolist() == [40]
    assert model.coefficients[0, 1] == 0
    assert np.isnan(model.standard_errors).tolist() == [[False, True, False], [False] * 3]
    assert model.to_frame().shape == (2, 9)


def test_intervals_cover_and_the_sequential_rule_has_its_size(rng):
    noise, t = rng.normal(size=(1000, 400)), np.arange(400)
    intervals = np.concatenate([nns.bai_perron(y + 0.8 * (t >= 170), breaks=1).intervals for y in noise])
    assert 0.93 < np.mean((intervals[:, 0] <= 170) & (intervals[:, 1] >= 170)) < 0.98
    counts = np.array([nns.bai_perron(y + 2 * (t >= 170), breaks="sequential").n_breaks for y in noise])
    assert counts.min() == 1
    assert 0.03 < np.mean(counts > 1) < 0.07


def test_a_rule_that_runs_into_the_default_limit_warns(rng):
    y = np.repeat(np.arange(30) * 50, 10) + rng.normal(size=300)
    with pytest.warns(RuntimeWarning, match="max_breaks.*penalty"):
        assert nns.bai_perron(y, min_size=5).n_breaks == 20
    assert nns.bai_perron(y, min_size=5, max_breaks=20).n_breaks == 20
    penalised = nns.bai_perron(y, min_size=5, penalty=99)
    assert (penalised.n_breaks, penalised.partitions, penalised.rss_path, penalised.f_path) == (29, None, None, None)


def test_a_long_search_can_be_interrupted_and_an_endless_one_is_refused(rng):
    y, x = rng.normal(size=(2, 2_200_000))
    assert_interruptible(lambda: nns.bai_perron(y[:300_000], x[:300_000], min_size=9))
    with pytest.raises(ValueError, match="at most"):
        nns.bai_perron(y, x, breaks=2)


@pytest.mark.parametrize(
    "options",
    [
        dict(breaks=6),
        dict(breaks=3, max_breaks=2),
        dict(penalty=0),
        dict(penalty=1, breaks=1),
        dict(penalty=1, max_breaks=1),
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        nns.bai_perron(np.arange(100), **options)


def test_a_prediction_needs_a_regime_and_the_regressors():
    mean, line = nns.bai_perron(np.arange(20), breaks=1), nns.bai_perron(np.arange(20) ** 2, np.arange(20), breaks=1)
    for refused in (
        lambda: mean.predict([1]),
        lambda: mean.predict(regime=2),
        lambda: mean.predict(regime=-3),
        line.predict,
    ):
        with pytest.raises(ValueError, match=r"regime|x"):
            refused()
