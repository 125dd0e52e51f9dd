use nns_rs::Error;
use nns_rs::derivatives::*;
use nns_rs::ndarray::Array2;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_line_has_its_slope_everywhere(slope in -9.0..9.0_f64, at in -50.0..50.0) {
        let (x, y): (Vec<f64>, Vec<f64>) = (0..12).map(f64::from).map(|x| (x, 1.0 + slope * x)).unzip();
        let found = derivative(&x, &y, &DerivativeOptions { at: Some(&[at]), ..Default::default() })?;
        prop_assert!((found.average - slope).abs() < 1e-9);
    }

    #[test]
    fn a_product_has_its_mixed_derivative(gain in -9.0..9.0_f64, neighbors in 1..40_usize) {
        let x = Array2::from_shape_fn((30, 2), |(row, column)| (row as f64 * [1.0, 2.3][column]).sin());
        let y: Vec<f64> = x.outer_iter().map(|row| gain * row[0] * row[1]).collect();
        let options = PartialDerivativeOptions { at: At::Mean, neighbors: Some(neighbors), ..Default::default() };
        let mixed = partial_derivative(&x, &y, &options)?.mixed.unwrap();
        prop_assert!((mixed[[0, 0, 1]] - gain).abs() < 1e-7);
    }

    #[test]
    fn the_error_bounds_the_truth(x in -30.0..30.0_f64) {
        let found = differentiate(|x| Ok::<_, Error>(x.sin()), x, &Default::default())?;
        prop_assert!((found.derivative - x.cos()).abs() <= 5.0 * found.error);
    }
}

#[test]
fn an_error_of_the_function_ends_the_call() {
    let f = |x: f64| if x < 1.0 { Err(Error::Cancelled) } else { Ok(x) };
    assert_eq!(differentiate(f, 1.0, &Default::default()), Err(Error::Cancelled));
}
