use nns_rs::ensembles::*;
use nns_rs::ndarray::Array2;
use nns_rs::{Error, Stored};
use proptest::collection::vec;
use proptest::prelude::*;

fn sample() -> impl Strategy<Value = (Array2<f64>, Vec<f64>)> {
    vec([-50.0..50.0, -50.0..50.0, -50.0..50.0], 4..16).prop_map(|rows: Vec<[f64; 3]>| {
        let x = Array2::from_shape_fn((rows.len(), 2), |(row, column)| rows[row][column]);
        (x, rows.iter().map(|row| row[2]).collect())
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_blend_is_no_worse_than_any_member((x, y) in sample()) {
        let model = stack(&x, &y, &Default::default())?;
        prop_assert!(model.cv_losses().iter().all(|&(_, loss)| model.cv_loss() <= loss));
    }

    #[test]
    fn a_stored_boost_predicts_the_same((x, y) in sample()) {
        let model = boost(&x, &y, &BoostOptions { epochs: 2, ..Default::default() })?;
        let loaded = Boost::from_bytes(&model.to_bytes()?)?;
        prop_assert_eq!(&loaded.frequency, &model.frequency);
        prop_assert_eq!(loaded.predict_interval(&x, 0.9)?, model.predict_interval(&x, 0.9)?);
    }

    #[test]
    fn an_error_of_the_loss_stops_the_fit((x, y) in sample()) {
        let options = StackOptions { loss: Some(Loss(&|_, _| Err(Error::Cancelled))), ..Default::default() };
        prop_assert_eq!(stack(&x, &y, &options).err(), Some(Error::Cancelled));
    }
}
