use nns_rs::Columns;
use nns_rs::forecast::*;
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_shorter_horizon_gives_the_first_steps(x in vec(-5.0..20.0, 2..40), best in 1..3_usize) {
        let options = ArmaOptions { best, method: Method::Both, ..Default::default() };
        let (short, long) = (arma(&x, 2, &options)?, arma(&x, 5, &options)?);
        prop_assert_eq!(&short.mean, &long.mean[..2]);
        prop_assert_eq!(short.upper()?, &long.upper()?[..2]);
    }

    #[test]
    fn many_series_are_forecast_as_each_alone(series in vec(vec(0.0..9.0, 2..40), 1..4)) {
        let all = forecast_many(&Columns::new(series.iter().map(Vec::as_slice)), 3, &Default::default())?;
        for (j, x) in series.iter().enumerate() {
            let alone = auto_arma(x, 3, &Default::default())?;
            prop_assert_eq!(all.lower.column(j).to_vec(), alone.lower()?);
            prop_assert_eq!(&all.models[j], &alone.model);
        }
    }
}

#[test]
fn a_search_minimises_the_callers_loss() {
    let x: Vec<f64> = (0..40).map(|t| f64::from(t % 5 + t)).collect();
    let first_error = |forecast: &[f64], actual: &[f64]| Ok((forecast[0] - actual[0]).abs());
    let options =
        AutoArmaOptions { candidates: Some(vec![3, 5]), loss: Some(Loss(&first_error)), ..Default::default() };
    assert_eq!(auto_arma(&x, 1, &options).unwrap().model.periods[0], 5);
}
