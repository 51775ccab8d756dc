//! The learners, and the fitted form of each.

mod bayes;
mod boosting;
mod classifier;
mod forest;
mod knn;
mod lbfgs;
mod linear;
mod rbf;
mod stack;
mod tuning;

pub use classifier::Classifier;
pub use knn::{Neighbours, Voter};
pub use linear::Additive;
pub use rbf::{Kernel, KernelSvm};
pub use stack::Predictor;

use super::dataset::Distinct;
use super::{Dataset, Fitting, LearnError, Learner, Trace};

impl Learner {
    pub(super) fn fit(
        self,
        data: &Dataset,
        fitting: &Fitting,
        trace: &mut Trace,
    ) -> Result<Predictor, LearnError> {
        match self {
            Self::GaStack => Predictor::stack(data, fitting, trace),
            // One pass over the rows costs less than merging the equal ones.
            Self::Bayes => Ok(Predictor::single(Classifier::Additive(bayes::fit(data)))),
            _ => Ok(Predictor::single(Classifier::fit(self, &Distinct::of(data), fitting))),
        }
    }
}
