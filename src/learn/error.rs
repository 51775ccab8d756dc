//! What can go wrong in learning.

/// Why a pipeline could not be named, fitted, evaluated or loaded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LearnError {
    /// A pipeline step that does not exist.
    #[error("`{given}` is not a {step}; expected {expected}")]
    UnknownName {
        /// The step that was being named.
        step: &'static str,
        /// The text as given.
        given: String,
        /// The names that exist.
        expected: String,
    },
    /// Labels, weights or groups that do not pair up with the rows.
    #[error("{rows} rows but {found} {what}")]
    Length {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there should be.
        rows: usize,
    },
    /// A weight that is zero, negative or not finite. Rows are counted from 1.
    #[error("the weight of row {0} is not a positive number")]
    Weight(usize),
    /// A field of [`Settings`](super::Settings), or a share, that is out of range.
    #[error("{0}")]
    Setting(&'static str),
    /// Nothing to tell apart.
    #[error("the training rows hold one class only ({positive} positive, {negative} negative)")]
    OneClass {
        /// Positive rows.
        positive: usize,
        /// Negative rows.
        negative: usize,
    },
    /// Too little of the smaller class.
    #[error("too few minority rows: {purpose} needs {needed}, and the smaller class has {found}")]
    TooFewMinorityRows {
        /// What needs them.
        purpose: String,
        /// How many it needs.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// Too few groups, sources or dates to split by.
    #[error("the split needs {needed} distinct {what}, and the rows have {found}")]
    TooFewGroups {
        /// What the rows are split by.
        what: &'static str,
        /// How many it needs.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// So many sources that they are likelier to be the rows' names.
    #[error("{sources} sources are too many to leave out in turn from {rows} rows")]
    TooManySources {
        /// How many there are.
        sources: usize,
        /// How many rows they have together.
        rows: usize,
    },
    /// A matrix without columns, or a selection that left none.
    #[error("there is no feature to learn from")]
    NoFeatures,
    /// A decoded model that no training run could have produced.
    #[error("the model is damaged: {0}")]
    Damaged(&'static str),
}

/// Reports `fault` as damage unless the model is `sound`.
pub(super) fn ensure_sound(sound: bool, fault: &'static str) -> Result<(), LearnError> {
    if sound { Ok(()) } else { Err(LearnError::Damaged(fault)) }
}
