//! One replicate: draw, aim, set the spread, rebuild the series, and clip.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::density::Density;
use super::path::{ALIGNED, OPPOSITE, Path, Point, REVERSED};
use super::series::{Ranking, Series};
use super::{Anchor, MebootOptions, Metric, Spread, nns_search, spearman_search};
use crate::numeric::random::{Stream, shuffle};
use crate::numeric::sum::{dot, min_max, plain_mean, squares_about};
use crate::runtime::{Result, check, ensure, invalid, memory, progress};

/// The degenerate draws after which a series is given up.
const MAX_DRAWS: usize = 100;
/// The draws that the search for an NNS measure may use.
const NNS_DRAWS: usize = 4;

/// The buffers of one thread. All but `drawn` are in the order of the residuals.
pub(super) struct Workspace {
    drawn: Vec<f64>,
    aligned: Vec<f64>,
    reversed: Vec<f64>,
    /// The movements of the replicate.
    chosen: Vec<f64>,
    /// The best movements so far, while another draw is tried.
    spare: Vec<f64>,
    ranking: Ranking,
}

impl Workspace {
    pub(super) fn new(n: usize) -> Result<Self> {
        let buffer = || memory::zeros(n);
        let (drawn, aligned, reversed, chosen, spare) = (buffer()?, buffer()?, buffer()?, buffer()?, buffer()?);
        Ok(Self { drawn, aligned, reversed, chosen, spare, ranking: Ranking::default() })
    }
}

/// What all replicates of one series share.
pub(super) struct Sampler<'a> {
    name: String,
    pub(super) series: Series,
    density: Density,
    /// If residuals tie, the ranks in a draw that each one takes in e and in m, so that they stay tied.
    picks: Option<Vec<[u32; 2]>>,
    options: &'a MebootOptions,
}

/// The movements that were chosen, which lie in the workspace.
#[derive(Clone, Copy)]
struct Choice {
    achieved: Option<f64>,
    /// The root sum of squares that `Spread::Draw` asks for.
    drawn_length: Option<f64>,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(name: String, x: &[f64], options: &'a MebootOptions) -> Result<Self> {
        let series = Series::new(&name, x, options.detrend, options.metric)?;
        let middle = (series.len() - 1) as f64 / 2.0;
        let picks = series.ranks.iter().map(|rank| [(middle + rank) as u32, (middle - rank) as u32]);
        let has_ties = series.ranks.windows(2).any(|pair| pair[0] == pair[1]);
        let picks = has_ties.then(|| memory::collect(picks)).transpose()?;
        Ok(Self { name, density: Density::new(&series, options)?, series, picks, options })
    }

    /// Writes a replicate. Given a target, it returns the metric that was achieved.
    pub(super) fn replicate(
        &self,
        mut stream: Stream,
        rho: Option<f64>,
        workspace: &mut Workspace,
        replicate: &mut [f64],
    ) -> Result<Option<f64>> {
        // These come first, so that they do not depend on how many draws the aiming takes.
        let (level_noise, widening) = (stream.sample(StandardNormal), stream.random_range(1.0..=1.05));
        let Choice { achieved, drawn_length } = self.choose(&mut stream, rho, workspace)?;
        let Workspace { chosen, ranking, .. } = workspace;
        let (own, original) = (dot(chosen, chosen).sqrt(), self.series.length);
        let length = match self.options.spread {
            // At r itself, rounding must not decide.
            Spread::Expand if own >= original * (1.0 - 1e-12) => own.max(original),
            Spread::Expand => original * widening,
            Spread::Exact | Spread::Draw => drawn_length.unwrap_or(original),
        };
        self.rebuild(chosen, length / own, level_noise, replicate);
        let is_clipped = self.clip(replicate)?;
        match achieved {
            Some(_) if is_clipped => self.series.measure_finished(replicate, chosen, ranking).map(Some),
            _ => Ok(achieved),
        }
    }

    fn choose(&self, stream: &mut Stream, rho: Option<f64>, workspace: &mut Workspace) -> Result<Choice> {
        let mut choice = self.attempt(stream, rho, workspace)?;
        if let (Some(rho), Metric::NnsCorrelation | Metric::NnsDependence) = (rho, self.options.metric) {
            let miss = |choice: Choice| choice.achieved.map_or(0.0, |value| (value - rho).abs());
            for _ in 1..NNS_DRAWS {
                if miss(choice) <= nns_search::TOLERANCE {
                    break;
                }
                std::mem::swap(&mut workspace.chosen, &mut workspace.spare);
                let next = self.attempt(stream, Some(rho), workspace)?;
                if miss(next) < miss(choice) {
                    choice = next;
                } else {
                    std::mem::swap(&mut workspace.chosen, &mut workspace.spare);
                }
            }
        }
        Ok(choice)
    }

    /// Draws until the path is sound, and aims along it.
    fn attempt(&self, stream: &mut Stream, rho: Option<f64>, workspace: &mut Workspace) -> Result<Choice> {
        let Workspace { drawn, aligned, reversed, chosen, ranking, .. } = workspace;
        for _ in 0..MAX_DRAWS {
            self.density.draw(stream, drawn);
            let aligned = self.arrange(drawn, aligned, reversed);
            let mut path = Path::new(&self.series, aligned, reversed);
            if path.is_degenerate() {
                progress::checkpoint()?;
                continue;
            }
            if rho.is_some() && self.options.metric == Metric::NnsDependence {
                // Every blend of e and m is nearly a function of r, so only noise can lower the dependence.
                reversed.copy_from_slice(drawn);
                shuffle(stream, reversed);
                path = Path::new(&self.series, aligned, reversed);
            }
            let (point, achieved) = rho.map_or(Ok((ALIGNED, None)), |rho| self.aim(&path, rho, chosen, ranking))?;
            path.write(point, chosen);
            let drawn_length = || squares_about(drawn, plain_mean(drawn)).sqrt();
            return Ok(Choice { achieved, drawn_length: (self.options.spread == Spread::Draw).then(drawn_length) });
        }
        let what = if self.series.detrended { "about its trend" } else { "(try detrend=1)" };
        Err(invalid!("{} has too few distinct values {what}: {MAX_DRAWS} draws gave no new pattern", self.name))
    }

    /// Fills `reversed` with m, and returns e, both before flattening.
    fn arrange<'b>(&self, drawn: &'b [f64], aligned: &'b mut [f64], reversed: &mut [f64]) -> &'b [f64] {
        let Some(picks) = &self.picks else {
            reversed.iter_mut().zip(drawn.iter().rev()).for_each(|(slot, &value)| *slot = value);
            return drawn;
        };
        for ((e, m), pick) in aligned.iter_mut().zip(reversed).zip(picks) {
            [*e, *m] = pick.map(|rank| drawn[rank as usize]);
        }
        aligned
    }

    fn aim(&self, path: &Path, rho: f64, blend: &mut [f64], ranking: &mut Ranking) -> Result<(Point, Option<f64>)> {
        let mut measure = |point| {
            progress::checkpoint()?;
            path.write(point, blend);
            self.series.measure(blend, ranking)
        };
        let trial = match self.options.metric {
            Metric::Pearson => {
                let point = path.at_pearson(rho)?;
                return Ok((point, Some(measure(point)?)));
            }
            Metric::Spearman => spearman_search::search(path, self.series.len(), rho, measure)?,
            Metric::NnsCorrelation => nns_search::search(rho, &[REVERSED, OPPOSITE], measure)?,
            Metric::NnsDependence => nns_search::search(rho, &[REVERSED], measure)?,
        };
        Ok((trial.point, Some(trial.value)))
    }

    /// Puts the movements back in time order, on the trend and the level.
    fn rebuild(&self, movements: &[f64], stretch: f64, level_noise: f64, replicate: &mut [f64]) {
        let (series, options, n) = (&self.series, self.options, replicate.len() as f64);
        let (unit, slope, mean) =
            (1.0 / series.line.centering.factor, series.line.slope(), series.line.centering.mean());
        let drift = options.drift.unwrap_or(slope * options.drift_scale.unwrap_or(1.0));
        let turn = if options.anchor == Anchor::Start { (drift - slope) * (n + 1.0) / 2.0 } else { 0.0 };
        let offset = level_noise * series.length / (n * (n - 1.0)).sqrt() * unit + turn;
        let middle = (n - 1.0) / 2.0;
        for ((value, &place), t) in replicate.iter_mut().zip(&series.places).zip(0_u32..) {
            *value = movements[place as usize] * stretch * unit + offset + drift * (f64::from(t) - middle) + mean;
        }
    }

    /// Whether any value had to be clipped.
    fn clip(&self, replicate: &mut [f64]) -> Result<bool> {
        let ((low, high), name) = (self.options.limits(), &self.name);
        ensure!(check::all_finite(replicate), "a replicate of {name} overflows: scale the data or the drift down");
        let is_clipped = self.options.bounds != (None, None) && {
            let (least, greatest) = min_max(replicate);
            least < low || greatest > high
        };
        if is_clipped {
            replicate.iter_mut().for_each(|value| *value = value.clamp(low, high));
        }
        Ok(is_clipped)
    }
}
