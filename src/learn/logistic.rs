//! The logistic function.

/// The probability that some log-odds stand for.
pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
