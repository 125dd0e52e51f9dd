"""scikit-learn estimators around the models of nns_rs. They need the extra `sklearn`.

An estimator's arguments are the options of its function, with `random_state` for `seed`. The fitted model is `model_`.
As everywhere in scikit-learn, the rows of X and y are paired by position.
"""

# ruff: noqa: N803

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

import nns_rs
from nns_rs._base.containers import is_frame
from nns_rs._base.extras import require
from nns_rs._base.inputs import as_table
from nns_rs._base.types import Data, FloatArray
from nns_rs._core import dependence
from nns_rs._ensembles.options import Folds, Loss, Member
from nns_rs._regression.options import Center, Encoding, Metric, Reduce
from nns_rs._regression.response import as_response
from nns_rs._smoothers.kernel import Kernel

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data  # noqa: E402

__all__ = [
    "BoostClassifier",
    "BoostRegressor",
    "GamRegressor",
    "KernelRegressor",
    "LoessRegressor",
    "NNSClassifier",
    "NNSRegressor",
    "NpmrRegressor",
    "StackClassifier",
    "StackRegressor",
    "dependence_score",
]


class _Estimator(BaseEstimator):
    _function: ClassVar[Callable[..., Any]]
    model_: Any

    def _fit(self, X: Any, y: Any, **fixed: Any) -> Self:
        options = self.get_params(deep=False)
        if "random_state" in options:
            state = options.pop("random_state")
            is_legacy = isinstance(state, np.random.RandomState)
            options["seed"] = check_random_state(state).randint(2**31) if is_legacy else state
        self.model_ = type(self)._function(self._table(X, reset=True), y, **options, **fixed)
        return self

    def _table(self, X: Any, *, reset: bool = False) -> Any:
        """A frame goes through whole, so that its names and its categories reach the model."""
        if not reset:
            check_is_fitted(self, "model_")
        return validate_data(self, X, reset=reset, skip_check_array=is_frame(X), ensure_min_samples=1 + reset)

    def _column(self, y: Any, dtype: Any) -> NDArray[Any]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        return np.asarray(column_or_1d(check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True))


class _Regressor(RegressorMixin, _Estimator):
    _fixed: ClassVar[dict[str, str]] = {}

    def fit(self, X: Any, y: Any) -> Self:
        """Fits `model_`."""
        return self._fit(X, self._column(y, np.float64), **self._fixed)

    def predict(self, X: Any) -> FloatArray:
        """The prediction for each row."""
        rows = self._table(X)
        return np.asarray(self.model_.predict(rows))


class _WeightedRegressor(_Regressor):
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits `model_`. The weights are precisions, not counts of repeated rows."""
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return self._fit(X, self._column(y, np.float64), weights=weights)


class _Classifier(ClassifierMixin, _Estimator):
    def fit(self, X: Any, y: Any) -> Self:
        """Fits `model_`."""
        labels = self._column(y, None)
        check_classification_targets(labels)
        self._fit(X, labels, task="classification")
        self.classes_ = self.model_.classes.astype(labels.dtype)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row."""
        rows = self._table(X)
        return np.asarray(self.model_.predict(rows), self.classes_.dtype)

    def predict_proba(self, X: Any) -> FloatArray:
        """The probability of each of `classes_` for each row."""
        rows = self._table(X)
        return np.asarray(self.model_.predict_proba(rows))


@dataclass(kw_only=True, eq=False, repr=False)
class _Cells:
    order: int | Literal["max"] | None = None
    metric: Metric = "nns"
    encoding: Encoding = "onehot"


@dataclass(kw_only=True, eq=False, repr=False)
class _Regression(_Cells):
    center: Center = "gravity"
    neighbors: int | Literal["all"] | None = None
    reduce: Reduce | Data | None = None
    threshold: float = 0.0
    lag: int = 0


@dataclass(kw_only=True, eq=False, repr=False)
class _Ensemble(_Cells):
    members: Member | Sequence[Member] = ("grid", "index", "index_grid")
    reduce: Reduce | Data = "correlation"
    neighbors: int | Sequence[int] | None = None
    folds: Folds = 5
    holdout: float | None = None
    horizon: int | None = None
    loss: Loss | None = None
    random_state: Any = 0


@dataclass(kw_only=True, eq=False, repr=False)
class _Stack(_Ensemble):
    keep: int | Sequence[int] | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class _Boost(_Ensemble):
    trials: int = 100
    quantile: float = 0.2
    epochs: int = 10


@dataclass(kw_only=True, eq=False, repr=False)
class _Classes:
    balance: bool = False
    cutoff: float | Literal["auto"] = 0.5


@dataclass(kw_only=True, eq=False, repr=False)
class NNSRegressor(_Regression, _Regressor):
    """`regression` of a quantity."""

    _function = nns_rs.regression
    _fixed: ClassVar[dict[str, str]] = {"task": "regression"}
    smooth: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class NNSClassifier(_Regression, _Classifier):
    """`regression` of class labels."""

    _function = nns_rs.regression


@dataclass(kw_only=True, eq=False, repr=False)
class StackRegressor(_Stack, _Regressor):
    """`stack` of a quantity."""

    _function = nns_rs.stack
    _fixed: ClassVar[dict[str, str]] = {"task": "regression"}


@dataclass(kw_only=True, eq=False, repr=False)
class StackClassifier(_Classes, _Stack, _Classifier):
    """`stack` of class labels."""

    _function = nns_rs.stack


@dataclass(kw_only=True, eq=False, repr=False)
class BoostRegressor(_Boost, _Regressor):
    """`boost` of a quantity."""

    _function = nns_rs.boost
    _fixed: ClassVar[dict[str, str]] = {"task": "regression"}


@dataclass(kw_only=True, eq=False, repr=False)
class BoostClassifier(_Classes, _Boost, _Classifier):
    """`boost` of class labels."""

    _function = nns_rs.boost


@dataclass(kw_only=True, eq=False, repr=False)
class LoessRegressor(_WeightedRegressor):
    """`loess`, of up to four columns."""

    _function = nns_rs.loess
    span: float | Literal["aicc"] = 0.75
    degree: Literal[0, 1, 2] = 2
    robust: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class GamRegressor(_WeightedRegressor):
    """`gam`. For an offset, which `predict` needs too, call `gam` itself."""

    _function = nns_rs.gam
    family: Literal["gaussian", "binomial", "poisson"] = "gaussian"
    basis_size: int | Sequence[int] | None = None
    linear: Sequence[int | str] = ()
    categorical: Sequence[int | str] = ()


@dataclass(kw_only=True, eq=False, repr=False)
class KernelRegressor(_Regressor):
    """`kernel_regression`."""

    _function = nns_rs.kernel_regression
    bandwidth: float | Data | None = None
    degree: Literal[0, 1] = 1
    kernel: Kernel = "gaussian"


@dataclass(kw_only=True, eq=False, repr=False)
class NpmrRegressor(_Regressor):
    """`npmr`."""

    _function = nns_rs.npmr
    model: Literal["mean", "linear", "logistic"] = "mean"
    tolerances: float | Data | None = None
    min_neighborhood: float | None = None
    min_ratio: float = 10
    min_improvement: float = 0.05


def dependence_score(X: Data, y: Data) -> FloatArray:
    """The asymmetric `dependence` of y on each column, as a score function for `SelectKBest`.

    Labels count as 1, 2, … in their sorted order. Unrelated columns score well above 0: compare the scores.

    Examples:
        >>> x = np.random.default_rng(1).normal(size=(2000, 3))
        >>> int(dependence_score(x, x[:, 1] ** 2).argmax())
        1
    """
    response = as_table(as_response(y, "auto").values, "y")
    options = dict(asymmetric=True, nan_policy="raise", min_periods=3)
    return np.ravel(dependence.dependence_between(as_table(X, "x"), response, options)[0]["dependence"])
