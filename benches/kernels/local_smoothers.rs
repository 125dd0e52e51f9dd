use nns_rs::Result;
use nns_rs::smoothers::*;

use crate::case::{default, keep};

fn given(bandwidth: f64, kernel: Kernel) -> KernelOptions {
    with!(KernelOptions { bandwidth: Some(vec![bandwidth]), kernel })
}

fn density_values(x: &[f64], options: &DensityOptions) -> Result<()> {
    let density = kernel_density(x, options)?;
    keep((density.pdf(x)?, density.cdf(x)?, density.grid(512)?));
    Ok(())
}

cases! {
    loess(x, y) [30_000] = loess(&x, &y, &default()) => predict(&x) => confidence_interval(&x, 0.95);
    loess_robust(x, y, weights = cycle(0, 3)) [10_000] =
        loess(&x, &y, &with!(LoessOptions { degree: 1, robust: true, weights: Some(&weights) })) => predict(&x);
    loess_aicc(x, y) [5_000] = loess(&x, &y, &with!(LoessOptions { span: Span::Aicc })) => predict(&x);
    loess_table(x = table(2), y) [800] = loess(&x, &y, &default()) => predict(&x);
    kernel_regression(x, y) [2_000] = kernel_regression(&x, &y, &default()) => predict(&x);
    kernel_regression_given(x, y) [50_000] = kernel_regression(&x, &y, &given(0.2, Kernel::Gaussian)) => predict(&x);
    kernel_regression_epanechnikov(x, y) [30_000] =
        kernel_regression(&x, &y, &given(0.2, Kernel::Epanechnikov)) => predict(&x);
    kernel_regression_table(x = table(2), y) [50, 300] = kernel_regression(&x, &y, &default()) => predict(&x);
    kernel_regression_uniform_table(x = table(3), y) [800] =
        kernel_regression(&x, &y, &KernelOptions { degree: 0, ..given(1.0, Kernel::Uniform) }) => predict(&x);
    npmr(x = table(3), y) [50, 200] = npmr(&x, &y, &default()) => predict(&x);
    npmr_logistic(x, y = labels(2)) [50, 150] =
        npmr(&x, &y, &with!(NpmrOptions { model: LocalModel::Logistic })) => predict(&x);
    gaussian_process(x, y) [10_000] = gaussian_process(&x, &y, &default()) => predict(&x);
    gaussian_process_table(x = table(2), y) [40, 150] =
        gaussian_process(&x, &y, &with!(GpOptions { kernel: Covariance::Rbf })) => predict(&x);
    regression_tree(x = table(3), y) [5_000] = regression_tree(&x, &y, &default()) => predict(&x);
    regression_tree_responses(x = table(3), y = table(2)) [20_000] =
        regression_tree(&x, &y, &with!(TreeOptions { alpha: Some(0.0) })) => predict(&x);
    kernel_density(x) [500_000] = kernel_density(&x, &default());
    kernel_density_table(x = table(2), weights = cycle(0, 3)) [100_000] =
        kernel_density(&x, &with!(DensityOptions { weights: Some(&weights) }));
    kernel_density_three_columns(x = table(3)) [100_000] = kernel_density(&x, &default()) => sample(x.nrows(), Some(1));
    Density(x) [50_000] = density_values(&x, &default());
    Density_epanechnikov(x) [30_000] = density_values(&x, &with!(DensityOptions {
        bandwidth: Some(Bandwidth::Silverman), kernel: Kernel::Epanechnikov
    }));
    Density_table(x = table(3)) [1_500] = kernel_density(&x, &default())?.pdf(&x);

    // These models put off their work until first use, so each timing needs a new one.
    loess_and_r2(x, y) [30_000] = loess(&x, &y, &default())?.r2();
    kernel_regression_and_r2(x, y) [50_000] = kernel_regression(&x, &y, &given(0.2, Kernel::Gaussian))?.r2();
}
