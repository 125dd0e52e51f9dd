"""Generalised additive models."""

import warnings
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.categories import as_codes
from nns_rs._base.containers import is_scalar
from nns_rs._base.encoding import as_column, as_predictors, categorical_option
from nns_rs._base.inputs import as_vector, optional_vector
from nns_rs._base.interval import Interval
from nns_rs._base.labels import by_column, check_aligned, position_of
from nns_rs._base.plots import literal, prepare_axes
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import Data, FloatArray, Options
from nns_rs._core import smoothers as core
from nns_rs._smoothers.model import CURVE_POINTS, BandedSmoother, labels_of, shade

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_LINKS = {"gaussian": "{}", "binomial": "the log odds of {}", "poisson": "the log mean of {}"}


class GamModel(BandedSmoother):
    """A fitted additive model, with the fields of every `Smoother`, on the scale of y.

    For the binomial and Poisson families `sigma` is 1, the log likelihood is their own, K = edf, and a band is the
    normal band of the linear predictor, mapped back. New rows have an offset of 0 unless one is given.

    Attributes:
        family: The distribution of y.
        intercept: The constant of the linear predictor.
        term_kinds: For each column, "smooth", "linear" or "categorical".
        term_edf: The effective degrees of freedom of each column. A smooth with 1 is a straight line.
        deviance: For the Gaussian family, the RSS, which overflows where y² does.
        deviance_explained: 1 − `deviance` over that of the intercept and offset alone.
        separated: Whether the predictors separate the classes, or the zero counts, perfectly.
    """

    _handle: core.GamHandle
    _has_offset: bool

    _title = "Additive model"
    _shown = ("family", "term_edf")

    family = lazy[str]()
    intercept = lazy[float]()
    term_kinds = lazy[tuple[str, ...]]()
    term_edf = lazy[FloatArray]()
    deviance = lazy[float]()
    deviance_explained = lazy[float]()
    separated = lazy[bool]()

    def predict(self, x: Data | float, *, offset: Data | float | None = None) -> FloatArray:
        """The mean of y at each row of x. The columns of a frame are matched by name."""
        rows = self._rows(x)
        return self._handle.predict_with_offset(rows, _offsets(offset, x, len(rows.values)))

    def confidence_interval(
        self, x: Data | float, *, level: float = 0.95, offset: Data | float | None = None
    ) -> Interval:
        """The band of the mean at each row of x."""
        return self._band(x, offset, dict(level=level, observation=False))

    def predict_interval(self, x: Data | float, *, level: float = 0.95, offset: Data | float | None = None) -> Interval:
        """The band of a new observation of weight 1 at each row of x. Only the Gaussian family has one."""
        return self._band(x, offset, dict(level=level, observation=True))

    def effect(self, column: Hashable, values: Data | float | str, *, level: float = 0.95) -> Interval:
        """The term of a column, by name or position, at these values or levels, on the scale of the link."""
        position = self._position(column)
        given = as_column(np.reshape(values, 1) if is_scalar(values) else values, "values")
        codes = as_codes(given, self._labels["levels"][position], "values")
        return Interval(**self._handle.effect(codes, dict(column=position, level=level)))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each column of x: the `kind` of its term, and its `edf`."""
        return make_frame({"kind": self.term_kinds, "edf": self.term_edf}, index=self._predictor_names())

    def plot(self, ax: "Axes | None" = None, *, column: Hashable | None = None) -> "Axes":
        """Draws the effect of a `column` with its 95% band, or without one the fit as every smoother does."""
        levels = self._labels["levels"]
        if column is not None:
            return self._plot_effect(ax, self._position(column))
        # These have no one curve to draw through the data.
        if len(levels) == 1 and (levels[0] is not None or self._has_offset):
            return self._plot_effect(ax, 0)
        return super().plot(ax)

    def _plot_effect(self, ax: "Axes | None", position: int) -> "Axes":
        scale = _LINKS[self.family].format(self._response_name())
        title = f"{self.term_kinds[position].capitalize()} term, edf {self.term_edf[position]:.1f}"
        ax = prepare_axes(ax, x=self._predictor_names()[position], y=f"effect on {scale}", title=title)
        values, levels = self._handle.training()[0][position], self._labels["levels"][position]
        points = (
            np.linspace(values.min(), values.max(), CURVE_POINTS) if levels is None else np.arange(float(len(levels)))
        )
        band = Interval(**self._handle.effect(points, dict(column=position, level=0.95)))
        if levels is None:
            ax.plot(points, band.mean, color="C0")
            shade(ax, points, band)
            rug = np.quantile(values, np.linspace(0, 1, min(len(values), CURVE_POINTS)), method="nearest")
            ax.plot(rug, np.zeros_like(rug), "|", color="0.4", alpha=0.5, transform=ax.get_xaxis_transform())
        else:
            ax.errorbar(points, band.mean, band.upper - band.mean, fmt="o", color="C0", capsize=3)
            ax.set_xticks(points, [literal(level) for level in levels])
            ax.set_xlim(-0.5, len(levels) - 0.5)
        return ax

    def _position(self, column: Hashable) -> int:
        return position_of(column, self._labels["names"], len(self._labels["levels"]), "column")

    def _band(self, x: Data | float, offset: Data | float | None, options: Options) -> Interval:
        rows = self._rows(x)
        return Interval(**self._handle.band(rows, _offsets(offset, x, len(rows.values)), options))


def _offsets(offset: Data | float | None, x: object, rows: int) -> FloatArray | None:
    if offset is None:
        return None
    check_aligned(x=x, offset=offset)
    return as_vector(np.full(rows, offset) if is_scalar(offset) else offset, "offset")


def _columns(option: Sequence[int | str] | int | str) -> list[Hashable]:
    return [option] if isinstance(option, int | np.integer | str) else list(option)


def gam(
    x: Data,
    y: Data,
    *,
    family: Literal["gaussian", "binomial", "poisson"] = "gaussian",
    basis_size: int | Sequence[int] | None = None,
    linear: Sequence[int | str] = (),
    categorical: Sequence[int | str] = (),
    weights: Data | None = None,
    offset: Data | None = None,
) -> GamModel:
    """Fits link(E y) = offset + intercept + Σfⱼ(xⱼ), where each fⱼ sums to 0 over the rows.

    A smooth fⱼ is a natural cubic spline penalised by λⱼ∫f″², and REML chooses the λⱼ (Wood 2011). A pass over the
    rows costs O(n·columns²): a Gaussian fit needs one, and the others about a dozen. Each Newton step costs
    O(coefficients³), and there may be 2,000 coefficients. Perfect separation warns, and still gives finite results.

    Args:
        x: One predictor or a table. Columns that are constant or collinear are an error.
        y: The response: 0, 1 or a proportion for the binomial family, and a count for the Poisson.
        family: The distribution of y, with the identity, logit or log link.
        basis_size: The knots of a smooth, from 3 to 200: one number, one a column, or one a smooth. They lie at
            quantiles of its distinct values. By default n/(2·smooths), within 5 to 20.
        linear: The columns, by name or position, that get one slope. So do all with under 4 distinct values.
        categorical: The columns that get one effect a level. So do all of text or categories.
        weights: Non-negative precisions, or the trials behind binomial proportions.
        offset: A known part of the linear predictor, such as a log exposure.

    Examples:
        >>> rng = np.random.default_rng(0)
        >>> x = rng.uniform(-2, 2, (500, 2))
        >>> model = nns.gam(x, x[:, 0] ** 2 + x[:, 1] + rng.normal(0, 0.1, 500))
        >>> model.predict([1, 1]).round(1), model.effect(1, [-1, 1]).mean.round()
        (array([2.]), array([-1.,  1.]))
    """
    check_aligned(x=x, y=y, weights=weights, offset=offset)
    table, schema = as_predictors(x, categorical=_columns(categorical))
    slopes = [position_of(column, schema["names"], len(schema["levels"]), "linear") for column in _columns(linear)]
    sizes = by_column(basis_size, table.names, "basis_size")
    options: Options = dict(family=family, basis_size=sizes, linear=slopes, categorical=categorical_option(schema))
    offsets = _offsets(offset, x, len(table.values))
    handle = core.gam(table, as_vector(y, "y"), optional_vector(weights, "weights"), offsets, options)
    model = GamModel(_handle=handle, _labels=labels_of(schema, x, y), _has_offset=offset is not None)
    if model.separated:
        message = "perfect separation: some effects have no finite estimate, so their sizes and bands mean little"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return model
