//! Evening out the classes, whichever is the smaller.

mod cil;
mod kmeans;
mod smote;

use std::borrow::Cow;

use super::dataset::{require_minority, rows_by_class};
use super::{Balance, Dataset, Fitting, LearnError, Trace};

impl Balance {
    /// Returns as many rows of one class as of the other, with equal total weights.
    pub(super) fn apply<'a>(
        self,
        data: &'a Dataset,
        fitting: &Fitting,
        trace: &mut Trace,
    ) -> Result<Cow<'a, Dataset>, LearnError> {
        let mut classes = rows_by_class(&data.labels);
        classes.sort_by_key(Vec::len);
        let [minority, majority] = classes;
        let seed = fitting.seed_for("balance");
        let majority = match self {
            Self::None => return Ok(Cow::Borrowed(data)),
            Self::Undersample => seed.sample(majority, minority.len()),
            Self::Smote => majority,
            Self::Cil | Self::CilUnclustered | Self::CilDrawn => {
                let elbow = (self != Self::CilUnclustered).then_some(&mut trace.elbow);
                let [drawn, misjudged] = cil::hard_rows(data, &minority, majority, elbow, fitting);
                // Classes that are already even see no round, and nothing is drawn.
                if self == Self::CilDrawn && !drawn.is_empty() {
                    drawn
                } else {
                    [drawn, misjudged].concat()
                }
            }
        };
        let mut balanced = both_classes(data, &minority, &majority);
        if majority.len() > minority.len() {
            require_minority(&data.labels, 2, "SMOTE")?;
            let parents = data.take_rows(&seed.sample(minority, usize::MAX));
            smote::add_rows(&mut balanced, &parents, majority.len() - parents.labels.len(), seed);
        }
        Ok(Cow::Owned(with_equal_class_weights(balanced)))
    }
}

fn both_classes(data: &Dataset, minority: &[usize], majority: &[usize]) -> Dataset {
    data.take_rows(&[minority, majority].concat())
}

/// Weights that already made up for the imbalance would otherwise make up for it twice.
fn with_equal_class_weights(mut data: Dataset) -> Dataset {
    let totals = data.class_weights();
    for (weight, &label) in data.weights.iter_mut().zip(&data.labels) {
        *weight *= totals[0] / totals[usize::from(label)];
    }
    data
}
