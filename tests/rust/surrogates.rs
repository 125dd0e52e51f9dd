use nns_rs::ndarray::s;
use nns_rs::surrogates::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn values_are_kept_and_ranges_join_up(
        x in vec(prop::num::f64::NORMAL, 4..40),
        method in select(&[Method::Shuffle, Method::Block, Method::Shift, Method::Aaft, Method::Iaaft][..]),
        seed: u64,
    ) {
        let options = SurrogateOptions { method, count: 3, seed: Some(seed), ..Default::default() };
        let all = surrogates(&x, &options)?;
        let last = surrogates(&x, &SurrogateOptions { first: 2, count: 1, ..options })?;
        prop_assert_eq!(all.slice(s![2.., .., ..]), &last);
        prop_assert_eq!(sorted(last.into_iter().collect()), sorted(x));
    }

    #[test]
    fn a_pseudoperiodic_walk_visits_recorded_values(x in vec(-9.0..9.0, 4..80), radius in 1e-9..1e3) {
        let (method, radius) = (Method::Pseudoperiodic, Some(radius));
        let options = SurrogateOptions { method, radius, delay: Some(1), count: 1, seed: Some(1), ..Default::default() };
        prop_assert!(surrogates(&x, &options)?.iter().all(|value| x.contains(value)));
    }
}
