"""The scikit-learn estimators."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import nns_rs as nns
from nns_rs import sklearn as estimators

KINDS = [getattr(estimators, name) for name in estimators.__all__ if name[0].isupper()]


def expected_failures(estimator):
    failures = {}
    if isinstance(estimator, estimators.LoessRegressor):
        wide = ["dtype_object", "estimators_dtypes", "regressor_data_not_an_array", "regressors_int"]
        wide += ["regressors_train", "all_zero_sample_weights_error"]
        failures |= {f"check_{name}": "it fits more than the four columns that loess takes" for name in wide}
    if isinstance(estimator, estimators.LoessRegressor | estimators.GamRegressor):
        failures["check_sample_weight_equivalence_on_dense_data"] = "weights are precisions, not repeated rows"
    return failures


@parametrize_with_checks([kind() for kind in KINDS], expected_failed_checks=expected_failures, xfail_strict=True)
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
def test_an_estimator_is_its_function(kind, rng):
    defaults = {"seed" if name == "random_state" else name: value for name, value in kind().get_params().items()}
    options = dict(kind._function.__kwdefaults__)
    if kind._function is nns.boost:
        options |= {name: value for name, value in nns.stack.__kwdefaults__.items() if name != "keep"}
    is_classifier = hasattr(kind, "predict_proba")
    elsewhere = {"task", "weights", "offset"} | ({"smooth"} if is_classifier else {"balance", "cutoff"})
    assert defaults == {name: value for name, value in options.items() if name not in elsewhere}
    x = rng.normal(size=(120, 2))
    y = np.where(x[:, 0] > 0, "up", "down") if is_classifier else np.sin(x[:, 0]) + 0.1 * rng.normal(size=120)
    fitted = pickle.loads(pickle.dumps(kind().fit(x, y)))
    assert isinstance(fitted.model_, inspect.signature(kind._function).return_annotation)
    np.testing.assert_array_equal(fitted.predict(x[:9]), kind._function(x, y).predict(x[:9]))


def test_in_a_pipeline_and_a_search():
    x, y = load_diabetes(return_X_y=True)
    steps = make_pipeline(StandardScaler(), SelectKBest(estimators.dependence_score, k=8), estimators.NNSRegressor())
    search = GridSearchCV(steps, {"nnsregressor__neighbors": [1, 20]}, cv=3).fit(x, y)
    assert search.best_params_ == {"nnsregressor__neighbors": 20}
    assert cross_val_score(estimators.StackClassifier(), *load_iris(return_X_y=True)).mean() > 0.9


def test_a_frame_keeps_its_names_and_categories(rng):
    x = pd.DataFrame({"dose": rng.normal(size=200), "site": rng.choice(["north", "south"], 200)})
    y = np.sin(x.dose) + 3 * (x.site == "south") + 0.1 * rng.normal(size=200)
    fitted = estimators.GamRegressor().fit(x, y)
    assert list(fitted.feature_names_in_) == ["dose", "site"]
    assert fitted.score(x, y) > 0.98


def test_a_regressor_never_classifies(rng):
    x = rng.normal(size=(200, 2))
    assert estimators.NNSRegressor().fit(x, x[:, 0] > 0).model_.classes is None


def test_dependence_score(rng):
    x = rng.normal(size=(500, 3))
    expected = [nns.dependence(column, x[:, 1] ** 2, asymmetric=True).dependence for column in x.T]
    np.testing.assert_allclose(estimators.dependence_score(x, x[:, 1] ** 2), expected)
    assert estimators.dependence_score(x, np.where(x[:, 2] > 0, "a", "b")).shape == (3,)
