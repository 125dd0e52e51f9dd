import threading

import nns as reference
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import nns_rs as nns

V = [12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14]
SEARCHES = {"linear": dict(lin_only=True), "quick": {}, "full": dict(linear_approximation=False)}


def wandering(seed, n=70):
    rng = np.random.default_rng(seed)
    return 50 + np.resize(rng.normal(0, 3, 4), n) + rng.normal(size=n).cumsum() + rng.normal(size=n)


def absolute_error(forecast, actual):
    return np.abs(forecast - actual).mean()


@pytest.mark.parametrize("search", SEARCHES)
def test_agrees_with_the_reference(search):
    methods = set()
    for seed in (0, 1, 3, 6):
        x, candidates = wandering(seed), [2, 3, 4, 8]
        ours = nns.auto_arma(x, 5, candidates=candidates, validation=10, search=search)
        theirs = reference.nns_arma_optim(
            x, h=5, training_set=60, seasonal_factor=candidates, print_trace=False, **SEARCHES[search]
        )
        assert ours.periods.tolist() == theirs["periods"].tolist()
        assert ours.method == {"lin": "linear", "nonlin": "nonlinear", "both": "both"}[theirs["method"]]
        assert (ours.loss, ours.bias) == approx((theirs["obj.fn"], theirs["bias.shift"]))
        assert ours.errors == approx(-theirs["errors"])
        # The reference sometimes takes equal weights that it never scored.
        if theirs["weights"] is None:
            assert (ours.shrink, ours.mean) == (theirs["shrink"], approx(theirs["results"]))
        methods.add(ours.method)
    assert len(methods) == (1 if search == "linear" else 3)


def test_known_values():
    found = nns.auto_arma(V, 2, candidates=[2, 3, 4])
    assert (found.periods.tolist(), found.method, found.bias, found.shrink) == ([4], "linear", 0, False)
    assert (found.loss, found.mean) == (approx(0.0379746835), approx([19.5, 32.5]))


@pytest.mark.parametrize("seed", range(8))
def test_the_result_is_arma_with_what_was_chosen(seed):
    x = wandering(seed)
    found = nns.auto_arma(x, 6, candidates=range(2, 9), search="full", loss=absolute_error)
    chosen = dict(periods=found.periods, method=found.method)
    assert found.mean == approx(nns.arma(x, 6, shrink=found.shrink, **chosen).mean + found.bias)
    assert found.errors == approx(x[56:] - nns.arma(x[:56], 14, **chosen).mean)
    assert found.loss == approx(np.abs(found.errors).mean())


def test_no_validation_value_reaches_a_trial():
    def first_round(x):
        seen = []
        nns.auto_arma(x, 1, candidates=[2, 3, 4], validation=10, loss=lambda f, a: seen.append(f) or 0.0)
        return seen[:3]

    x = wandering(1)
    np.testing.assert_array_equal(first_round(x), first_round(np.r_[x[:60], 1e3 * x[60:]]))


def test_constant_validation_values_use_the_squared_error():
    found = nns.auto_arma(V, 1, candidates=4, validation=1, search="linear")
    assert found.loss == approx(found.errors[0] ** 2)


def test_a_loss_runs_on_the_calling_thread_and_may_raise_or_call_back():
    threads, series = set(), [wandering(seed, 3000) for seed in range(3)]

    def nested(forecast, actual):
        threads.add(threading.get_ident())
        return nns.auto_arma(np.abs(forecast - actual), 1, candidates=[2], loss=absolute_error).mean[0]

    nns.forecast_many(series, 2, candidates=[50, 100, 200], search="linear", loss=nested)
    assert threads == {threading.get_ident()}
    with pytest.raises(ZeroDivisionError):
        nns.forecast_many(series, 2, candidates=[2], loss=lambda f, a: 1 / 0)
    with pytest.raises(TypeError, match="result of loss"):
        nns.auto_arma(V, 2, candidates=[2], loss=lambda f, a: f - a)
    assert nns.auto_arma(V, 2, candidates=[2], loss=lambda f, a: np.nan).loss == np.inf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(period=0), "period"),
        (dict(candidates=[0, 2]), "candidates"),
        (dict(candidates=[5, 6]), "at most 4"),
        (dict(candidates=2, period=2), "not both"),
        (dict(candidates=2, validation=0), "validation"),
        (dict(candidates=2, validation=8), "validation"),
        (dict(validation=3), "needs candidates"),
        (dict(search="quick"), "needs candidates"),
        (dict(loss=absolute_error), "needs candidates"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        nns.auto_arma(V, 2, **options)


def test_a_validation_that_would_take_hours_is_refused(rng):
    with pytest.raises(ValueError, match="the limit is 1e12"):
        nns.auto_arma(rng.normal(size=3_000_000), 1, candidates=[1])
