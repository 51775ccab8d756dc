//! The options by which `train` and `evaluate` choose a pipeline.

use crate::learn::{Balance, Fitting, Learner, Pipeline, Progress, Select, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline")]
pub struct PipelineArgs {
    /// none, frequency-gap:N, gain-ratio:N or afsga:PERCENT
    #[arg(long, value_name = "METHOD")]
    select: Option<Select>,
    /// none, undersample, smote, cil, cil-unclustered or cil-drawn
    #[arg(long, value_name = "METHOD")]
    balance: Option<Balance>,
    /// forest, tree, boosting, adaboost, logistic, svm, svm-rbf, knn, bayes or ga-stack
    #[arg(long, value_name = "NAME")]
    learner: Option<Learner>,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Trees in a forest, or rounds of boosting [default: 100, and 50 for adaboost]
    #[arg(long, value_name = "N")]
    trees: Option<usize>,
    /// The maximum depth of a tree [default: any, 3 for boosting, 1 for adaboost]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_leaf)]
    min_leaf: usize,
    /// C, the inverse L2 penalty of logistic regression and the SVMs [default: 1, 10 for ga-stack]
    #[arg(long, value_name = "C")]
    cost: Option<f64>,
    /// k of the nearest neighbours
    #[arg(long, value_name = "K", default_value_t = Settings::default().neighbours)]
    neighbours: usize,
}

impl PipelineArgs {
    pub fn is_chosen(&self) -> bool {
        self.select.is_some() || self.balance.is_some() || self.learner.is_some()
    }

    pub fn pipeline(&self, usual: Pipeline) -> Pipeline {
        Pipeline {
            select: self.select.unwrap_or(usual.select),
            balance: self.balance.unwrap_or(usual.balance),
            learner: self.learner.unwrap_or(usual.learner),
        }
    }

    pub fn fitting<'a>(&self, progress: &'a (dyn Fn(Progress) + Sync)) -> Fitting<'a> {
        let Self { seed, trees, max_depth, min_leaf, cost, neighbours, .. } = *self;
        let settings =
            Settings { trees, max_depth, min_leaf, cost, neighbours, ..Settings::default() };
        Fitting { seed, settings, progress }
    }
}
