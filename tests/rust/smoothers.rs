use nns_rs::Stored;
use nns_rs::smoothers::*;
use proptest::collection::vec;
use proptest::prelude::*;

/// Distinct, uneven values of x, and any y.
fn rows() -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    vec((0.0..0.9, -5.0..5.0), 20..40)
        .prop_map(|rows| rows.into_iter().zip(0..).map(|((jitter, y), row)| (f64::from(row) + jitter, y)).unzip())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn b_splines_are_a_partition_of_unity((x, _) in rows(), degree in 0..10_usize) {
        let basis = bspline_basis(&x, &[3.0, 7.5, 15.0], &BasisOptions { degree, ..Default::default() })?;
        for row in basis.rows() {
            prop_assert!(row.iter().all(|&value| value >= 0.0) && (row.sum() - 1.0).abs() < 1e-13);
        }
    }

    #[test]
    fn a_spline_without_knots_is_a_polynomial((x, y) in rows(), degree in 0..6_usize) {
        let spline = regression_spline(&x, &y, &SplineOptions { knots: Cuts::Count(0), degree, ..Default::default() })?;
        let polynomial = polynomial_regression(&x, &y, &PolynomialOptions { degree: Some(degree), weights: None })?;
        let (ours, other) = (spline.predict_interval(&x, 0.9)?, polynomial.predict_interval(&x, 0.9)?);
        prop_assert!(ours.upper.iter().zip(other.upper).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn a_stiffer_spline_has_fewer_degrees_and_a_worse_fit((x, y) in rows(), spar in 0.0..1.2) {
        let fit = |spar| {
            smoothing_spline(&x, &y, &SmoothingSplineOptions { smoothness: Smoothness::Spar(spar), ..Default::default() })
        };
        let (loose, stiff) = (fit(spar)?, fit(spar + 0.1)?);
        prop_assert!(2.0 < stiff.edf()? && stiff.edf()? < loose.edf()? && stiff.r2()? < loose.r2()?);
    }

    #[test]
    fn steps_stay_within_the_range_of_y((x, y) in rows(), count in 0..4_usize) {
        let model = step_regression(&x, &y, &StepOptions { cuts: Cuts::Count(count), ..Default::default() })?;
        prop_assert!(model.levels().iter().all(|level| level.abs() <= 5.0) && model.sizes().iter().all(|&size| size >= 5));
    }

    #[test]
    fn a_stored_additive_model_gives_the_same_bands((x, y) in rows()) {
        let model = gam(&x, &y, &GamOptions { basis_size: Some(&[5]), ..Default::default() })?;
        let loaded = GamModel::from_bytes(&model.to_bytes()?)?;
        prop_assert_eq!(loaded.confidence_interval(&x, 0.9)?, model.confidence_interval(&x, 0.9)?);
    }
}
