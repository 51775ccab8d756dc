//! What a model says about itself.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a model judges.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Android apps.
    Apk,
    /// Messages.
    Mail,
    /// Rows of a table whose columns mean nothing to the scanner.
    #[default]
    Table,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Apk => "apk",
            Self::Mail => "mail",
            Self::Table => "table",
        })
    }
}

/// A model's name, data and error rates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// The name in scan results.
    pub name: String,
    /// What it judges.
    pub(crate) kind: Kind,
    /// What it looks at, in a sentence.
    pub about: String,
    /// How it was trained, as options of `cribble train`.
    pub pipeline: String,
    /// What it was trained on.
    pub(crate) data: Vec<Source>,
    /// How it did on items that it was not trained on.
    pub(crate) rates: Vec<Rate>,
}

/// One source of training data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// The source's name.
    pub name: String,
    /// The years that its items date from, if known.
    pub years: Option<String>,
    /// How many benign items it holds.
    pub benign: usize,
    /// How many malicious items it holds.
    pub malicious: usize,
}

/// Error rates at one threshold. A rate is absent where there was no item of its class.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rate {
    /// The items measured and the threshold used.
    pub on: String,
    /// The share of benign items that were flagged.
    #[serde(rename = "false_alarms")]
    pub false_positive_rate: Option<f64>,
    /// The share of malicious items that were flagged.
    pub detection: Option<f64>,
    /// The area under the ROC curve.
    pub auc: Option<f64>,
}
