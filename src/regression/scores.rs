//! How well predictions match the truth, at any units and origin.

use crate::numeric::centering::Centering;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::sum::sums;

/// The centring of some values, unless they are all equal.
fn varying(values: &[f64]) -> Option<Centering> {
    Some(Centering::of(values)).filter(|centering| !centering.is_constant())
}

/// Pearson's correlation, unless either sample is constant.
pub(crate) fn correlation(x: &[f64], y: &[f64]) -> Option<f64> {
    let (of_x, of_y) = (varying(x)?, varying(y)?);
    let [xx, xy, yy] = sums([x, y], |[x, y]| {
        let (u, v) = (of_x.apply(x), of_y.apply(y));
        [u * u, u * v, v * v]
    });
    Some((xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

/// The squared correlation of y and its predictions. Where there is none, 1 if they are equal and else 0.
pub(crate) fn squared_correlation(y: &[f64], predicted: &[f64]) -> f64 {
    correlation(y, predicted).map_or_else(|| f64::from(y == predicted), |r| r * r)
}

/// 1 − RSS/TSS. For a constant y, 1 if the predictions equal it and else 0.
pub(crate) fn r2(y: &[f64], predicted: &[f64]) -> f64 {
    let Some(centering) = varying(y) else { return f64::from(y == predicted) };
    let [residual, total] = sums([y, predicted], |[y, predicted]| {
        let (error, deviation) = ((y - predicted) * centering.factor, centering.apply(y));
        [error * error, deviation * deviation]
    });
    (1.0 - residual / total).max(f64::MIN)
}

/// √mean(error²).
pub(crate) fn root_mean_square(errors: &[f64]) -> f64 {
    let unit = unit_factor_of(errors);
    let [squares] = sums([errors], |[error]| [(error * unit) * (error * unit)]);
    (squares / errors.len() as f64).sqrt() / unit
}

/// The share of the labels that are predicted.
pub(crate) fn accuracy(labels: &[f64], predicted: &[f64]) -> f64 {
    labels.iter().zip(predicted).filter(|(label, predicted)| label == predicted).count() as f64 / labels.len() as f64
}
