"""A user's loss, balanced classes and the cutoff."""

import gc
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import balanced_accuracy_score

import nns_rs as nns
from support import assert_identical

FITS = pytest.mark.parametrize("fit", [nns.stack, nns.boost])


def squared_error(actual, predicted):
    return np.mean((actual - predicted) ** 2)


def rare_class(rng, rows):
    x = rng.normal(size=(rows, 3))
    return x, x[:, 0] + x[:, 1] + rng.normal(size=rows) > 2.4


@FITS
def test_the_default_loss_given_by_hand_chooses_the_same(surface, fit):
    x, y = surface(60, 3)
    by_hand, default = fit(x, y, loss=squared_error), fit(x, y)
    assert_array_equal(by_hand.predict(x), default.predict(x))
    assert by_hand.cv_loss == pytest.approx(default.cv_loss)


@FITS
def test_equal_losses_are_settled_by_the_default_loss(surface, fit):
    x, y = surface(60, 3)
    generous = {"quantile": 1} if fit is nns.boost else {}
    tied = fit(x, y, loss=lambda actual, predicted: 7, **generous)
    assert_array_equal(tied.predict(x), fit(x, y, **generous).predict(x))
    assert tied.cv_loss == 7


def test_a_loss_steers_the_choices(surface):
    x, y = surface(60, 3)
    contrary = nns.stack(x, y, loss=lambda actual, predicted: -squared_error(actual, predicted))
    assert -contrary.cv_loss == pytest.approx(squared_error(y[contrary.cv_rows], contrary.cv_fitted))
    assert -contrary.cv_loss > 1.5 * nns.stack(x, y).cv_loss


@FITS
@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (0, 1)])
def test_a_loss_gets_labels_on_the_calling_thread_and_may_call_the_library(surface, fit, labels):
    x, y = surface(300, 2)
    seen = set()

    def loss(actual, predicted):
        seen.update((threading.get_ident(), type(label), label) for label in {*actual.tolist(), *predicted.tolist()})
        return nns.upm(1, 0, actual != predicted)

    fit(x, np.where(y > 0, *labels), loss=loss)
    assert seen == {(threading.get_ident(), type(label), label) for label in labels}


@FITS
def test_what_goes_wrong_in_a_loss_comes_out(surface, fit):
    x, y = surface(30, 2)
    with pytest.raises(ZeroDivisionError):
        fit(x, y, loss=lambda actual, predicted: 1 // 0)
    with pytest.raises(ValueError, match="finite"):
        fit(x, y, loss=lambda actual, predicted: np.nan)
    with pytest.raises(TypeError, match="result of loss must be a real number"):
        fit(x, y, loss=lambda actual, predicted: None)
    with pytest.raises(TypeError, match="loss must be a function"):
        fit(x, y, loss="mse")


def test_the_model_does_not_keep_the_loss(surface):
    def loss(actual, predicted):
        return squared_error(actual, predicted)

    watcher, model = weakref.ref(loss), nns.stack(*surface(30, 2), loss=loss)
    del loss
    gc.collect()
    assert watcher() is None
    assert model.cv_loss > 0


def test_balance_follows_its_definition(rng):
    x, y = rare_class(rng, 200)
    fixed = dict(keep=2, neighbors=9)
    plain, balanced = nns.stack(x, y, **fixed), nns.stack(x, y, balance=True, **fixed)
    for member, probabilities in plain.predict_members(x).items():
        weighted = probabilities / np.bincount(y)
        assert_allclose(balanced.predict_members(x)[member], weighted / weighted.sum(axis=1, keepdims=True))
    actual = y[balanced.cv_rows].astype(int)
    brier = ((balanced.cv_fitted - np.eye(2)[actual]) ** 2).sum(axis=1)
    assert balanced.cv_loss == pytest.approx(np.average(brier, weights=1 / np.bincount(actual)[actual]))


def test_balance_finds_a_rare_class(rng):
    new = rare_class(rng, 4000)
    samples = [rare_class(rng, 400) for _ in range(5)]

    def score(**options):
        return np.mean(
            [balanced_accuracy_score(new[1], nns.stack(*data, **options).predict(new[0])) for data in samples]
        )

    assert score(balance=True) > max(0.75, score() + 0.08)


@FITS
@pytest.mark.parametrize("balance", [False, True])
def test_a_class_that_the_training_rows_lack_has_probability_zero(surface, fit, balance):
    x, y = surface(30, 2)
    model = fit(x, ["late" if row >= 25 else "ab"[int(y[row] > 0)] for row in range(30)], horizon=5, balance=balance)
    assert_array_equal(model.cv_fitted[:, 2], 0)
    assert_allclose(model.cv_fitted.sum(axis=1), 1)


@pytest.mark.parametrize("options", [{}, {"balance": True}, {"loss": lambda a, p: 9 * sum(a > p) + sum(a < p)}])
def test_the_cutoff_is_the_best_nearest_to_a_half(rng, options):
    x, y = rare_class(rng, 150)
    model = nns.stack(x, y, cutoff="auto", **options)
    actual = y[model.cv_rows]
    costs = np.where(actual, sum(~actual), sum(actual)) if "balance" in options else np.ones(len(y))
    loss = options.get("loss", lambda actual, predicted: costs[actual != predicted].sum())
    best = min(range(1, 100), key=lambda c: (loss(actual, model.cv_fitted[:, 1] > c / 100), abs(c - 50), c))
    assert model.cutoff == best / 100
    assert_array_equal(model.predict(x), model.predict_proba(x)[:, 1] > model.cutoff)
    assert_identical(model.cv_loss, nns.stack(x, y, **options).cv_loss)


def test_a_given_cutoff_sets_the_labels(rng):
    x, y = rare_class(rng, 150)
    model = nns.stack(x, y, cutoff=0.1)
    assert_array_equal(model.predict(x), model.predict_proba(x)[:, 1] > 0.1)
    assert model.accuracy == model.r2 == np.mean(model.fitted == y)


def test_the_order_of_the_labels_does_not_matter(rng):
    x = rng.uniform(0, 3, (200, 2))
    band = np.clip(x[:, 0] + rng.normal(0, 0.2, 200), 0, 2.9).astype(int)
    options = dict(folds=[(range(150), range(150, 200))], reduce="equal", order="max")
    first, second = (nns.stack(x, np.array(list(names))[band], **options) for names in ("abc", "bac"))
    assert_allclose(first.predict_proba(x + 0.01), second.predict_proba(x + 0.01)[:, [1, 0, 2]])


def test_two_values_are_classes_only_as_the_task_says(surface):
    x, y = surface(40, 2)
    assert nns.stack(x, np.where(y > 0, 5, 2)).classes is None
    assert nns.stack(x, np.where(y > 0, 5, 2), task="classification").classes.tolist() == [2, 5]
