use nns_rs::Stored;
use nns_rs::breaks::*;
use proptest::collection::vec;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_penalty_picks_the_best_point_of_the_path(
        rows in vec((-9.0..9.0, -9.0..9.0), 12..40),
        has_regressor: bool,
        min_size in 3_usize..6,
        penalty in 1.0..200.0,
    ) {
        let (y, x): (Vec<f64>, Vec<f64>) = rows.into_iter().unzip();
        let fit = |breaks| {
            let options = BaiPerronOptions { breaks, min_size: MinSize::Rows(min_size), ..Default::default() };
            bai_perron(&y, has_regressor.then(|| (&x).into()), &options)
        };
        let path = fit(BreakCount::Bic)?.rss_path()?.unwrap();
        let least = path.iter().zip(0..).map(|(rss, count)| rss + penalty * f64::from(count)).fold(f64::MAX, f64::min);
        let model = Segmentation::from_bytes(&fit(BreakCount::Penalty(penalty))?.to_bytes()?)?;
        prop_assert!((model.rss()? + penalty * model.breaks().len() as f64 - least).abs() < 1e-9 * least);
    }

    #[test]
    fn a_search_is_less_significant_than_its_best_position(y in vec(-9.0..9.0, 4..60)) {
        let search = sup_f_test(&y, None, &Default::default())?;
        let best = chow_test(&y, None, &[search.index])?;
        prop_assert!(search.f == best.statistic && search.pvalue >= best.pvalue * (1.0 - 1e-9));
    }
}
