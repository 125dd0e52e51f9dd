use nns_rs::Stored;
use nns_rs::series::*;
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_series_has_the_correlogram_of_its_reverse(x in vec(-1e3..1e3, 2..120)) {
        let reversed: Vec<f64> = x.iter().rev().copied().collect();
        let gaps = acf(&x, &Default::default())?.values - acf(&reversed, &Default::default())?.values;
        prop_assert!(gaps.iter().all(|gap| gap.abs() < 1e-12));
    }

    #[test]
    fn power_adds_up_to_the_variance(x in vec(-1e3..1e3, 2..120)) {
        let variance = acf(&x, &CorrelogramOptions { kind: CorrelogramKind::Covariance, ..Default::default() })?.values[0];
        let total = periodogram(&x, &Default::default())?.power.sum() / x.len() as f64;
        prop_assert!((total / variance - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_circular_average_keeps_the_sum(x in vec(-1e3..1e3, 9..120), window in 1_usize..10) {
        let options = MovingAverageOptions { circular: true, ..Default::default() };
        let total: f64 = moving_average(&x, Window::Equal(window), &options)?.iter().sum();
        prop_assert!((total - x.iter().sum::<f64>()).abs() < 1e-9);
    }

    #[test]
    fn a_stored_autoregression_forecasts_alike(x in vec(-1e3..1e3, 3..120)) {
        let model = autoregression(&x, &Default::default())?;
        prop_assert_eq!(Autoregression::from_bytes(&model.to_bytes()?)?.forecast(5, 0.9)?, model.forecast(5, 0.9)?);
    }

    #[test]
    fn cross_entropy_is_least_for_the_truth(p in vec(0.01..1.0, 12), q in vec(0.01..1.0, 12)) {
        prop_assert!(cross_entropy(&p, &q, &Default::default())?[0] > entropy(&p, &Default::default())?[0]);
    }
}
