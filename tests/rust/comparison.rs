use nns_rs::Columns;
use nns_rs::comparison::*;
use proptest::collection::vec;
use proptest::prelude::*;

fn sample(least: usize) -> impl Strategy<Value = Vec<f64>> {
    vec((0..8).prop_map(|tenths| f64::from(tenths) / 10.0), least..7)
}

fn form() -> impl Strategy<Value = DominanceOptions> {
    prop::sample::select(vec![(1, Cdf::Discrete), (1, Cdf::Continuous), (2, Cdf::Discrete), (3, Cdf::Discrete)])
        .prop_map(|(degree, cdf)| DominanceOptions { degree, cdf, ..Default::default() })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn dominance_is_a_strict_order(samples in vec(sample(1), 6), options in form()) {
        let wins = |x: &[f64], y: &[f64]| dominates(x, y, &options).unwrap();
        for (x, y) in samples.iter().flat_map(|x| samples.iter().map(move |y| (x, y))).filter(|(x, y)| wins(x, y)) {
            prop_assert!(!wins(y, x));
            prop_assert!(samples.iter().all(|z| !wins(y, z) || wins(x, z)));
        }
    }

    #[test]
    fn a_cluster_lies_just_below_its_deepest_dominator(samples in vec(sample(1), 1..12), options in form()) {
        let labels = dominance_clusters(Columns::new(samples.iter().map(Vec::as_slice)), 1, &options)?.labels;
        for (y, &label) in samples.iter().zip(&labels) {
            let dominators = samples.iter().zip(&labels).filter(|(x, _)| dominates(x, y, &options).unwrap());
            prop_assert_eq!(dominators.map(|(_, above)| above + 1).max().unwrap_or(0), label);
        }
    }

    #[test]
    fn superiorities_sum_to_one(x in sample(1), y in sample(1)) {
        let chance = |x, y| superiority(x, y, &Default::default()).unwrap().statistic;
        prop_assert!((chance(&x, &y) + chance(&y, &x) - 1.0).abs() < 1e-15);
    }

    #[test]
    fn a_sample_is_as_like_itself_as_its_size_allows(x in sample(2)) {
        let options = AnovaOptions { resamples: 5, robust: true, permutations: 5, seed: Some(0), ..Default::default() };
        let certainty = anova(Columns::new([x.as_slice(); 2]), &options)?.certainty;
        prop_assert!((certainty - (1.0 - 1.0 / x.len() as f64).powi(2)).abs() < 1e-12);
    }
}
