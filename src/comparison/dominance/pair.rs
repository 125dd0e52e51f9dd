//! Dominance between two samples.

use serde::{Deserialize, Serialize};

use super::order::{Outline, Sample};
use super::{DominanceOptions, Form};
use crate::comparison::samples::{checked_pair, sort_pair};
use crate::moments::{Side, Statistic, Target, partial_moments};
use crate::numeric::quantile::interpolate;
use crate::numeric::sort::{sort_in_parallel, sorted};
use crate::numeric::sum::min_max;
use crate::runtime::{Result, Stored};

/// Whether x stochastically dominates y. O(n log n), or O(n) if the minima, maxima or means say no.
///
/// With L_d the lower partial moment, x is at least as good as y if at every real target its curve is no higher:
/// the distribution function at degree 1, L₁ at degree 2, and L₂ at degree 3, where its mean must be no lower too.
/// It dominates if the reverse does not also hold. Differences of the size of rounding errors count for nothing.
pub fn dominates(x: &[f64], y: &[f64], options: &DominanceOptions) -> Result<bool> {
    let form = Form::of(options)?;
    let [mut x, mut y] = checked_pair(x, y, options.nan_policy)?;
    if !Outline::of(&x).may_dominate(&Outline::of(&y), form) {
        return Ok(false);
    }
    sort_pair(&mut x, &mut y)?;
    Sample::new(&x).dominates(&Sample::new(&y), form)
}

/// Which of two samples [`dominates`] the other, with their curves.
pub fn dominance(x: &[f64], y: &[f64], options: &DominanceOptions) -> Result<Dominance> {
    let form = Form::of(options)?;
    let [mut x, mut y] = checked_pair(x, y, options.nan_policy)?;
    let (of_x, of_y) = (Outline::of(&x), Outline::of(&y));
    let mut direction = 0;
    if of_x.may_dominate(&of_y, form) || of_y.may_dominate(&of_x, form) {
        sort_pair(&mut x, &mut y)?;
        let (x, y) = (Sample::new(&x), Sample::new(&y));
        direction = i8::from(x.dominates(&y, form)?) - i8::from(y.dominates(&x, form)?);
    }
    Ok(Dominance { direction, form, x, y })
}

/// The verdict on two samples. It keeps a copy of them for its curves.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dominance {
    direction: i8,
    form: Form,
    x: Vec<f64>,
    y: Vec<f64>,
}

/// The curves that dominance compares. The lower one is the better.
#[derive(Debug, Clone, PartialEq)]
pub struct Curves {
    /// The targets, distinct and ascending.
    pub targets: Vec<f64>,
    /// The curve of x at the targets.
    pub x: Vec<f64>,
    /// The curve of y at the targets.
    pub y: Vec<f64>,
}

impl Dominance {
    /// 1 if x dominates, −1 if y does, and otherwise 0.
    pub fn direction(&self) -> i8 {
        self.direction
    }

    /// Both curves at the pooled values. O(n log n).
    pub fn curves(&self) -> Result<Curves> {
        self.curves_at([self.x.as_slice(), &self.y].concat())
    }

    /// Both curves at the pooled values and on an even grid, which shows how they bend between few values.
    pub fn fine_curves(&self) -> Result<Curves> {
        const STEPS: u32 = 400;
        let mut targets = [self.x.as_slice(), &self.y].concat();
        let (low, high) = min_max(&targets);
        targets.extend((1..STEPS).map(|step| interpolate(low, high, f64::from(step) / f64::from(STEPS))));
        self.curves_at(targets)
    }

    fn curves_at(&self, mut targets: Vec<f64>) -> Result<Curves> {
        sort_in_parallel(&mut targets)?;
        targets.dedup();
        let (statistic, degree) = match self.form {
            Form::Continuous => (Statistic::Ratio(Side::Lower), 1.0),
            form => (Statistic::Moment(Side::Lower), (form.degree() - 1) as f64),
        };
        let curve = |values: &[f64]| {
            let column =
                partial_moments(statistic, degree, Target::each(&targets), &sorted(values)?, &Default::default());
            column.map(|column| column.into_iter().collect())
        };
        let (x, y) = (curve(&self.x)?, curve(&self.y)?);
        Ok(Curves { targets, x, y })
    }
}

impl Stored for Dominance {
    const KIND: &'static str = "Dominance";
}
