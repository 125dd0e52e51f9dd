use nns_rs::moments::*;
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn centres_lie_within_the_range(x in vec(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, 1..700)) {
        let (low, high) = x.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
        for centre in [gravity(&x, &Default::default())?, mode(&x, &Default::default())?] {
            prop_assert!((low..=high).contains(&centre));
        }
    }
}
