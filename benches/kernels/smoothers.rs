use nns_rs::smoothers::*;

use crate::case::default;

fn smooth_by<'a>(smoothness: Smoothness) -> SmoothingSplineOptions<'a> {
    with!(SmoothingSplineOptions { smoothness })
}

cases! {
    polynomial_regression(x, y) [100_000] = polynomial_regression(&x, &y, &default()) => predict(&x);
    polynomial_regression_weights(x, y, weights = cycle(1, 3)) [100_000] =
        polynomial_regression(&x, &y, &PolynomialOptions { degree: Some(4), weights: Some(&weights) }) => predict(&x);
    step_regression(x, y) [3_000] = step_regression(&x, &y, &default()) => predict(&x);
    step_regression_quantiles(x, y) [100_000] =
        step_regression(&x, &y, &with!(StepOptions { placement: Placement::Quantile })) => predict(&x);
    step_regression_uniform(x, y) [100_000] =
        step_regression(&x, &y, &with!(StepOptions { cuts: Cuts::Count(1), placement: Placement::Uniform }))
        => predict(&x);
    bspline_basis(x) [100_000] = bspline_basis(&x, &[], &with!(BasisOptions { degree: 5 }));
    regression_spline(x, y) [100_000] = regression_spline(&x, &y, &default()) => predict(&x);
    regression_spline_natural(x, y, weights = cycle(1, 3)) [100_000] = regression_spline(&x, &y, &with!(SplineOptions {
        knots: Cuts::Count(4), natural: true, weights: Some(&weights)
    })) => predict(&x);
    regression_spline_pieces(x, y) [100_000] =
        regression_spline(&x, &y, &with!(SplineOptions { knots: Cuts::Count(1), degree: 4, continuity: Some(-1) }))
        => predict(&x);
    smoothing_spline(x, y) [100_000] = smoothing_spline(&x, &y, &default())
        => predict(&x) => confidence_interval(&x, 0.95) => derivative(&x, 1);
    smoothing_spline_loocv(x, y, weights = cycle(1, 3)) [20_000] = smoothing_spline(&x, &y, &SmoothingSplineOptions {
        weights: Some(&weights), ..smooth_by(Smoothness::Chosen(Criterion::Loocv))
    }) => predict(&x);
    smoothing_spline_all_knots(x, y) [100_000] =
        smoothing_spline(&x, &y, &SmoothingSplineOptions { knots: KnotCount::All, ..smooth_by(Smoothness::Spar(0.8)) })
        => predict(&x);
    smoothing_spline_df(x, y) [100_000] = smoothing_spline(&x, &y, &smooth_by(Smoothness::Df(5.0))) => predict(&x);
    gam(x = table(3), y) [100_000] = gam(&x, &y, &default()) => predict(&x) => confidence_interval(&x, 0.95);
    gam_offset(x = table(2), y, weights = cycle(1, 3), offset = sample(7)) [100_000] =
        gam(&x, &y, &with!(GamOptions { linear: &[1], weights: Some(&weights), offset: Some(&offset) })) => predict(&x);
    gam_binomial(x = table(2), y = labels(2)) [20_000] =
        gam(&x, &y, &with!(GamOptions { family: Family::Binomial })) => predict(&x);
    gam_poisson(x = table(2), y = labels(9)) [20_000] =
        gam(&x, &y, &with!(GamOptions { family: Family::Poisson })) => predict(&x);
}
