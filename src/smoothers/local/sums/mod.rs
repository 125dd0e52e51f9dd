//! The weighted sums behind local fits and densities.

mod anchor;
pub(super) mod design;
pub(super) mod exponential;
pub(super) mod gauss_transform;
pub(super) mod powers;
pub(super) mod profile;
pub(super) mod sites;
pub(super) mod slider;
pub(super) mod window;

/// No point is taken to be more bandwidths away than this, which keeps squares and products finite.
const FARTHEST: f64 = 1e100;

/// 1/`bandwidth`, or less if rows that are `range` apart would then be more than [`FARTHEST`] apart.
fn per_bandwidth(bandwidth: f64, range: f64) -> f64 {
    sites::reciprocal(bandwidth).min(FARTHEST / range)
}
