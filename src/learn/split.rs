//! Ways to divide rows into a part to learn from and a part to test on.

use std::cmp::Reverse;
use std::hash::Hash;

use super::LearnError;
use super::dataset::{one_per_row, require_minority, rows_by_class};
use super::matrix::number_distinct;
use super::random::Seed;

/// Each split lists every row, so a source for each row would take their square in memory.
const MOST_ROWS_OVER_ALL_SOURCES: usize = 200_000_000;

/// One division of the rows. Both parts are in ascending order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
}

impl Split {
    /// Folds that each hold the classes in the proportion of the whole.
    pub fn stratified(labels: &[bool], folds: usize, seed: u64) -> Result<Vec<Self>, LearnError> {
        require_folds(labels, folds)?;
        let mut fold_of = vec![0; labels.len()];
        for (turn, row) in shuffled_classes(labels, seed).into_iter().flatten().enumerate() {
            fold_of[row] = turn % folds;
        }
        Ok(Self::each_fold(&fold_of, folds))
    }

    /// Folds that never part the rows of one group, and are as well stratified as that allows.
    pub fn grouped<G: Hash + Eq>(
        labels: &[bool],
        groups: &[G],
        folds: usize,
        seed: u64,
    ) -> Result<Vec<Self>, LearnError> {
        one_per_row("groups", groups.len(), labels.len())?;
        require_folds(labels, folds)?;
        let (group_of, count) = numbered(groups, folds, "groups of rows")?;
        let mut sizes = vec![[0_u64; 2]; count];
        for (&group, &label) in group_of.iter().zip(labels) {
            sizes[group][usize::from(label)] += 1;
        }
        let totals = rows_by_class(labels).map(|rows| rows.len() as f64);

        // Largest first, each group joins the fold that is shortest of the classes that it holds.
        let mut order = Seed(seed).named("split").sample((0..count).collect(), count);
        order.sort_by_key(|&group| Reverse(sizes[group][0] + sizes[group][1]));
        let mut filled = vec![[0.0; 2]; folds];
        let mut fold_of_group = vec![0; count];
        for group in order {
            let share = [0, 1].map(|class| sizes[group][class] as f64 / totals[class]);
            let crowding = |fold: usize| {
                let [negative, positive] = filled[fold];
                (negative * share[0] + positive * share[1], negative + positive)
            };
            let fold = (1..folds)
                .fold(0, |best, fold| if crowding(fold) < crowding(best) { fold } else { best });
            filled[fold] = [0, 1].map(|class| filled[fold][class] + share[class]);
            fold_of_group[group] = fold;
        }
        let fold_of: Vec<_> = group_of.iter().map(|&group| fold_of_group[group]).collect();
        Ok(Self::each_fold(&fold_of, folds))
    }

    /// Leaves out each source in turn, in the order in which the sources first appear.
    pub fn by_source<S: Hash + Eq>(sources: &[S]) -> Result<Vec<Self>, LearnError> {
        let (source_of, count) = numbered(sources, 2, "sources")?;
        if count.saturating_mul(sources.len()) > MOST_ROWS_OVER_ALL_SOURCES {
            return Err(LearnError::TooManySources { sources: count, rows: sources.len() });
        }
        Ok(Self::each_fold(&source_of, count))
    }

    /// Tests on about the latest `share` of the rows. Every training row is strictly earlier.
    pub fn by_date<D: Ord>(dates: &[D], share: f64) -> Result<Self, LearnError> {
        let tested = share_of(dates.len(), share)?;
        let mut sorted: Vec<&D> = dates.iter().collect();
        sorted.sort_unstable();
        let too_few =
            LearnError::TooFewGroups { what: "dates", needed: 2, found: dates.len().min(1) };
        let first_tested =
            sorted.iter().skip(dates.len().saturating_sub(tested)).find(|&&date| date > sorted[0]);
        let &first_tested = first_tested.ok_or(too_few)?;
        Ok(Self::testing(dates.len(), |row| dates[row] >= *first_tested))
    }

    /// Tests on a random `share` of each class.
    pub fn holdout(labels: &[bool], share: f64, seed: u64) -> Result<Self, LearnError> {
        require_minority(labels, 2, "a holdout")?;
        let mut tested = vec![false; labels.len()];
        for rows in shuffled_classes(labels, seed) {
            rows[..share_of(rows.len(), share)?].iter().for_each(|&row| tested[row] = true);
        }
        Ok(Self::testing(labels.len(), |row| tested[row]))
    }

    fn each_fold(fold_of: &[usize], folds: usize) -> Vec<Self> {
        (0..folds).map(|fold| Self::testing(fold_of.len(), |row| fold_of[row] == fold)).collect()
    }

    fn testing(rows: usize, is_tested: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..rows).partition(|&row| is_tested(row));
        Self { train, test }
    }
}

fn require_folds(labels: &[bool], folds: usize) -> Result<(), LearnError> {
    if folds < 2 {
        return Err(LearnError::Setting("there must be at least 2 folds"));
    }
    require_minority(labels, folds, &format!("a split into {folds} folds"))
}

fn shuffled_classes(labels: &[bool], seed: u64) -> [Vec<usize>; 2] {
    rows_by_class(labels).map(|rows| Seed(seed).named("split").sample(rows, usize::MAX))
}

/// Numbers the distinct keys and counts them.
fn numbered<K: Hash + Eq>(
    keys: &[K],
    needed: usize,
    what: &'static str,
) -> Result<(Vec<usize>, usize), LearnError> {
    let numbers = number_distinct(keys.iter());
    let found = numbers.iter().max().map_or(0, |last| last + 1);
    if found < needed {
        Err(LearnError::TooFewGroups { what, needed, found })
    } else {
        Ok((numbers, found))
    }
}

/// A share of some rows that leaves at least one on each side.
fn share_of(rows: usize, share: f64) -> Result<usize, LearnError> {
    if !(share > 0.0 && share < 1.0) {
        return Err(LearnError::Setting("the share to test on must be between 0 and 1"));
    }
    Ok(((rows as f64 * share).round() as usize).min(rows.saturating_sub(1)).max(1))
}
