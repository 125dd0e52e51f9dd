//! Predictions with their bounds.

/// For each row asked about, a prediction and the bounds that cover the truth with probability `level`.
#[derive(Debug, Clone, PartialEq)]
pub struct Interval {
    /// The predictions.
    pub mean: Vec<f64>,
    /// The lower bounds.
    pub lower: Vec<f64>,
    /// The upper bounds.
    pub upper: Vec<f64>,
    /// The coverage, such as 0.95.
    pub level: f64,
    /// The standard errors of the mean, where the method has them.
    pub se: Option<Vec<f64>>,
}
