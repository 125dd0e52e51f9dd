use divan::Bencher;
use nns_rs::bootstrap::{self, MebootOptions, Metric, Rho};

use crate::normal;

#[divan::bench(args = [Metric::Pearson, Metric::Spearman, Metric::NnsCorrelation])]
fn meboot(bencher: Bencher, metric: Metric) {
    let (x, options) = (normal(1000, 1), MebootOptions { count: 200, metric, seed: Some(1), ..Default::default() });
    bencher.bench(|| bootstrap::meboot(&x, Rho::All(0.5), &options));
}
