//! The three choices that make a pipeline, and their names on the command line and in files.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::LearnError;

/// How a model is made: select columns, balance the classes, then learn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    /// Which columns are kept.
    pub select: Select,
    /// How the classes are evened out.
    pub balance: Balance,
    /// What learns from the result.
    pub learner: Learner,
}

/// Which columns are kept.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Select {
    /// All of them.
    #[default]
    None,
    /// This many, by the gap between their rates in the two classes.
    FrequencyGap(usize),
    /// This many, by Quinlan's gain ratio.
    GainRatio(usize),
    /// This percentage, by a genetic search for high TF-IDF and low sparsity. Cells are term counts.
    Afsga(f64),
}

/// How the classes are evened out, whichever is the smaller.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Balance {
    /// They are not.
    #[default]
    None,
    /// Majority rows are dropped at random.
    Undersample,
    /// Minority rows are made up between near neighbours.
    Smote,
    /// Majority rows are drawn by cluster while forests discard the easy ones; SMOTE does the rest.
    Cil,
    /// [`Balance::Cil`] without the clusters.
    CilUnclustered,
    /// [`Balance::Cil`] without the rows that are still misjudged at the end: the paper's prose keeps
    /// only drawn rows, and its Algorithm 1 keeps these too.
    CilDrawn,
}

/// What learns from the rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Learner {
    /// A random forest.
    #[default]
    Forest,
    /// One decision tree.
    Tree,
    /// Gradient-boosted trees.
    Boosting,
    /// AdaBoost over stumps.
    AdaBoost,
    /// Logistic regression.
    Logistic,
    /// A linear support vector machine.
    Svm,
    /// A support vector machine with a Gaussian kernel.
    SvmRbf,
    /// Nearest neighbours.
    Knn,
    /// Naive Bayes: Bernoulli for flags, multinomial for sparse values, Gaussian for numeric ones.
    Bayes,
    /// Six learners under a forest whose shape a genetic algorithm picks.
    GaStack,
}

/// Gives an enum without fields its list of values, `Display` and `FromStr` from one table.
macro_rules! names {
    ($type:ident, $step:literal, $($variant:ident = $name:literal),+) => {
        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name on the command line and in files.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = LearnError;

            fn from_str(text: &str) -> Result<Self, LearnError> {
                let found = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(text));
                found.copied().ok_or_else(|| unknown($step, text, &[$($name),+].join(", ")))
            }
        }
    };
}

names! {
    Balance, "way to balance",
    None = "none", Undersample = "undersample", Smote = "smote", Cil = "cil",
    CilUnclustered = "cil-unclustered", CilDrawn = "cil-drawn"
}

names! {
    Learner, "learner",
    Forest = "forest", Tree = "tree", Boosting = "boosting", AdaBoost = "adaboost",
    Logistic = "logistic", Svm = "svm", SvmRbf = "svm-rbf", Knn = "knn", Bayes = "bayes",
    GaStack = "ga-stack"
}

fn unknown(step: &'static str, given: &str, expected: &str) -> LearnError {
    LearnError::UnknownName { step, given: given.to_owned(), expected: expected.to_owned() }
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(f, "none"),
            Self::FrequencyGap(count) => write!(f, "frequency-gap:{count}"),
            Self::GainRatio(count) => write!(f, "gain-ratio:{count}"),
            Self::Afsga(percent) => write!(f, "afsga:{percent}"),
        }
    }
}

impl FromStr for Select {
    type Err = LearnError;

    fn from_str(text: &str) -> Result<Self, LearnError> {
        let count = |amount: &str| amount.parse().ok().filter(|&count| count > 0);
        let percent = |amount: &str| {
            amount
                .trim_end_matches('%')
                .parse()
                .ok()
                .filter(|&percent| percent > 0.0 && percent <= 100.0)
        };
        let select = match text.to_ascii_lowercase().split_once(':') {
            None if text.eq_ignore_ascii_case("none") => Some(Self::None),
            Some(("frequency-gap", amount)) => count(amount).map(Self::FrequencyGap),
            Some(("gain-ratio", amount)) => count(amount).map(Self::GainRatio),
            Some(("afsga", amount)) => percent(amount).map(Self::Afsga),
            _ => None,
        };
        let expected =
            "none, frequency-gap:N, gain-ratio:N (N from 1) or afsga:PERCENT (above 0, up to 100)";
        select.ok_or_else(|| unknown("selection", text, expected))
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "select {}, balance {}, learner {}", self.select, self.balance, self.learner)
    }
}

/// Stores a choice as its name, so that files outlive any reordering of the variants.
macro_rules! serde_by_name {
    ($($type:ident),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.to_string())
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

serde_by_name!(Select, Balance, Learner);
