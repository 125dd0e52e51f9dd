use nns_rs::dependence::*;
use nns_rs::ndarray::Array2;
use proptest::collection::vec;
use proptest::prelude::*;

/// Paired values that are often tied.
fn pairs() -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    let value = || prop_oneof![(-3..3).prop_map(f64::from), -3.0..3.0];
    vec((value(), value()), 4..80).prop_map(|rows| rows.into_iter().unzip())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn dependence_is_the_larger_direction((x, y) in pairs()) {
        let one_way = DependenceOptions { asymmetric: true, ..Default::default() };
        let (there, back) = (dependence(&x, &y, &one_way)?, dependence(&y, &x, &one_way)?);
        let either = dependence(&x, &y, &Default::default())?;
        prop_assert_eq!(either.dependence, there.dependence.max(back.dependence));
        prop_assert_eq!(either.correlation, there.correlation.max(back.correlation));
        prop_assert!((0.0..=1.0).contains(&either.dependence) && either.correlation.abs() <= 1.0);
    }

    #[test]
    fn swapping_negates_the_net_causation((x, y) in pairs(), lag in 0..3_usize) {
        let options = CausationOptions { lag: Lag::Fixed(lag) };
        prop_assert_eq!(causation(&x, &y, &options)?.net, -causation(&y, &x, &options)?.net);
    }

    #[test]
    fn copula_lies_between_0_and_1_for_any_floats(values in vec(prop::num::f64::NORMAL, 30)) {
        let table = Array2::from_shape_vec((10, 3), values)?;
        prop_assert!((0.0..=1.0).contains(&copula(&table, &Default::default())?));
    }
}
