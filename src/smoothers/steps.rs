//! Step functions.

use serde::{Deserialize, Serialize};

use super::spline::curve::map_rows;
use super::spline::locator::Locator;
use super::{Bands, Smoother, Training};
use crate::breaks::mean_partitions;
use crate::numeric::quantile::{interpolate, of_sorted};
use crate::numeric::search::first_least;
use crate::numeric::sort::{Sorted, argsort};
use crate::numeric::sum::{mean, squares_about};
use crate::runtime::{Columns, Result, Stored, Table, check, ensure, invalid, memory, parallel, pass};
use crate::series::Criteria;

const MOST_SEARCHED: usize = 20;

/// Where steps or the pieces of a spline meet.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Cuts<'a> {
    /// As many as a criterion chooses.
    #[default]
    Chosen,
    /// This many.
    Count(usize),
    /// At these ascending values of x.
    At(&'a [f64]),
}

/// How [`step_regression`] places a number of cuts c.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Placement {
    /// Where the RSS is least, midway between distinct values of x.
    #[default]
    Optimal,
    /// At the quantiles j/(c + 1) of x.
    Quantile,
    /// Evenly over the range of x.
    Uniform,
}

/// The options of [`step_regression`].
#[derive(Debug, Clone, Copy)]
pub struct StepOptions<'a> {
    /// By default up to 20: as many as minimise n·ln RSS + 3c·ln n if they are optimal, and else the BIC.
    pub cuts: Cuts<'a>,
    /// How cuts that are not given are placed.
    pub placement: Placement,
    /// The fewest rows between optimal cuts. The default is 5.
    pub min_size: usize,
}

impl Default for StepOptions<'_> {
    fn default() -> Self {
        Self { cuts: Cuts::Chosen, placement: Placement::Optimal, min_size: 5 }
    }
}

/// The mean of y between cuts in x. A value equal to a cut belongs to the step on its right.
///
/// The cost is a sort, and for c optimal cuts about O(c·n·log n) on noisy data and O(c·n²) at worst.
pub fn step_regression<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &StepOptions) -> Result<StepModel> {
    fit(x.into(), y, options)
}

fn fit(x: Table, y: &[f64], options: &StepOptions) -> Result<StepModel> {
    let (training, _) = Training::of_curve(x, y, None, 2)?;
    check::at_least("min_size", options.min_size, 1)?;
    let Sorted { values: x, order } = argsort(&training.columns[0])?;
    let y = pass::map(&order, |row| training.units.standardize(y[row as usize]))?;
    let (rows, n) = (Rows { x, y }, training.count);
    let steps = match (options.cuts, options.placement) {
        (Cuts::At(cuts), _) => {
            check::finite("cuts", cuts)?;
            ensure!(cuts.is_sorted_by(|a, b| a < b), "cuts must be in strictly ascending order");
            rows.steps(pass::copy(cuts)?)?
        }
        (Cuts::Count(count), _) if count >= n => return Err(invalid!("cuts must be fewer than the {n} rows")),
        (Cuts::Count(count), Placement::Optimal) => {
            let (size, mut candidates) = (options.min_size, rows.optimal_cuts(count, options.min_size)?);
            let most = candidates.len() - 1;
            ensure!(most == count, "x has room for {most} cuts with min_size={size} rows a step, not {count}");
            rows.steps(candidates.swap_remove(count))?
        }
        (Cuts::Count(count), placement) => rows.steps(rows.fixed_cuts(count, placement))?,
        (Cuts::Chosen, placement) => {
            let most = MOST_SEARCHED.min(n - 1);
            // An optimal cut costs more than its level, since its place was fitted too.
            let (candidates, price) = match placement {
                Placement::Optimal => (rows.optimal_cuts(most, options.min_size)?, 3),
                _ => ((0..=most).map(|count| rows.fixed_cuts(count, placement)).collect(), 1),
            };
            let fits = parallel::map(candidates.len(), n, |at| Ok(rows.steps(candidates[at].clone()).ok()))?;
            let mut fits: Vec<Steps> = fits.into_iter().flatten().collect();
            let score = |steps: &Steps| {
                Criteria::of_least_squares(training.significant(steps.rss), 1.0, (price * steps.sizes.len()) as f64, n)
            };
            fits.swap_remove(first_least(&fits.iter().map(|steps| score(steps).bic).collect::<Vec<_>>()))
        }
    };
    let levels = steps.means.iter().map(|&mean| training.units.restore(mean)).collect();
    Ok(StepModel { training, cuts: steps.cuts.into(), levels, sizes: steps.sizes })
}

/// The rows in ascending order of x, with y in standard units.
struct Rows {
    x: Vec<f64>,
    y: Vec<f64>,
}

#[derive(Default)]
struct Steps {
    cuts: Vec<f64>,
    means: Vec<f64>,
    sizes: Vec<usize>,
    rss: f64,
}

impl Rows {
    /// The fit on these cuts. An empty step is an error.
    fn steps(&self, cuts: Vec<f64>) -> Result<Steps> {
        let (mut steps, mut start) = (Steps::default(), 0);
        for &cut in cuts.iter().chain(&[f64::INFINITY]) {
            let end = self.x.partition_point(|&x| x < cut);
            ensure!(start < end, "the step that ends at {cut} is empty: use fewer cuts, or optimal ones");
            let level = mean(&self.y[start..end]);
            steps.means.push(level);
            steps.sizes.push(end - start);
            steps.rss += squares_about(&self.y[start..end], level);
            start = end;
        }
        Ok(Steps { cuts, ..steps })
    }

    fn fixed_cuts(&self, count: usize, placement: Placement) -> Vec<f64> {
        let place = |share: f64| match placement {
            Placement::Quantile => of_sorted(&self.x, share),
            _ => interpolate(self.x[0], self.x[self.x.len() - 1], share),
        };
        (1..=count).map(|j| place(j as f64 / (count + 1) as f64)).collect()
    }

    /// The best 0, 1, …, `most` cuts, as far as there is room.
    fn optimal_cuts(&self, most: usize, min_size: usize) -> Result<Vec<Vec<f64>>> {
        let x = &self.x;
        if x.len() / 2 < min_size {
            return Ok(vec![Vec::new()]);
        }
        let allowed = memory::collect((0..x.len()).map(|row| row == 0 || x[row - 1] < x[row]))?;
        let allowed = allowed.contains(&false).then_some(allowed.as_slice());
        // Between neighbouring floats the midpoint may round down, to the wrong side.
        let cut_before = |&row: &usize| x[row - 1].midpoint(x[row]).max(x[row - 1].next_up());
        let partitions = mean_partitions(&self.y, allowed, min_size, most)?;
        Ok(partitions.iter().map(|partition| partition.breaks.iter().map(cut_before).collect()).collect())
    }
}

/// A fitted [`step_regression`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepModel {
    training: Training,
    cuts: Locator,
    levels: Vec<f64>,
    sizes: Vec<usize>,
}

impl Stored for StepModel {
    const KIND: &'static str = "StepModel";
}

impl StepModel {
    /// The cuts, ascending.
    pub fn cuts(&self) -> &[f64] {
        self.cuts.cuts()
    }

    /// The mean of y on each step.
    pub fn levels(&self) -> &[f64] {
        &self.levels
    }

    /// The number of rows on each step.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    fn look_up(&self, x: &[f64], by_step: &[f64]) -> Result<Vec<f64>> {
        map_rows(x, 2, &|x, values| {
            values.iter_mut().zip(x).for_each(|(value, &x)| *value = by_step[self.cuts.locate(x)]);
        })
    }
}

impl Smoother for StepModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        self.look_up(&x[0], &self.levels)
    }

    fn edf(&self) -> Result<f64> {
        Ok(self.levels.len() as f64)
    }
}

impl Bands for StepModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        let sigma = self.sigma()?;
        let errors: Vec<f64> = self.sizes.iter().map(|&size| sigma / (size as f64).sqrt()).collect();
        Ok((self.evaluate(x)?, self.look_up(&x[0], &errors)?))
    }
}
