use nns_rs::dynamics::*;
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn pair_counts_rise_to_all_pairs_and_ignore_the_direction_of_time(x in vec(-1e6..1e6, 20..70)) {
        let options = CorrelationOptions { dimension: Some(2), delay: Some(1), theiler: Some(2), ..Default::default() };
        let (forward, reversed) = (correlation_sum(&x, &options)?, x.iter().rev().copied().collect::<Vec<_>>());
        prop_assert!(forward.pairs.is_sorted() && forward.sums.last() == Some(&1.0));
        prop_assert_eq!(forward.pairs, correlation_sum(&reversed, &options)?.pairs);
    }

    #[test]
    fn rounding_breaks_no_ties(digits in vec(0..4, 40..120), step in 1e-9..1e9) {
        let entropy = |step: f64| {
            let x: Vec<f64> = digits.iter().map(|&digit| f64::from(digit + 7) * step).collect();
            sample_entropy(&x, &EntropyOptions { tolerance: Some(step), ..Default::default() })
        };
        prop_assert_eq!(entropy(step)?, entropy(1.0)?);
    }
}
