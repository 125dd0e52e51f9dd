//! What all spline fits stand on: B-splines, piecewise polynomials and banded least squares.

pub(super) mod band;
pub(super) mod basis;
pub(super) mod cubic;
pub(super) mod curve;
pub(super) mod lanes;
pub(super) mod locator;
pub(super) mod reduction;

/// The highest degree of a spline.
pub(super) const MAX_DEGREE: usize = 15;

/// Evaluates an expression with a constant `W` that is above the degree, so that its loops unroll.
macro_rules! with_width {
    ($degree:expr, $width:ident => $work:expr) => {
        match $degree {
            0..4 => $crate::smoothers::spline::with_width!(@ 4, $width, $work),
            4..8 => $crate::smoothers::spline::with_width!(@ 8, $width, $work),
            _ => $crate::smoothers::spline::with_width!(@ $crate::smoothers::spline::MAX_DEGREE + 1, $width, $work),
        }
    };
    (@ $value:expr, $width:ident, $work:expr) => {{
        const $width: usize = $value;
        $work
    }};
}

pub(super) use with_width;
