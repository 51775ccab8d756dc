//! The options that say how a pipeline is tested.

use crate::training::{Plan, SplitBy};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum SplitArg {
    /// At random, with each class in proportion
    #[default]
    Stratified,
    /// The same, but equal items and the versions of an app stay together
    Duplicates,
    /// Each source is left out in turn
    Source,
    /// The latest items are tested by a model of the earlier ones
    Date,
}

#[derive(clap::Args)]
pub struct PlanArgs {
    /// How items are divided between training and testing
    #[arg(long, value_enum, default_value_t)]
    split: SplitArg,
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = Plan::default().folds)]
    folds: usize,
    /// Test once on this share of the items, such as 0.3, in place of folds
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    holdout: Option<f64>,
    /// Run this many times, each with the next seed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1000))]
    repeats: u64,
    /// First drop positive items at random, down to one for every N negative ones
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    thin: Option<u32>,
}

impl PlanArgs {
    /// A table whose rows are grouped is never split at random.
    pub fn plan(&self, is_grouped: bool) -> Plan {
        let Self { split, folds, holdout, repeats, thin } = *self;
        let split = match split {
            SplitArg::Stratified if !is_grouped => SplitBy::Stratified,
            SplitArg::Stratified | SplitArg::Duplicates => SplitBy::Duplicates,
            SplitArg::Source => SplitBy::Source,
            SplitArg::Date => SplitBy::Date,
        };
        Plan { split, folds, holdout, repeats, thin }
    }
}
