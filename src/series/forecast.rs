//! What every forecaster of one series returns.

/// The expected values of the next steps, and bounds that cover each step with probability `level`.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    /// The expected values.
    pub mean: Vec<f64>,
    /// The lower bounds.
    pub lower: Vec<f64>,
    /// The upper bounds.
    pub upper: Vec<f64>,
    /// The coverage, such as 0.95.
    pub level: f64,
}
