use std::hint::black_box;

use nns_rs::ndarray::s;
use nns_rs::series::*;

use crate::case::default;
use crate::data::Data;

const CIRCULAR: MovingAverageOptions = MovingAverageOptions { sides: 2, circular: true };

fn read_as(kind: Reading) -> EntropyOptions {
    with!(EntropyOptions { kind })
}

impl Data {
    fn reversed_x(&self) -> Vec<f64> {
        self.x().into_iter().rev().collect()
    }
}

cases! {
    acf(series) [1_000_000] = acf(&series, &default());
    acf_many_lags(series, n) [100_000] =
        acf(&series, &with!(CorrelogramOptions { max_lag: Some(n / 2), kind: CorrelogramKind::Covariance }));
    acf_partial_table(x = table(3)) [100_000] =
        acf_columns(&x, &with!(CorrelogramOptions { kind: CorrelogramKind::Partial }));
    ccf(x, y) [1_000_000] = ccf(&x, &y, &default());
    moving_average(x) [1_000_000] = moving_average(&x, Window::Equal(7), &default());
    moving_average_weights(x = table(2)) [100_000] =
        moving_average_columns(&x, Window::Weights(&[1.0, -2.0, 1.0]), &CIRCULAR);
    moving_average_long_weights(x, ones = cycle(1, 1), n) [400, 100_000] =
        moving_average(&x, Window::Weights(&ones[..n / 2]), &CIRCULAR);
    periodogram(series) [500_000] = periodogram(&series, &default());
    periodogram_smoothed(x = table(2)) [100_000] =
        periodogram_columns(&x, &with!(PeriodogramOptions { detrend: Some(1), taper: 0.2, spans: vec![3, 5] }));
    autoregression(series) [300_000] = autoregression(&series, &default())
        => predict(&series) => forecast(series.len(), 0.95) => simulate(&with!(SimulateOptions { seed: Some(1) }));
    autoregression_yule_walker(series) [300_000] =
        autoregression(&series, &with!(AutoregressionOptions { method: AutoregressionMethod::YuleWalker }));
    autoregression_least_squares(series) [300_000] = autoregression(&series, &with!(AutoregressionOptions {
        method: AutoregressionMethod::Ols, max_order: Some(3)
    }));
    information_criteria(x) [1_000_000] = information_criteria_of_residuals(&x, 2.0);
    entropy(positive) [1_000_000] = entropy(&positive, &default());
    entropy_labels(x) [300_000] = entropy(&x, &read_as(Reading::Labels));
    entropy_sample(x) [100_000] = entropy(&x, &read_as(Reading::Continuous));
    entropy_joint_sample(x = table(3)) [10_000] = entropy(&x, &read_as(Reading::Continuous));
    kl_divergence(positive, series) [1_000_000] = kl_divergence(&positive, &series, &default());
    kl_divergence_labels(x, reversed_x) [300_000] = kl_divergence(&x, &reversed_x, &read_as(Reading::Labels));
    kl_divergence_samples(x, y) [100_000] = kl_divergence(&x, &y, &read_as(Reading::Continuous));
    cross_entropy(positive, series) [1_000_000] = cross_entropy(&positive, &series, &default());
    cross_entropy_joint(p = table(2), q = table(4)) [10_000] =
        cross_entropy(&p, q.slice(s![.., 2..]), &read_as(Reading::Continuous));

    information_criteria_of_a_likelihood() [] = information_criteria(black_box(-100.0), 2.0, black_box(80));
}
