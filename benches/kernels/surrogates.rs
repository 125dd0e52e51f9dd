use nns_rs::dynamics::{each_column, time_asymmetry};
use nns_rs::ndarray::ArrayView2;
use nns_rs::surrogates::{Method::*, *};
use nns_rs::{Alternative, Result};

use crate::case::default;

fn few(method: Method) -> SurrogateOptions {
    with!(SurrogateOptions { method, count: 8, seed: Some(1) })
}

fn against(surrogates: SurrogateOptions) -> TestOptions {
    with!(TestOptions { surrogates })
}

fn asymmetry(x: ArrayView2<f64>, delay: usize) -> Result<f64> {
    Ok(each_column(x, |x| time_asymmetry(x, delay))?[0])
}

cases! {
    surrogates_shuffle(series) [200_000] = surrogates(&series, &few(Shuffle));
    surrogates_block(series) [200_000] = surrogates(&series, &few(Block));
    surrogates_cycle(series) [200_000] = surrogates(&series, &few(Cycle));
    surrogates_shift(series) [200_000] = surrogates(&series, &few(Shift));
    surrogates_pseudoperiodic(series) [2_000] = surrogates(&series, &few(Pseudoperiodic));
    surrogates_ar(series) [100_000] = surrogates(&series, &few(Ar));
    surrogates_fourier(series) [100_000] =
        surrogates(&series, &SurrogateOptions { keep: 0.05, detrend: 2, ..few(Fourier) });
    surrogates_aaft(series) [30_000] = surrogates(&series, &few(Aaft));
    surrogates_iaaft(series) [2_000] = surrogates(&series, &few(Iaaft));
    surrogates_joint(x = table(2)) [2_000] = surrogates(&x, &few(Iaaft));
    surrogates_apart(x = table(2)) [30_000] = surrogates(&x, &SurrogateOptions { joint: false, ..few(Ar) });
    surrogate_test(series) [2_000] = surrogate_test(&series, &default(), &against(few(Iaaft)));
    surrogate_test_neighbors(series) [4_000] = surrogate_test(
        &series, &Statistic::PredictionError(default()), &against(SurrogateOptions { detrend: 1, ..few(Fourier) })
    );
    surrogate_test_function(series) [20_000] = surrogate_test_with(&series, |x| asymmetry(x, 1), &against(few(Aaft)));
    surrogate_band(series) [2_000] =
        surrogate_band(&series, |x| Ok(vec![asymmetry(x, 1)?, asymmetry(x, 2)?]), 0.95, &against(few(Iaaft)));
    match_endpoints(x = table(2)) [200_000] = match_endpoints(&x, 0.1);
    despike(x) [1_000_000] = despike(&x, &default());
    despike_wide(x, n) [100_000] = despike(&x, &DespikeOptions { window: n / 1000 * 2 + 3, threshold: 2.0 });

    pvalue(x) [100_000] = pvalue(1.0, &x, Alternative::TwoSided);
}
