use nns_rs::Stored;
use nns_rs::ndarray::Array2;
use nns_rs::regression::*;
use proptest::collection::vec;
use proptest::prelude::*;

fn rows() -> impl Strategy<Value = Vec<[f64; 3]>> {
    vec([-50.0..50.0, -50.0..50.0, -50.0..50.0], 2..50)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_curve_passes_through_its_points(rows in rows()) {
        let (x, y): (Vec<f64>, Vec<f64>) = rows.iter().map(|row| (row[0], row[1])).unzip();
        let model = regression(&x, &y, &Default::default())?;
        prop_assert_eq!(model.predict(model.points())?, model.values()?);
    }

    #[test]
    fn a_stored_model_predicts_the_same(rows in rows(), smooth: bool) {
        let x = Array2::from_shape_fn((rows.len(), 2), |(row, column)| rows[row][column]);
        let y: Vec<f64> = rows.iter().map(|row| row[2]).collect();
        let options = RegressionOptions { smooth, reduce: smooth.then_some(Reduce::All), ..Default::default() };
        let model = regression(&x, &y, &options)?;
        let loaded = Regression::from_bytes(&model.to_bytes()?)?;
        prop_assert_eq!(loaded.predict_interval(&x, 0.9)?, model.predict_interval(&x, 0.9)?);
    }

    #[test]
    fn every_path_has_a_digit_for_each_round(rows in rows(), min_size in 0..4_usize) {
        let (x, y): (Vec<f64>, Vec<f64>) = rows.iter().map(|row| (row[0], row[1])).unzip();
        let cells = partition(&x, &y, &PartitionOptions { min_size, ..Default::default() })?;
        prop_assert!(cells.paths().iter().all(|path| path.len() == cells.order()));
    }
}
