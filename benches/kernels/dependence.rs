use nns_rs::dependence::*;
use nns_rs::ndarray::{Array2, s};
use nns_rs::{Columns, NanPolicy};

use crate::case::default;
use crate::data::Data;

fn lag(lag: usize) -> CausationOptions {
    CausationOptions { lag: Lag::Fixed(lag) }
}

fn shuffles() -> PermutationOptions {
    with!(PermutationOptions { permutations: 49, seed: Some(1) })
}

impl Data {
    fn with_gaps(&self, columns: u64) -> Array2<f64> {
        let mut table = self.table(columns);
        table.slice_mut(s![..;7, ..;2]).fill(f64::NAN);
        table
    }

    fn about_five(&self, columns: u64) -> Array2<f64> {
        self.table(columns) + 5.0
    }
}

cases! {
    dependence(x, y) [100_000] = dependence(&x, &y, &default());
    dependence_asymmetric(x, y) [100_000] = dependence(&x, &y, &with!(DependenceOptions { asymmetric: true }));
    dependence_matrix(x = table(12)) [10_000] = dependence_matrix(&x, &default());
    dependence_matrix_omit(x = with_gaps(6)) [10_000] =
        dependence_matrix(&x, &with!(DependenceMatrixOptions { nan_policy: NanPolicy::Omit }));
    copula(x = table(10)) [100_000] = copula(&x, &default());
    copula_target(x = table(3)) [100_000] =
        copula(&x, &with!(CopulaOptions { target: Some(&[0.0]), continuous: false }));
    causation(x, y) [100_000] = causation(&x, &y, &default());
    causation_long_lag(series, y) [30_000] = causation(&series, &y, &lag(10));
    causation_auto(series, y) [3_000] = causation(&series, &y, &CausationOptions { lag: Lag::Auto });
    causation_matrix(x = table(8)) [10_000] = causation_matrix(&x, &lag(2));
    dependence_test(x, y) [20_000] = dependence_test(&x, &y, Statistic::Dependence, &default(), &shuffles());
    causation_test(x, y) [20_000] = causation_test(&x, &y, &default(), &shuffles());
    causation_test_lag(x, y) [10_000] = causation_test(&x, &y, &lag(2), &shuffles());
    normalize(x = about_five(4)) [100_000] = normalize(&x, &default());
    normalize_by_dependence(x = about_five(10)) [10_000] = normalize(&x, &default());
    normalize_linear(x = about_five(4)) [100_000] = normalize(&x, &NormalizeOptions { linear: true });

    cell_edges(x) [100_000] = cell_edges(&x);
    dependence_between(x = table(6), y) [10_000] = dependence_between(&x, &y, &default());
    normalize_samples(positive, series) [100_000] =
        normalize_samples(&Columns::new([&positive[..], &series]), &default());
}
