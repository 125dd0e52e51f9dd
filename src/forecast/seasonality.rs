//! The periods at which a series repeats itself.

use serde::{Deserialize, Serialize};

use super::check_positive;
use super::history::History;
use super::season::find_season;
use crate::runtime::{Lazy, Result, Stored};
use crate::series::periods::Variation;

/// Options of [`seasonality`].
#[derive(Debug, Clone)]
pub struct SeasonalityOptions {
    /// Each of these adds its multiples on both sides of every period found.
    pub modulo: Vec<usize>,
    /// Keep those multiples alone.
    pub modulo_only: bool,
}

impl Default for SeasonalityOptions {
    fn default() -> Self {
        Self { modulo: Vec::new(), modulo_only: true }
    }
}

/// The result of [`seasonality`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Seasonality {
    periods: Vec<usize>,
    scores: Vec<f64>,
    baseline: f64,
    history: History,
    #[serde(skip)]
    season: Lazy<usize>,
}

impl Stored for Seasonality {
    const KIND: &'static str = "Seasonality";
}

/// Ranks the periods below n/2 by the coefficient of variation of the values one period apart. O(n log n).
///
/// The measure depends on the level of x and is swamped by a trend. [`Seasonality::season`] sees through one.
pub fn seasonality(x: &[f64], options: &SeasonalityOptions) -> Result<Seasonality> {
    check_positive("modulo", &options.modulo)?;
    let history = History::new(&"x", x, None)?;
    let variation = Variation::new(&history.values);
    let ranked = variation.rank(&options.modulo, options.modulo_only)?;
    let (periods, scores) = ranked.into_iter().map(|entry| (entry.period, entry.score)).unzip();
    Ok(Seasonality { periods, scores, baseline: variation.baseline, history, season: Lazy::default() })
}

impl Seasonality {
    /// The periods that vary no more than the series does, best first; period 1 if there is none.
    pub fn periods(&self) -> &[usize] {
        &self.periods
    }

    /// The coefficient of variation at each of those periods.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The first of the periods.
    pub fn best(&self) -> usize {
        self.periods[0]
    }

    /// The coefficient of variation of the whole series.
    pub fn baseline(&self) -> f64 {
        self.baseline
    }

    /// The season that [`auto_arma`](super::auto_arma) finds, up to 400, or 1 for none. It is computed at first use.
    pub fn season(&self) -> Result<usize> {
        self.season.get(|| find_season(&self.history.values)).copied()
    }
}
