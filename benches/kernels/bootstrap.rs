use nns_rs::bootstrap::*;
use nns_rs::ndarray::Array3;

use crate::data::Data;

fn few(metric: Metric) -> MebootOptions {
    with!(MebootOptions { metric, count: 20, seed: Some(1) })
}

fn ranks() -> MebootOptions {
    few(Metric::Spearman)
}

impl Data {
    fn replicates(&self) -> Array3<f64> {
        meboot(&self.x(), Rho::Free, &ranks()).expect("the sample is refused").replicates
    }
}

cases! {
    meboot(series) [20_000] = meboot(&series, Rho::Free, &ranks());
    meboot_pearson(x = table(3)) [10_000] = meboot(&x, Rho::All(0.3), &few(Metric::Pearson));
    meboot_spearman(x) [5_000] = meboot(&x, Rho::All(-0.4), &MebootOptions { spread: Spread::Exact, ..ranks() });
    meboot_levels(x) [5_000] = meboot(&x, Rho::All(0.0), &MebootOptions { detrend: 0, symmetric: true, ..ranks() });
    meboot_correlation(x) [2_000] = meboot(&x, Rho::All(0.5), &few(Metric::NnsCorrelation));
    meboot_dependence(x) [2_000] = meboot(&x, Rho::All(0.7), &few(Metric::NnsDependence));
    meboot_reshaped(series) [5_000] = meboot(&series, Rho::All(0.9), &MebootOptions {
        drift_scale: Some(2.0), bounds: (Some(0.0), None), centered_tails: true, spread: Spread::Draw, ..ranks()
    });
    monte_carlo(series) [5_000] =
        monte_carlo(&series, &with!(Grid { step: 0.25 }), &MebootOptions { count: 2, ..ranks() });

    achieved(x, replicates) [10_000] = achieved(&x, replicates.view(), Metric::Spearman, 1);
}
