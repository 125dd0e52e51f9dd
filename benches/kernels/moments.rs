use nns_rs::moments::{Side::*, Statistic::*, Target::*, *};
use nns_rs::ndarray::Array2;
use nns_rs::{NanPolicy, Result};

use crate::case::default;

const LEVELS: [f64; 5] = [0.01, 0.05, 0.25, 0.5, 0.9];

fn running(x: &Array2<f64>) -> Result<Array2<f64>> {
    let mut running = PartialMoments::new(Array2::zeros((1, 3)).view(), &[0.0, 1.0, 2.0], NanPolicy::Raise)?;
    running.update(x)?;
    running.statistic(Moment(Lower), 2.0)
}

fn from_the_first_row() -> RollingOptions {
    with!(RollingOptions { min_periods: Some(1) })
}

cases! {
    lpm(x) [4_000_000] = lpm(2.0, 0.0, &x);
    lpm_table(x = table(10)) [100_000] = partial_moments(Moment(Lower), 1.0, Mean, &x, &default());
    lpm_benchmark(x = table(3), y) [100_000] =
        partial_moments(Moment(Lower), 1.0, Value(0.0), &x, &with!(PartialOptions { benchmark: Some(&y) }));
    lpm_fractional(x) [1_000_000] = lpm(1.3, 0.0, &x);
    lpm_omit(x = table(3)) [100_000] =
        partial_moments(Moment(Lower), 2.0, Value(0.0), &x, &with!(PartialOptions { nan_policy: NanPolicy::Omit }));
    upm(x) [4_000_000] = upm(3.0, 0.0, &x);
    lpm_ratio_many_targets(x, y) [100_000] = partial_moments(Ratio(Lower), 2.0, Target::each(&y), &x, &default());
    upm_ratio(x) [1_000_000] = partial_moments(Ratio(Upper), 0.5, Mean, &x, &default());
    lpm_var_quantile(x) [1_000_000] = lpm_var(0.05, 0.0, &x);
    lpm_var_expectile(x) [1_000_000] = lpm_var(0.05, 1.0, &x);
    lpm_var_many_levels(x = table(3)) [100_000] = value_at_risk(Lower, &LEVELS, 2.0, &x, NanPolicy::Raise);
    upm_var(x) [100_000] = value_at_risk(Upper, &LEVELS, 1.5, &x, NanPolicy::Raise);
    co_lpm(x, y) [4_000_000] = pair_moments(Quadrant::CoLower, 1.0, [Mean; 2], [&x, &y], &default());
    co_lpm_many_targets(x, y, a = sample(5), b = sample(6)) [100_000] =
        pair_moments(Quadrant::CoLower, 0.0, [Target::each(&a), Target::each(&b)], [&x, &y], &default());
    co_upm(x, y) [4_000_000] = co_upm(2.0, 0.0, 0.0, &x, &y);
    d_lpm(x, y) [4_000_000] = pair_moments(
        Quadrant::DivergentLower, 1.0, [Value(0.0); 2], [&x, &y], &with!(PairOptions { degree_y: Some(2.0) })
    );
    d_upm(x, y) [4_000_000] = d_upm(0.0, 0.0, 0.0, &x, &y);
    co_lpm_nd(x = table(3)) [100_000] = co_lpm_nd(1.0, Mean, &x, &default());
    co_upm_nd(x = table(4)) [100_000] = co_upm_nd(0.0, Value(0.0), &x, &default());
    dpm_nd(x = table(5)) [100_000] = dpm_nd(2.0, Value(0.0), &x, &JointOptions { normalize: true });
    pm_matrix(x = table(12)) [100_000] = pm_matrix(1.0, Mean, &x, &default());
    pm_matrix_degree_0(x = table(12)) [100_000] =
        pm_matrix(0.0, Value(0.0), &x, &with!(MatrixOptions { normalize: true }));
    moments(x) [4_000_000] = moments(&x, &default());
    gravity(x) [1_000_000] = gravity(&x, &default());
    mode(x = table(3)) [100_000] = mode_columns(&x, &default());
    mode_discrete(x) [100_000] = mode(&x, &with!(CenterOptions { discrete: true }));
    modes(x) [500_000] = modes(&x, &default());
    cdf(x) [100_000] = cdf(&x, &with!(DistributionOptions { degree: 1.0 }));
    cdf_cumulative_hazard(x) [100_000] = cumulative_hazard(&x, &default());
    cdf_two_columns(x = table(2)) [100_000] = cdf(&x, &default());
    cdf_four_columns(x = table(4)) [10_000] = survival(&x, &default());
    cdf_joint_degree_1(x = table(2)) [2_000] = cdf(&x, &with!(DistributionOptions { degree: 1.0 }));
    rescale(x = table(4)) [100_000] = rescale(&x, 0.0, 1.0);
    rescale_risk_neutral(positive) [1_000_000] = rescale_risk_neutral(&positive, 100.0, &default());
    rolling_lpm(x = table(3)) [100_000] = rolling_moment(Lower, 2.0, Value(0.0), &x, 20, &default());
    rolling_upm(x) [100_000] = rolling_moment(Upper, 1.0, Value(0.0), &x, 20, &from_the_first_row());
    rolling_lpm_var(x) [100_000] = rolling_value_at_risk(Lower, 0.05, 0.0, &x, 50, &default());
    rolling_upm_var(x) [100_000] = rolling_value_at_risk(Upper, 0.05, 1.0, &x, 50, &from_the_first_row());
    PartialMoments(x = table(3)) [100_000] = running(&x);

    lpm_ratio_one_target(x) [100_000] = lpm_ratio(2.0, 0.0, &x);
    upm_ratio_one_target(x) [100_000] = upm_ratio(2.0, 0.0, &x);
    upm_var_one_level(x) [100_000] = upm_var(0.05, 2.0, &x);
    d_lpm_one_degree(x, y) [100_000] = d_lpm(1.0, 0.0, 0.0, &x, &y);
    partial_moment(x) [100_000] = partial_moment(Moment(Lower), 0.0, 0.0, &x);
    joint_moments(x = table(3)) [100_000] = joint_moments(Orthant::Lower, 0.5, Mean, (&x).into(), &default());
    moments_table(x = table(3)) [100_000] = moments_columns(&x, &default());
    gravity_table(x = table(3)) [100_000] = gravity_columns(&x, &default());
}
