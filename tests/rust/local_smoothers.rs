use nns_rs::Stored;
use nns_rs::smoothers::*;
use proptest::collection::vec;
use proptest::prelude::*;

/// Distinct values of x, and any y.
fn rows() -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    vec((0.1..3.0, -5.0..5.0), 12..60).prop_map(|steps: Vec<(f64, f64)>| {
        let mut x = 0.0;
        let advance = |(step, y)| {
            x += step;
            (x, y)
        };
        steps.into_iter().map(advance).unzip()
    })
}

fn farthest(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |farthest, (a, b)| (a - b).abs().max(farthest))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

    #[test]
    fn local_fits_reproduce_a_line((x, _) in rows(), slope in -3.0..3.0) {
        let line: Vec<f64> = x.iter().map(|x| 1.0 + slope * x).collect();
        prop_assert!(farthest(&loess(&x, &line, &Default::default())?.fitted()?, &line) < 1e-8);
        for kernel in [Kernel::Gaussian, Kernel::Epanechnikov, Kernel::Uniform] {
            let options = KernelOptions { bandwidth: Some(vec![15.0]), kernel, ..Default::default() };
            prop_assert!(farthest(&kernel_regression(&x, &line, &options)?.fitted()?, &line) < 1e-6);
        }
    }

    #[test]
    fn npmr_at_given_tolerances_is_kernel_regression((x, y) in rows(), width in 0.5..20.0) {
        let ours = npmr(&x, &y, &NpmrOptions { tolerances: Some(vec![width]), ..Default::default() })?;
        let options = KernelOptions { bandwidth: Some(vec![width]), degree: 0, ..Default::default() };
        prop_assert!(farthest(&ours.fitted()?, &kernel_regression(&x, &y, &options)?.fitted()?) < 1e-12);
    }

    #[test]
    fn a_stored_process_is_no_less_sure_than_its_prior((x, y) in rows(), length in 0.1..50.0) {
        let options = GpOptions { length_scale: Some(vec![length]), signal: Some(2.0), noise: Some(0.5), ..Default::default() };
        let model = gaussian_process(&x, &y, &options)?;
        let band = GpModel::from_bytes(&model.to_bytes()?)?.confidence_interval(&x, 0.95)?;
        prop_assert!(farthest(&band.mean, &model.fitted()?) < 1e-12);
        prop_assert!(band.se.iter().flatten().all(|&se| se > 0.0 && se <= 0.5));
    }

    #[test]
    fn a_dearer_leaf_leaves_fewer((x, y) in rows(), alpha in 0.0..1.0) {
        let tree = |alpha| regression_tree(&x, &y, &TreeOptions { alpha: Some(alpha), min_size: 2, ..Default::default() });
        prop_assert!(tree(2.0 * alpha)?.n_leaves() <= tree(alpha)?.n_leaves());
    }

    #[test]
    fn a_distribution_function_rises_from_0_to_1((x, y) in rows()) {
        let density = kernel_density(&y, &Default::default())?;
        let points: Vec<f64> = [-1e3].into_iter().chain(x.iter().map(|x| x - 10.0)).chain([1e3]).collect();
        let shares = density.cdf(&points)?;
        prop_assert!(shares.windows(2).all(|pair| pair[1] >= pair[0] - 1e-14));
        prop_assert_eq!((shares[0], shares[points.len() - 1]), (0.0, 1.0));
    }
}
