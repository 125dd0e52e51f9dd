use nns_rs::dynamics::*;

use crate::case::default;

cases! {
    embed(x = table(2)) [500_000] = embed(&x, 3, 2);
    embedding_delay(series) [500_000] = embedding_delay(&series, &default());
    embedding_delay_long(x) [200_000] = embedding_delay(&x, &with!(DelayOptions { max_lag: Some(20) }));
    embedding_delay_autocorrelation(series) [1_000_000] =
        embedding_delay(&series, &with!(DelayOptions { method: DelayMethod::Autocorrelation }));
    embedding_dimension(series) [5_000] = embedding_dimension(&series, &with!(DimensionOptions { max_dimension: 4 }));
    local_flow(series) [200_000] = local_flow(&series, &default());
    translation_error(series) [20_000] = translation_error(&series, &default());
    prediction_error(series) [20_000] = prediction_error(&series, &default());
    prediction_error_table(x = table(3)) [10_000] =
        each_column(&x, |x| prediction_error(x, &with!(PredictionOptions { dimension: 2 })));
    delta_epsilon(series) [4_000] = delta_epsilon(&series, &default());
    smoothness(series) [500_000] = smoothness(&series, &default());
    time_asymmetry(x = table(3)) [500_000] = each_column(&x, |x| time_asymmetry(x, 1));
    volterra_test(series) [50_000] = volterra_test(&series, &default());
    dvs(series) [3_000] = dvs(&series, &default());
    dvs_no_holdout(series) [1_000] = dvs(&series, &with!(DvsOptions { dimension: 4, holdout: 0.0 }));
    approximate_entropy(series) [30_000] = approximate_entropy(&series, &default());
    sample_entropy(series) [30_000] = sample_entropy(&series, &default());
    sample_entropy_window(x = table(2)) [30_000] =
        each_column(&x, |x| sample_entropy(x, &with!(EntropyOptions { dimension: 1, theiler: 3 })));
    redundancy(series) [100_000] = redundancy(&series, &default());
    redundancy_correlation(series) [30_000] =
        redundancy(&series, &with!(RedundancyOptions { method: RedundancyMethod::Correlation }));
    redundancy_linear(series) [1_000_000] =
        redundancy(&series, &with!(RedundancyOptions { method: RedundancyMethod::Linear }));
    correlation_sum(series) [4_000] = correlation_sum(&series, &with!(CorrelationOptions { dimension: Some(3) }));
    correlation_dimension(series) [4_000] = correlation_dimension(&series, &default());
    correlation_dimension_table(x = table(2)) [4_000] = correlation_dimension(&x, &default());
    lyapunov_exponent(series) [20_000] = lyapunov_exponent(&series, &with!(LyapunovOptions { dimension: Some(3) }));
    lyapunov_exponent_table(x = table(2)) [20_000] = lyapunov_exponent(&x, &with!(LyapunovOptions { steps: Some(9) }));
    henon(n) [1_000_000] = henon(n, &default());
    lorenz(n) [100_000] = lorenz(n, &default());
    rossler(n) [50_000] = rossler(n, &default());
    mackey_glass(n) [20_000] = mackey_glass(n, &default());

    polynomial_gain(series) [50_000] = polynomial_gain(&series, &default());
}
