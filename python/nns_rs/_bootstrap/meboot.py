"""Look-alikes of a time series, at one correlation with it or over a grid of them."""

from typing import Literal, TypeAlias, TypedDict, Unpack

from nns_rs._base.inputs import as_array, as_seed, as_table, as_vector
from nns_rs._base.keywords import defaults_of, with_defaults
from nns_rs._base.types import Data, Options, Seed
from nns_rs._bootstrap.result import Bootstrap, make_bootstrap
from nns_rs._core import bootstrap as core

Metric: TypeAlias = Literal["spearman", "pearson", "nns_correlation", "nns_dependence"]
Anchor: TypeAlias = Literal["mean", "start"]
Spread: TypeAlias = Literal["expand", "exact", "draw"]
Bounds: TypeAlias = tuple[float | None, float | None]


class MebootOptions(TypedDict, total=False):
    """The keywords of `meboot` that `monte_carlo` passes on."""

    metric: Metric
    detrend: Literal[0, 1]
    drift: float | None
    drift_scale: float | None
    anchor: Anchor
    spread: Spread
    bounds: Bounds
    trim: float
    symmetric: bool
    centered_tails: bool
    seed: Seed
    first: int


def meboot(
    x: Data,
    *,
    count: int = 999,
    rho: float | Data | None = None,
    metric: Metric = "spearman",
    detrend: Literal[0, 1] = 1,
    drift: float | None = None,
    drift_scale: float | None = None,
    anchor: Anchor = "mean",
    spread: Spread = "expand",
    bounds: Bounds = (None, None),
    trim: float = 0.1,
    symmetric: bool = False,
    centered_tails: bool = False,
    seed: Seed = None,
    first: int = 0,
) -> Bootstrap:
    """The maximum entropy bootstrap: look-alikes of a time series that need not be stationary.

    The movements about the trend are redrawn from a smoothed version of their distribution, and put back in their
    rank order. Blending in the reversed order then sets their correlation with the original's. With v the blend, β
    the drift, σ the spread of x about its trend and Z a standard normal number, a replicate is
    mean(x) + Z·σ/√n + β·(t − (n + 1)/2) + v. It costs O(n) with no target or Pearson's, and otherwise a few sorts.

    `rho` concerns the movements about the trend: a strong trend keeps the levels correlated whatever it is. The
    shape of the distribution is kept only near rho = 1, and replicates at one rho can be much alike. They are
    scenarios, not independent noise: for a null hypothesis use `surrogates`. Ranks and slope are held fixed, so they
    give no interval for a trend or a rank statistic, and σ/√n ignores autocorrelation.

    Args:
        x: A series of at least 5 values, or a table whose columns are bootstrapped independently.
        count: The number of replicates.
        rho: The target of the metric: one number, or one for each replicate. None keeps the rank order.
        metric: "pearson" is met exactly, "spearman" to within 0.001 (coarser below about 80 values, or with ties),
            and the two measures of `dependence` to within 0.01 where the target exists.
        detrend: 1 resamples the movements about the least-squares line, and 0 the levels.
        drift: The replicates' trend per step, in place of the fitted one.
        drift_scale: A multiple of the fitted trend, to be used in its place.
        anchor: A changed drift turns the trend about the middle of the series ("mean") or about its start.
        spread: The standard deviation about the trend. "expand" keeps the blend's if it is at least σ, and else
            takes 1 to 1.05 times σ. "exact" is σ, and "draw" that of the values drawn.
        bounds: The limits to clip to. A clipped replicate can lose its drift, spread and correlation.
        trim: The share of steps left out at each end of the trimmed mean that sets the width of the tails.
        symmetric: Draw from a distribution that is made symmetric.
        centered_tails: Move each tail inwards by half its width.
        seed: Makes the replicates repeatable.
        first: The number of the first replicate. With one seed, ranges of replicates may be made apart.

    Warns:
        RuntimeWarning: More than a tenth of the replicates miss their target by more than 0.05.

    Examples:
        >>> x = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
        >>> scenarios = nns.meboot(x, count=3, rho=-0.5, metric="pearson", seed=1)
        >>> scenarios.replicates.shape, scenarios.slope
        ((3, 12), 0.7517)
        >>> scenarios.achieved
        array([-0.5, -0.5, -0.5])
    """
    table = as_table(x, "x")
    each = as_vector(rho, "rho") if rho is not None and as_array(rho, "rho").ndim else None
    options: Options = dict(count=count, rho=rho, metric=metric, detrend=detrend, drift=drift)
    options.update(drift_scale=drift_scale, anchor=anchor, spread=spread, bounds=bounds, trim=trim)
    options.update(symmetric=symmetric, centered_tails=centered_tails, seed=as_seed(seed), first=first)
    return make_bootstrap(table, core.meboot(table, each, options), options)


def monte_carlo(
    x: Data,
    *,
    count: int = 30,
    rho_range: tuple[float, float] | None = None,
    step: float = 0.01,
    exponent: float = 1.0,
    **options: Unpack[MebootOptions],
) -> Bootstrap:
    """Scenarios over a grid of correlations: `meboot` on each target, from the highest to the lowest.

    The grid is g = lower + j·step. A positive g becomes the target g^(1/exponent), and any other −|g|^exponent.
    The cost is that of `meboot` for count replicates of each target.

    Args:
        x: A series of at least 5 values, or a table whose columns are bootstrapped independently.
        count: The number of replicates of each target.
        rho_range: The ends of the grid. The default is (−1, 1), or (0, 1) for "nns_dependence".
        step: The distance between points of the grid.
        exponent: Above 1, the targets lean towards high correlation.
        **options: Any keyword of `meboot` from `metric` on.

    Examples:
        >>> x = np.random.default_rng(0).normal(size=200).cumsum()
        >>> scenarios = nns.monte_carlo(x, count=1, step=0.5, exponent=2, seed=1)
        >>> scenarios.rho.tolist()
        [1.0, 0.7071, 0.0, -0.25, -1.0]
        >>> bool(np.abs(scenarios.achieved - scenarios.rho).max() <= 0.001)
        True
    """
    table = as_table(x, "x")
    given = with_defaults(options, defaults_of(meboot, without=("count", "rho")), "monte_carlo")
    given.update(count=count, rho_range=rho_range, step=step, exponent=exponent)
    given["seed"] = as_seed(options.get("seed"))
    return make_bootstrap(table, core.monte_carlo(table, given), given)
