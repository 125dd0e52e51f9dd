use nns_rs::bootstrap::*;
use nns_rs::ndarray::s;
use proptest::collection::vec;
use proptest::prelude::*;

fn few(metric: Metric, seed: u64) -> MebootOptions {
    MebootOptions { count: 3, metric, seed: Some(seed), ..Default::default() }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn pearson_is_met_exactly(x in vec(-9.0..9.0, 5..30), rho in -1.0..=1.0, seed: u64) {
        let replicates = meboot(&x, Rho::All(rho), &few(Metric::Pearson, seed))?.replicates;
        prop_assert!(achieved(&x, replicates.view(), Metric::Pearson, 1)?.iter().all(|value| (value - rho).abs() < 1e-9));
    }

    #[test]
    fn spearman_misses_by_at_most_half_a_step(x in vec(-9.0..9.0, 5..30), rho in -1.0..=1.0, seed: u64) {
        let (result, n) = (meboot(&x, Rho::All(rho), &few(Metric::Spearman, seed))?, x.len() as f64);
        prop_assert!(result.achieved.unwrap().iter().all(|value| (value - rho).abs() <= 6.0 / (n * (n + 1.0)) + 1e-12));
    }

    #[test]
    fn a_replicate_depends_on_its_number_alone(x in vec(-9.0..9.0, 5..30), seed: u64) {
        let options = few(Metric::Spearman, seed);
        let last = meboot(&x, Rho::Free, &MebootOptions { count: 1, first: 2, ..options })?.replicates;
        let all = meboot(&x, Rho::Free, &options)?.replicates;
        prop_assert_eq!(all.slice(s![2.., .., ..]), last);
    }
}
