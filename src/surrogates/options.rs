//! The kinds of surrogate, and the options for making and testing them.

use crate::numeric::monte_carlo::Alternative;
use crate::runtime::{Result, check, ensure};

/// A kind of surrogate, and so a null hypothesis.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// A permutation. The null: independent and identically distributed values.
    Shuffle,
    /// A rotation, then a permutation of blocks. The null: no dependence beyond their length.
    Block,
    /// A permutation of the cycles. The null: no dependence from cycle to cycle.
    Cycle,
    /// A rotation. The null, if columns are not treated jointly: they are unrelated.
    Shift,
    /// A random walk on the embedded data. The null: a periodic orbit with uncorrelated noise.
    Pseudoperiodic,
    /// A draw from a fitted autoregression. The null: that one linear Gaussian process.
    Ar,
    /// Random phases. The null: some linear Gaussian process.
    Fourier,
    /// Random phases on a Gaussian scale. The null: such a process seen through a monotone function.
    Aaft,
    /// The same null, with the values and the periodogram restored in turn until both fit.
    #[default]
    Iaaft,
}

impl Method {
    pub(super) fn is_spectral(self) -> bool {
        matches!(self, Self::Fourier | Self::Aaft | Self::Iaaft)
    }
}

/// Options of [`surrogates`](super::surrogates). One that the method does not use must stay at its default.
#[derive(Debug, Clone, PartialEq)]
pub struct SurrogateOptions {
    /// The kind of surrogate.
    pub method: Method,
    /// How many: 199.
    pub count: usize,
    /// Replicate i depends on the seed and i alone. Without one, the operating system is asked.
    pub seed: Option<u64>,
    /// The number of the first replicate, so that ranges made apart join up.
    pub first: usize,
    /// Whether the columns of a table share their random choices, which keeps their relations: true.
    pub joint: bool,
    /// The degree of a polynomial in time that is removed first; 0 for none.
    pub detrend: usize,
    /// Fourier kinds: frequencies up to this many cycles a sample keep their phases.
    pub keep: f64,
    /// IAAFT: the most rounds, 1000.
    pub max_iterations: usize,
    /// Autoregression: its order, by default chosen by AIC.
    pub order: Option<usize>,
    /// Blocks: their length, by default √n. Cycles: their length, by default from peak to peak.
    pub length: Option<usize>,
    /// Pseudoperiodic: the dimension of the embedding, 3.
    pub dimension: usize,
    /// Pseudoperiodic: its delay, by default the time scale.
    pub delay: Option<usize>,
    /// Pseudoperiodic: the reach of a jump. By default the walk follows the data a third of the time.
    pub radius: Option<f64>,
}

impl Default for SurrogateOptions {
    fn default() -> Self {
        Self {
            method: Method::default(),
            count: 199,
            seed: None,
            first: 0,
            joint: true,
            detrend: 0,
            keep: 0.0,
            max_iterations: 1000,
            order: None,
            length: None,
            dimension: 3,
            delay: None,
            radius: None,
        }
    }
}

impl SurrogateOptions {
    /// Checks all that does not depend on the values.
    pub(super) fn check(&self, rows: usize, columns: usize) -> Result<()> {
        let (method, usual) = (self.method, Self::default());
        check::at_least("count", self.count, 1)?;
        let last = self.first.saturating_add(self.count);
        ensure!(last <= isize::MAX as usize, "first + count must be at most {}", isize::MAX);
        ensure!(self.detrend <= rows - 2, "detrend must lie between 0 and {}, not {}", rows - 2, self.detrend);
        ensure!((0.0..0.5).contains(&self.keep), "keep must be at least 0 and below 0.5, not {}", self.keep);
        check::at_least("max_iterations", self.max_iterations, 1)?;
        let walks = method == Method::Pseudoperiodic;
        let uses = [
            ("keep", self.keep != usual.keep, method.is_spectral(), "'fourier', 'aaft' and 'iaaft'"),
            ("max_iterations", self.max_iterations != usual.max_iterations, method == Method::Iaaft, "'iaaft'"),
            ("order", self.order.is_some(), method == Method::Ar, "'ar'"),
            ("length", self.length.is_some(), matches!(method, Method::Block | Method::Cycle), "'block' and 'cycle'"),
            ("dimension", self.dimension != usual.dimension, walks, "'pseudoperiodic'"),
            ("delay", self.delay.is_some(), walks, "'pseudoperiodic'"),
            ("radius", self.radius.is_some(), walks, "'pseudoperiodic'"),
        ];
        for (name, is_set, is_used, users) in uses {
            ensure!(is_used || !is_set, "{name} is an option of {users} surrogates only");
        }
        let takes_one = walks || method == Method::Ar;
        ensure!(!(takes_one && self.joint && columns > 1), "this method takes one column at a time; pass joint=False");
        Ok(())
    }
}

/// Options of [`surrogate_test`](super::surrogate_test) and [`surrogate_band`](super::surrogate_band).
#[derive(Debug, Clone, PartialEq)]
pub struct TestOptions {
    /// How the surrogates are made. Here the polynomial of `detrend` is not put back.
    pub surrogates: SurrogateOptions,
    /// By default the side on which the statistic shows nonlinearity. A band ignores it.
    pub alternative: Option<Alternative>,
    /// AAFT and IAAFT: whether to test the normal scores, unless a line fits the raw values better: true.
    pub gaussianize: bool,
    /// Fourier kinds: the share of the rows that may be cut to make the ends meet: 0.1.
    pub trim: f64,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self { surrogates: SurrogateOptions::default(), alternative: None, gaussianize: true, trim: 0.1 }
    }
}
