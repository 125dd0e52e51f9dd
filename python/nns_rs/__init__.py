"""Nonlinear, nonparametric statistics, computed in Rust. Use it as `import nns_rs as nns`."""

from nns_rs._base.interval import Interval
from nns_rs._base.settings import get_threads, set_progress, set_threads
from nns_rs._bootstrap.meboot import MebootOptions, meboot, monte_carlo
from nns_rs._bootstrap.result import Bootstrap
from nns_rs._breaks.segmentation import Segmentation, bai_perron
from nns_rs._breaks.stability import ChowTest, CusumTest, SupFTest, chow_test, cusum_test, sup_f_test
from nns_rs._comparison.anova import Anova, RobustCertainty, anova
from nns_rs._comparison.dominance import Dominance, dominance, dominates
from nns_rs._comparison.screening import DominanceClusters, EfficientSet, dominance_clusters, efficient_set
from nns_rs._comparison.superiority import Superiority, superiority
from nns_rs._dependence.causation import Causation, causation
from nns_rs._dependence.copula import copula
from nns_rs._dependence.matrices import CausationMatrix, DependenceMatrix, causation_matrix, dependence_matrix
from nns_rs._dependence.normalize import normalize
from nns_rs._dependence.pair import Dependence, dependence
from nns_rs._dependence.permutation import PermutationTest, causation_test, dependence_test
from nns_rs._derivatives.derivative import Derivative, derivative
from nns_rs._derivatives.differentiate import Differentiation, differentiate
from nns_rs._derivatives.partial import PartialDerivative, partial_derivative
from nns_rs._dynamics.determinism import (
    DeltaEpsilon,
    LocalFlow,
    delta_epsilon,
    local_flow,
    prediction_error,
    smoothness,
    time_asymmetry,
    translation_error,
)
from nns_rs._dynamics.embedding import EmbeddingDelay, EmbeddingDimension, embed, embedding_delay, embedding_dimension
from nns_rs._dynamics.entropy import approximate_entropy, redundancy, sample_entropy
from nns_rs._dynamics.invariants import (
    CorrelationDimension,
    CorrelationSum,
    LyapunovExponent,
    correlation_dimension,
    correlation_sum,
    lyapunov_exponent,
)
from nns_rs._dynamics.models import Dvs, VolterraTest, dvs, volterra_test
from nns_rs._dynamics.systems import henon, lorenz, mackey_glass, rossler
from nns_rs._ensembles.fit import boost, stack
from nns_rs._ensembles.model import Boost, Stack
from nns_rs._forecast.many import Forecasts, forecast_many
from nns_rs._forecast.panel import PanelForecast, nowcast, var_forecast
from nns_rs._forecast.seasonality import Seasonality, seasonality
from nns_rs._forecast.single import arma, auto_arma
from nns_rs._moments.center import gravity, mode, modes
from nns_rs._moments.describe import Moments, moments
from nns_rs._moments.distribution import Distribution, cdf
from nns_rs._moments.joint import co_lpm, co_lpm_nd, co_upm, co_upm_nd, d_lpm, d_upm, dpm_nd
from nns_rs._moments.matrix import PartialMomentMatrices, pm_matrix
from nns_rs._moments.partial import lpm, lpm_ratio, lpm_var, upm, upm_ratio, upm_var
from nns_rs._moments.rescale import rescale, rescale_risk_neutral
from nns_rs._moments.rolling import rolling_lpm, rolling_lpm_var, rolling_upm, rolling_upm_var
from nns_rs._moments.streaming import PartialMoments
from nns_rs._regression.model import Regression
from nns_rs._regression.partition import Partition, partition
from nns_rs._regression.regression import regression
from nns_rs._series.autoregression import Autoregression, autoregression
from nns_rs._series.correlogram import Correlogram, acf, ccf
from nns_rs._series.criteria import Criteria, information_criteria
from nns_rs._series.entropy import cross_entropy, entropy, kl_divergence
from nns_rs._series.forecast import Forecast
from nns_rs._series.moving_average import moving_average
from nns_rs._series.periodogram import Spectrum, periodogram
from nns_rs._smoothers.density import Density, kernel_density
from nns_rs._smoothers.gam import GamModel, gam
from nns_rs._smoothers.gaussian_process import GpModel, gaussian_process
from nns_rs._smoothers.kernel import KernelModel, NpmrModel, kernel_regression, npmr
from nns_rs._smoothers.loess import LoessModel, loess
from nns_rs._smoothers.model import BandedSmoother, Smoother
from nns_rs._smoothers.polynomial import PolynomialModel, polynomial_regression
from nns_rs._smoothers.regression_spline import SplineModel, bspline_basis, regression_spline
from nns_rs._smoothers.smoothing_spline import SmoothingSplineModel, smoothing_spline
from nns_rs._smoothers.steps import StepModel, step_regression
from nns_rs._smoothers.tree import TreeModel, regression_tree
from nns_rs._surrogates.band import SurrogateBand, surrogate_band
from nns_rs._surrogates.preparation import Despiked, Segment, despike, match_endpoints
from nns_rs._surrogates.replicates import surrogates
from nns_rs._surrogates.test import SurrogateTest, surrogate_test

__all__ = [
    "Anova",
    "Autoregression",
    "BandedSmoother",
    "Boost",
    "Bootstrap",
    "Causation",
    "CausationMatrix",
    "ChowTest",
    "CorrelationDimension",
    "CorrelationSum",
    "Correlogram",
    "Criteria",
    "CusumTest",
    "DeltaEpsilon",
    "Density",
    "Dependence",
    "DependenceMatrix",
    "Derivative",
    "Despiked",
    "Differentiation",
    "Distribution",
    "Dominance",
    "DominanceClusters",
    "Dvs",
    "EfficientSet",
    "EmbeddingDelay",
    "EmbeddingDimension",
    "Forecast",
    "Forecasts",
    "GamModel",
    "GpModel",
    "Interval",
    "KernelModel",
    "LocalFlow",
    "LoessModel",
    "LyapunovExponent",
    "MebootOptions",
    "Moments",
    "NpmrModel",
    "PanelForecast",
    "PartialDerivative",
    "PartialMomentMatrices",
    "PartialMoments",
    "Partition",
    "PermutationTest",
    "PolynomialModel",
    "Regression",
    "RobustCertainty",
    "Seasonality",
    "Segment",
    "Segmentation",
    "Smoother",
    "SmoothingSplineModel",
    "Spectrum",
    "SplineModel",
    "Stack",
    "StepModel",
    "SupFTest",
    "Superiority",
    "SurrogateBand",
    "SurrogateTest",
    "TreeModel",
    "VolterraTest",
    "acf",
    "anova",
    "approximate_entropy",
    "arma",
    "auto_arma",
    "autoregression",
    "bai_perron",
    "boost",
    "bspline_basis",
    "causation",
    "causation_matrix",
    "causation_test",
    "ccf",
    "cdf",
    "chow_test",
    "co_lpm",
    "co_lpm_nd",
    "co_upm",
    "co_upm_nd",
    "copula",
    "correlation_dimension",
    "correlation_sum",
    "cross_entropy",
    "cusum_test",
    "d_lpm",
    "d_upm",
    "delta_epsilon",
    "dependence",
    "dependence_matrix",
    "dependence_test",
    "derivative",
    "despike",
    "differentiate",
    "dominance",
    "dominance_clusters",
    "dominates",
    "dpm_nd",
    "dvs",
    "efficient_set",
    "embed",
    "embedding_delay",
    "embedding_dimension",
    "entropy",
    "forecast_many",
    "gam",
    "gaussian_process",
    "get_threads",
    "gravity",
    "henon",
    "information_criteria",
    "kernel_density",
    "kernel_regression",
    "kl_divergence",
    "local_flow",
    "loess",
    "lorenz",
    "lpm",
    "lpm_ratio",
    "lpm_var",
    "lyapunov_exponent",
    "mackey_glass",
    "match_endpoints",
    "meboot",
    "mode",
    "modes",
    "moments",
    "monte_carlo",
    "moving_average",
    "normalize",
    "nowcast",
    "npmr",
    "partial_derivative",
    "partition",
    "periodogram",
    "pm_matrix",
    "polynomial_regression",
    "prediction_error",
    "redundancy",
    "regression",
    "regression_spline",
    "regression_tree",
    "rescale",
    "rescale_risk_neutral",
    "rolling_lpm",
    "rolling_lpm_var",
    "rolling_upm",
    "rolling_upm_var",
    "rossler",
    "sample_entropy",
    "seasonality",
    "set_progress",
    "set_threads",
    "smoothing_spline",
    "smoothness",
    "stack",
    "step_regression",
    "sup_f_test",
    "superiority",
    "surrogate_band",
    "surrogate_test",
    "surrogates",
    "time_asymmetry",
    "translation_error",
    "upm",
    "upm_ratio",
    "upm_var",
    "var_forecast",
    "volterra_test",
]
