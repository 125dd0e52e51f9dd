use nns_rs::Result;
use nns_rs::ensembles::*;
use nns_rs::regression::{Reduce, Task};

use crate::case::default;

fn mean_absolute_error(actual: &[f64], predicted: &[f64]) -> Result<f64> {
    Ok(actual.iter().zip(predicted).map(|(a, p)| (a - p).abs()).sum::<f64>() / actual.len() as f64)
}

fn classify() -> StackOptions<'static> {
    with!(StackOptions { task: Task::Classification })
}

cases! {
    stack(x = table(4), y) [50, 1_000] = stack(&x, &y, &default()) => predict(&x) => predict_interval(&x, 0.95);
    stack_one_column(x, y) [50, 1_000] =
        stack(&x, &y, &with!(StackOptions { validation: Validation::Holdout { share: 0.3, repeats: 2 } }))
        => predict(&x);
    stack_series(x = table(3), y) [50, 1_000] = stack(&x, &y, &with!(StackOptions {
        validation: Validation::Horizon { rows: 2, blocks: 5 }, reduce: Reduce::All
    })) => predict(&x);
    stack_loss(x = table(3), y) [50, 1_000] = stack(&x, &y, &with!(StackOptions {
        members: vec![Member::Grid, Member::Index], loss: Some(Loss(&mean_absolute_error))
    })) => predict(&x);
    stack_classes(x = table(3), y = labels(3)) [50, 1_000] =
        stack(&x, &y, &StackOptions { balance: true, ..classify() }) => predict(&x) => predict_proba(&x);
    stack_cutoff(x = table(3), y = labels(2)) [50, 1_000] =
        stack(&x, &y, &StackOptions { cutoff: Cutoff::Auto, ..classify() }) => predict(&x);
    boost(x = table(3), y) [50, 300] = boost(&x, &y, &with!(BoostOptions { epochs: 3 })) => predict(&x);
    boost_search(x = table(5), y = labels(3)) [50, 300] = boost(&x, &y, &with!(BoostOptions {
        trials: 12, epochs: 2, stack: StackOptions { validation: Validation::Folds(3), ..classify() }
    })) => predict(&x);
}
