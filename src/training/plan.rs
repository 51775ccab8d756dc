//! How a corpus is split for testing, and how often.

use std::fmt;

use foldhash::HashMap;

use super::{Corpus, Example, TrainingError};
use crate::learn::{Dataset, Matrix, RowBuf, Split};

/// The share of the latest items that a split by date tests on, unless told otherwise.
const LATEST_SHARE: f64 = 0.3;

/// How items are divided between training and testing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SplitBy {
    /// At random, with each class in proportion.
    #[default]
    Stratified,
    /// The same, but equal items and the versions of an app stay together.
    Duplicates,
    /// Each source is left out in turn.
    Source,
    /// The latest items are tested by a model of the earlier ones.
    Date,
}

/// How a pipeline is tested.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    /// How items are divided between training and testing.
    pub split: SplitBy,
    /// The number of folds.
    pub folds: usize,
    /// Test once on this share of the items, such as 0.3, in place of folds.
    pub holdout: Option<f64>,
    /// Run this many times, each with the next seed.
    pub repeats: u64,
    /// First drop positive items at random, down to one for every N negative ones.
    pub thin: Option<u32>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { split: SplitBy::default(), folds: 10, holdout: None, repeats: 1, thin: None }
    }
}

impl Plan {
    /// The items that take part.
    pub(super) fn rows(
        &self,
        examples: &[Example],
        seed: u64,
    ) -> Result<Vec<usize>, TrainingError> {
        let Some(ratio) = self.thin else { return Ok((0..examples.len()).collect()) };
        let featureless = Matrix::sparse(0, examples.iter().map(|_| RowBuf::default()));
        let labels = super::labels(examples, 0..examples.len());
        Ok(Dataset::new(featureless, labels)?.thinned_rows(ratio as usize, seed))
    }

    /// Divides `rows`.
    pub(super) fn splits(
        &self,
        corpus: &dyn Corpus,
        rows: &[usize],
        seed: u64,
    ) -> Result<Vec<Split>, TrainingError> {
        let examples: Vec<&Example> = rows.iter().map(|&row| &corpus.examples()[row]).collect();
        let labels: Vec<bool> = examples.iter().map(|example| example.positive).collect();
        let mut splits = match (self.split, self.holdout) {
            (SplitBy::Source, _) => Split::by_source(
                &examples.iter().map(|example| &example.source).collect::<Vec<_>>(),
            )?,
            (SplitBy::Date, share) => {
                let dates: Vec<_> = examples.iter().filter_map(|example| example.date).collect();
                if dates.len() < rows.len() {
                    return Err(TrainingError::Undated(rows.len() - dates.len()));
                }
                vec![Split::by_date(&dates, share.unwrap_or(LATEST_SHARE))?]
            }
            (SplitBy::Stratified, None) => Split::stratified(&labels, self.folds, seed)?,
            (SplitBy::Stratified, Some(share)) => vec![Split::holdout(&labels, share, seed)?],
            (SplitBy::Duplicates, share) => {
                let alike = corpus.duplicate_groups();
                let groups = joined(&examples, rows.iter().map(|&row| alike[row]).collect());
                match share {
                    None => Split::grouped(&labels, &groups, self.folds, seed)?,
                    Some(share) => vec![grouped_holdout(&labels, &groups, share, seed)?],
                }
            }
        };
        for row in splits.iter_mut().flat_map(|split| split.train.iter_mut().chain(&mut split.test))
        {
            *row = rows[*row];
        }
        Ok(splits)
    }
}

/// Merges the sets of alike items that share a group, so that neither kind of tie is cut.
fn joined(examples: &[&Example], alike: Vec<usize>) -> Vec<usize> {
    fn root(parents: &mut [usize], mut set: usize) -> usize {
        while parents[set] != set {
            parents[set] = parents[parents[set]];
            set = parents[set];
        }
        set
    }
    let mut parents: Vec<usize> = (0..=alike.iter().copied().max().unwrap_or(0)).collect();
    let mut first_of_group = HashMap::default();
    for (example, &set) in examples.iter().zip(&alike) {
        if let Some(group) = &example.group {
            let (first, own) =
                (*first_of_group.entry(group).or_insert(set), root(&mut parents, set));
            parents[own] = root(&mut parents, first);
        }
    }
    alike.into_iter().map(|set| root(&mut parents, set)).collect()
}

/// Tests on whole groups: as many of up to twenty grouped folds as make up about `share`.
fn grouped_holdout(
    labels: &[bool],
    groups: &[usize],
    share: f64,
    seed: u64,
) -> Result<Split, TrainingError> {
    const MOST_PARTS: usize = 20;
    let positives = labels.iter().filter(|&&label| label).count();
    let distinct = groups.iter().collect::<foldhash::HashSet<_>>().len();
    let parts = positives.min(labels.len() - positives).min(distinct).clamp(2, MOST_PARTS);
    let wanted = Split::holdout(labels, share, seed)?.test.len();
    let mut tested = vec![false; labels.len()];
    let mut count = 0;
    // The largest groups land in the first folds, and one of them could be most of a small share.
    for fold in Split::grouped(labels, groups, parts, seed)?.iter().skip(1).rev() {
        if count == 0 || count + fold.test.len() / 2 < wanted {
            fold.test.iter().for_each(|&row| tested[row] = true);
            count += fold.test.len();
        }
    }
    let (test, train) = (0..labels.len()).partition(|&row| tested[row]);
    Ok(Split { train, test })
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = |share: f64| (share * 100.0).round();
        match (self.split, self.holdout) {
            (SplitBy::Source, _) => write!(f, "each source left out in turn"),
            (SplitBy::Date, share) => {
                write!(f, "the latest {}% held out", percent(share.unwrap_or(LATEST_SHARE)))
            }
            (_, Some(share)) => write!(f, "{}% held out", percent(share)),
            (_, None) => write!(f, "{} stratified folds", self.folds),
        }?;
        if self.split == SplitBy::Duplicates {
            write!(f, ", duplicates kept together")?;
        }
        if let Some(ratio) = self.thin {
            write!(f, ", thinned to 1:{ratio}")?;
        }
        if self.repeats > 1 { write!(f, ", {} seeds", self.repeats) } else { Ok(()) }
    }
}
