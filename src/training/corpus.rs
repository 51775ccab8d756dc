//! Labelled items of any kind, and what a card says of them.

use std::collections::BTreeMap;

use super::TrainingError;
use crate::learn::{Fitting, FoldResult, LearnError, Pipeline, Split, Validation};
use crate::model::{Model, Source};

/// One labelled item, apart from its features.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Example {
    /// Whether it is of the class to detect.
    pub positive: bool,
    /// The collection that it comes from.
    pub source: String,
    /// Items of one group, such as the versions of an app, count as duplicates.
    pub group: Option<String>,
    /// When it was made or collected.
    pub date: Option<jiff::civil::Date>,
}

/// Labelled items. Whatever is learnt from them, vocabulary included, is learnt anew for each split.
pub trait Corpus {
    /// The items. Splits count them from zero.
    fn examples(&self) -> &[Example];

    /// A number for each item that its duplicates share.
    fn duplicate_groups(&self) -> Vec<usize>;

    /// Fits on the split's training items and scores its test items.
    fn test(&self, split: &Split, validation: &Validation) -> Result<FoldResult, LearnError>;

    /// The features that mattered most in a result of [`Corpus::test`], with their weights.
    fn top_features(&self, split: &Split, result: &FoldResult) -> Vec<(String, f64)>;

    /// Fits on all items, with thresholds from items left out. The card's name is left empty.
    fn train(&self, pipeline: Pipeline, fitting: &Fitting) -> Result<Model, TrainingError>;

    /// Adapts a model that exists already, where items of this kind have one to adapt.
    fn adapt(&self, _seed: u64) -> Option<Result<Model, TrainingError>> {
        None
    }

    /// What the user should know about how the items were read.
    fn notes(&self) -> &[String];
}

/// The class of each of `rows`.
pub(super) fn labels(examples: &[Example], rows: impl IntoIterator<Item = usize>) -> Vec<bool> {
    rows.into_iter().map(|row| examples[row].positive).collect()
}

/// What each source holds, for a card.
pub(super) fn sources(examples: &[Example]) -> Vec<Source> {
    let mut by_name = BTreeMap::<&str, Vec<&Example>>::new();
    for example in examples {
        by_name.entry(&example.source).or_default().push(example);
    }
    let describe = |(name, items): (&str, Vec<&Example>)| {
        let mut years: Vec<_> = items.iter().filter_map(|item| Some(item.date?.year())).collect();
        years.sort_unstable();
        // Senders forge dates, so the outermost twentieth at each end is not believed.
        let believed = &years[years.len() / 20..years.len() - years.len() / 20];
        let span = believed.first().zip(believed.last());
        let years = span.map(|(first, last)| format!("{first}-{last}"));
        source(name, years, &items.iter().map(|item| item.positive).collect::<Vec<_>>())
    };
    by_name.into_iter().map(describe).collect()
}

pub(super) fn source(name: &str, years: Option<String>, labels: &[bool]) -> Source {
    let malicious = labels.iter().filter(|&&positive| positive).count();
    Source { name: name.to_owned(), years, benign: labels.len() - malicious, malicious }
}
