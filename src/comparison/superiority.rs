//! Stochastic superiority, with the interval and test of Brunner and Munzel (2000).

use super::samples::{checked_pair, sort_pair};
use crate::numeric::distributions::{normal_cdf, normal_critical, student_critical, student_survival};
use crate::runtime::{NanPolicy, Result, check, ensure, parallel};

/// Options of [`superiority`].
#[derive(Debug, Clone, Copy)]
pub struct SuperiorityOptions {
    /// The coverage of the interval.
    pub level: f64,
    /// What to do with NaN and infinite values. They are omitted sample by sample.
    pub nan_policy: NanPolicy,
}

impl Default for SuperiorityOptions {
    fn default() -> Self {
        Self { level: 0.95, nan_policy: NanPolicy::Raise }
    }
}

/// How often a value of x beats a value of y.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Superiority {
    /// P* = `greater` + `tied`/2.
    pub statistic: f64,
    /// The share of pairs with x > y.
    pub greater: f64,
    /// The share of pairs with x = y.
    pub tied: f64,
    /// The share of pairs with x < y.
    pub less: f64,
    /// The lower bound of P*.
    pub lower: f64,
    /// The upper bound of P*.
    pub upper: f64,
    /// The coverage of the bounds.
    pub level: f64,
    /// The two-sided p-value of P* = 1/2.
    pub pvalue: f64,
}

/// P* = P(x > y) + P(x = y)/2 over all pairs of two independent samples. O(n log n).
///
/// The interval is Brunner and Munzel's on the logit scale. Where their variance is 0 or undefined, it is Wilson's
/// for a proportion of min(n, m) trials.
pub fn superiority(x: &[f64], y: &[f64], options: &SuperiorityOptions) -> Result<Superiority> {
    let level = options.level;
    check::level(level)?;
    ensure!(x.len().max(y.len()) <= MAX_VALUES, "x and y may each hold at most {MAX_VALUES} values");
    let [mut x, mut y] = checked_pair(x, y, options.nan_policy)?;
    sort_pair(&mut x, &mut y)?;
    let Tally { of_x, of_y, tied } = Tally::of(&x, &y)?;
    let (n, m) = (x.len(), y.len());
    let share = |doubled: u64| doubled as f64 / (2 * n as u64 * m as u64) as f64;
    let (statistic, complement) = (share(of_x.sum), share(of_y.sum));
    let (a, b) = (of_x.variance_of_mean(n, m), of_y.variance_of_mean(m, n));
    let distance = (statistic - complement).abs() / 2.0;
    let (lower, upper, pvalue) = if a + b > 0.0 {
        let (error, degrees) = ((a + b).sqrt(), (a + b).powi(2) / (a * a / (n - 1) as f64 + b * b / (m - 1) as f64));
        let reach = student_critical(level, degrees) * error / (statistic * complement);
        let bound = |reach: f64| statistic / (statistic + complement * reach.exp());
        (bound(reach), bound(-reach), 2.0 * student_survival(distance / error, degrees))
    } else {
        let trials = n.min(m) as f64;
        let (lower, upper) = wilson(statistic, trials, level);
        (lower, upper, 2.0 * normal_cdf(-2.0 * distance * trials.sqrt()))
    };
    Ok(Superiority {
        statistic,
        greater: share(of_x.sum - tied),
        tied: share(2 * tied),
        less: share(of_y.sum - tied),
        lower: lower.clamp(0.0, statistic),
        upper: upper.clamp(statistic, 1.0),
        level,
        pvalue,
    })
}

/// The square of a doubled placement must fit in 64 bits.
const MAX_VALUES: usize = (1 << 31) - 1;

fn wilson(share: f64, trials: f64, level: f64) -> (f64, f64) {
    let pull = normal_critical(level).powi(2) / trials;
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    let bound = |reach: f64| (share + pull / 2.0 + reach) / (1.0 + pull);
    (bound(-reach), bound(reach))
}

/// Exact sums of one sample's doubled placements: twice the other's values below, plus those equal.
#[derive(Clone, Copy, Default)]
struct Placements {
    sum: u64,
    squares: u128,
}

impl Placements {
    #[inline(always)]
    fn add(&mut self, doubled: usize, count: usize) {
        let doubled = doubled as u64;
        self.sum += doubled * count as u64;
        self.squares += u128::from(doubled * doubled) * count as u128;
    }

    fn plus(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares }
    }

    /// The sample variance of the placements, as shares of `others`, over `count`. It is NaN for a single value.
    fn variance_of_mean(self, count: usize, others: usize) -> f64 {
        let spread = count as u128 * self.squares - u128::from(self.sum).pow(2);
        spread as f64 / (2.0 * count as f64 * others as f64).powi(2) / (count - 1) as f64
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    of_x: Placements,
    of_y: Placements,
    tied: u64,
}

impl Tally {
    /// Merges two sorted samples, in pieces cut at values of the longer one so that no tie is parted.
    fn of(x: &[f64], y: &[f64]) -> Result<Self> {
        const PIECE: usize = 1 << 14;
        let longer = if x.len() < y.len() { y } else { x };
        let cut = |piece: usize| {
            let value =
                if piece == 0 { f64::NEG_INFINITY } else { *longer.get(piece * PIECE).unwrap_or(&f64::INFINITY) };
            (x.partition_point(|&v| v < value), y.partition_point(|&v| v < value))
        };
        let pieces = parallel::map(longer.len().div_ceil(PIECE), 6 * PIECE, |piece| {
            let (i, j) = cut(piece + 1);
            Ok(Self::of_piece(&x[..i], &y[..j], cut(piece)))
        })?;
        Ok(pieces.into_iter().fold(Self::default(), |all, piece| Self {
            of_x: all.of_x.plus(piece.of_x),
            of_y: all.of_y.plus(piece.of_y),
            tied: all.tied + piece.tied,
        }))
    }

    fn of_piece(x: &[f64], y: &[f64], (mut i, mut j): (usize, usize)) -> Self {
        let mut tally = Self::default();
        while let (Some(&a), Some(&b)) = (x.get(i), y.get(j)) {
            if a == b {
                let run = |rest: &[f64]| rest.iter().take_while(|&&value| value == a).count();
                let (in_x, in_y) = (run(&x[i..]), run(&y[j..]));
                tally.of_x.add(2 * j + in_y, in_x);
                tally.of_y.add(2 * i + in_x, in_y);
                tally.tied += in_x as u64 * in_y as u64;
                (i, j) = (i + in_x, j + in_y);
            } else {
                // Which sample comes next cannot be predicted, so this must not branch.
                let from_x = usize::from(a < b);
                tally.of_x.add(2 * j * from_x, 1);
                tally.of_y.add(2 * i * (1 - from_x), 1);
                (i, j) = (i + from_x, j + 1 - from_x);
            }
        }
        tally.of_x.add(2 * j, x.len() - i);
        tally.of_y.add(2 * i, y.len() - j);
        tally
    }
}
