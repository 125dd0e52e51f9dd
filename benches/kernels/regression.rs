use nns_rs::regression::{RegressionOptions as Options, *};

use crate::case::default;

fn classify() -> Options {
    with!(Options { task: Task::Classification })
}

cases! {
    partition(x, y) [100_000] = partition(&x, &y, &default());
    partition_halves(x, y) [100_000] = partition(&x, &y, &with!(PartitionOptions {
        split: Split::X, stop_early: false, center: (Center::Median, Center::Median)
    }));
    partition_mode(x, y) [100_000] =
        partition(&x, &y, &with!(PartitionOptions { center: (Center::Mode, Center::Mode) }));
    partition_every_value(x, y) [100_000] =
        partition(&x, &y, &with!(PartitionOptions { order: Order::Max, split: Split::X }));
    regression_curve(x, y) [100_000] = regression(&x, &y, &default()) => predict(&x);
    regression_mean(x, y) [100_000] = regression(&x, &y, &with!(Options { center: Center::Mean })) => predict(&x);
    regression_mode(x, y) [100_000] = regression(&x, &y, &with!(Options { center: Center::Mode })) => predict(&x);
    regression_every_value(x, y) [100_000] = regression(&x, &y, &with!(Options { order: Order::Max })) => predict(&x);
    regression_smooth(x, y) [100_000] = regression(&x, &y, &with!(Options { smooth: true })) => predict(&x);
    regression_class_curve(x, y = labels(3)) [100_000] = regression(&x, &y, &classify())
        => predict(&x) => predict_proba(&x);
    regression_index(x = table(5), y) [30_000] =
        regression(&x, &y, &with!(Options { reduce: Some(Reduce::Correlation) })) => predict(&x);
    regression_every_weight(x = table(3), y) [20_000] =
        regression(&x, &y, &with!(Options { reduce: Some(Reduce::All), lag: 2 })) => predict(&x);
    regression_grid(x = table(3), y) [4_000] = regression(&x, &y, &default()) => predict(&x);
    regression_class_grid(x = table(3), y = labels(3)) [4_000] = regression(&x, &y, &classify()) => predict(&x);
    regression_nearest_row(x = table(3), y) [4_000] =
        regression(&x, &y, &with!(Options { order: Order::Max, metric: Metric::Euclidean })) => predict(&x);
    regression_wide_grid(x = table(12), y) [1_500] =
        regression(&x, &y, &with!(Options { metric: Metric::Manhattan })) => predict(&x);
    regression_hamming(x = table(3), y) [1_500] =
        regression(&x, &y, &with!(Options { metric: Metric::Hamming })) => predict(&x);
    cdf_hazard(x) [100_000] = hazard(&x, &default());
    cdf_joint_hazard(x = table(2)) [5_000] = hazard(&x, &default());

    // Cross-validation is done once, at first use, so each timing needs a new model.
    regression_and_interval(x, y) [30_000] = regression(&x, &y, &default())?.predict_interval(&x, 0.95);
}
