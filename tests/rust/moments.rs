use nns_rs::moments::*;
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_two_sides_make_up_the_whole(x in vec(-1e3..1e3, 1..300), target in -1e3..1e3) {
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        prop_assert!((lpm(0.0, target, &x)? + upm(0.0, target, &x)? - 1.0).abs() < 1e-14);
        prop_assert!((upm(1.0, target, &x)? - lpm(1.0, target, &x)? - (mean - target)).abs() < 1e-9);
    }

    #[test]
    fn value_at_risk_inverts_the_ratio(x in vec(-1e3..1e3, 2..300), probability in 0.01..0.99, degree in 0.5..4.0) {
        prop_assert!((lpm_ratio(degree, lpm_var(probability, degree, &x)?, &x)? - probability).abs() < 1e-7);
    }

    #[test]
    fn centres_lie_within_the_range(x in vec(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, 1..700)) {
        let (low, high) = x.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
        for centre in [gravity(&x, &Default::default())?, mode(&x, &Default::default())?] {
            prop_assert!((low..=high).contains(&centre));
        }
    }
}

#[test]
fn a_view_of_one_column_is_a_table() {
    let x = nns_rs::ndarray::array![[1.0, 5.0], [2.0, 9.0], [4.0, 6.0]];
    let expected = moments_columns(&[5.0, 9.0, 6.0], &Default::default());
    assert_eq!(moments_columns(x.column(1), &Default::default()), expected);
    assert_eq!(moments_columns(&x.column(1).to_owned(), &Default::default()), expected);
}
