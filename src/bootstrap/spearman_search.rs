//! Finds the point of a path that has a given Spearman correlation, a step function that costs a sort to evaluate.
//!
//! Positions run from 0 at r to 3 at −r, and are even in the angle within each leg. The arccosine of a correlation
//! is close to linear in them, so secant steps converge quickly.

use super::path::{ALIGNED, CORNERS, OPPOSITE, ORIGINAL, Path, Point, REVERSED, Trial};
use crate::numeric::scalar_search::find_root;
use crate::runtime::Result;

const TOLERANCE: f64 = 0.001;
/// A bracket this narrow holds a step that jumps over the tolerance.
const NARROWEST: f64 = 1e-9;
/// From this length on, Pearson's correlation is a good guide to the leg.
const GUIDED_FROM: usize = 100;

/// A point within the tolerance of `rho`, or else the nearest one seen.
pub(super) fn search(path: &Path, n: usize, rho: f64, measure: impl FnMut(Point) -> Result<f64>) -> Result<Trial> {
    // A little off the target: at ±1 it lies on r itself, and at 0 on a blend whose values tie in pairs.
    let aim = (rho * (1.0 - TOLERANCE / 2.0) + TOLERANCE / 16.0).acos();
    let ends = [(0.0, -aim), (3.0, std::f64::consts::PI - aim)];
    let mut search = Search { path, measure, rho, aim, ends, nearest: None };
    let pearson = |corner| path.angle(ORIGINAL, corner).cos();
    if n >= GUIDED_FROM && (pearson(REVERSED) + 0.05..pearson(ALIGNED) - 0.05).contains(&rho) {
        // A bracket inside the middle leg saves the sorts at its two corners.
        let sweep = path.angle(ALIGNED, REVERSED);
        let mut position = 1.0 + path.angle(ALIGNED, path.at_pearson(aim.cos())?) / sweep;
        for stride in [1.0, 2.0] {
            let Some(excess) = search.probe(position.clamp(1.0, 2.0))? else { break };
            position -= stride * excess / sweep;
        }
    }
    search.probe(1.0)?;
    search.probe(2.0)?;
    if !search.has_hit() {
        let [low, high] = search.ends;
        find_root(|position| search.excess(position), low, high, NARROWEST)?;
    }
    let end = if rho > 0.0 { Trial { point: ORIGINAL, value: 1.0 } } else { Trial { point: OPPOSITE, value: -1.0 } };
    Ok(search.nearest.filter(|nearest| nearest.miss(rho) <= end.miss(rho).max(TOLERANCE)).unwrap_or(end))
}

struct Search<'a, F> {
    path: &'a Path<'a>,
    measure: F,
    rho: f64,
    aim: f64,
    /// The bracket, as positions and their excesses.
    ends: [(f64, f64); 2],
    nearest: Option<Trial>,
}

impl<F: FnMut(Point) -> Result<f64>> Search<'_, F> {
    fn has_hit(&self) -> bool {
        self.nearest.is_some_and(|nearest| nearest.miss(self.rho) <= TOLERANCE)
    }

    /// How far the arccosine of the correlation at a position lies above the aim; 0 once the target is met.
    fn excess(&mut self, position: f64) -> Result<f64> {
        let point = point_at(self.path, position);
        let trial = Trial { point, value: (self.measure)(point)? };
        // Of equals the first is kept, since later ones lie so near a step that rounding could cross it.
        if self.nearest.is_none_or(|nearest| trial.miss(self.rho) < nearest.miss(self.rho)) {
            self.nearest = Some(trial);
        }
        Ok(if self.has_hit() { 0.0 } else { trial.value.acos() - self.aim })
    }

    /// Narrows the bracket at a position, unless that lies outside it or the search is over.
    fn probe(&mut self, position: f64) -> Result<Option<f64>> {
        if self.has_hit() || position <= self.ends[0].0 || position >= self.ends[1].0 {
            return Ok(None);
        }
        let excess = self.excess(position)?;
        self.ends[usize::from(excess > 0.0)] = (position, excess);
        Ok(Some(excess))
    }
}

fn point_at(path: &Path, position: f64) -> Point {
    let leg = (position as usize).min(2);
    let (from, to, turned) = (CORNERS[leg], CORNERS[leg + 1], position - leg as f64);
    let sweep = path.angle(from, to);
    let (behind, ahead) =
        ((turned * sweep).sin() * path.length(from), ((1.0 - turned) * sweep).sin() * path.length(to));
    from.towards(to, if behind + ahead > 0.0 { behind / (behind + ahead) } else { turned })
}
