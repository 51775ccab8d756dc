//! What `train` and `evaluate` share: the labelled input, the pipeline, and the progress bar.

use std::path::{Path, PathBuf};
use std::time::Duration;

use cribble::learn::{Balance, Fitting, Learner, Pipeline, Progress, Select, Settings};
use cribble::scan;
use cribble::training::mail::{self, MailCorpus, Start};
use cribble::training::table::{self, Layout};
use cribble::training::{Corpus, TrainingError, apps};
use indicatif::{ProgressBar, ProgressStyle};

use super::options::ReadArgs;
use super::{progress, warn};

/// The labelled items, beside the options of one command.
#[derive(clap::Subcommand)]
pub enum Input<Options: clap::Args> {
    /// Apps, by their permissions and platform calls [default: frequency-gap:149, cil, forest]
    Apk {
        #[command(flatten)]
        classes: Classes,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        reading: ReadArgs,
    },
    /// Messages. `train` adapts the shipped model, unless a pipeline over TF-IDF is chosen
    /// [default: afsga:5, none, svm]
    Mail {
        #[command(flatten)]
        mail: Mail,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        reading: ReadArgs,
    },
    /// Rows of CSV or JSON Lines files, plain or gzipped [default: none, none, forest]
    Table {
        /// Tables, which are joined on the columns that all of them have
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        layout: Layout,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(clap::Args)]
pub struct Classes {
    /// Files and folders of benign items; each counts as a source
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    benign: Vec<PathBuf>,
    /// Files and folders of malicious items; each counts as a source
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    malicious: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Mail {
    /// One mailbox, whose Spam label or Junk folder marks the unwanted mail
    #[arg(required_unless_present = "benign", conflicts_with_all = ["benign", "malicious"])]
    mailbox: Option<PathBuf>,
    /// Files and folders of wanted mail; each counts as a source
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "malicious")]
    benign: Vec<PathBuf>,
    /// Files and folders of unwanted mail; each counts as a source
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "benign")]
    malicious: Vec<PathBuf>,
    /// Adapt this general model in place of the shipped one
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["select", "balance", "learner"])]
    base: Option<PathBuf>,
    /// Learn from your mail alone, without the shipped model
    #[arg(long, conflicts_with = "base")]
    from_scratch: bool,
}

impl Mail {
    fn read(&self, options: &scan::Options) -> Result<MailCorpus, TrainingError> {
        let start = match &self.base {
            Some(model) => Start::file(model)?,
            None if self.from_scratch => Start::nothing(),
            None => Start::shipped(),
        };
        match &self.mailbox {
            Some(mailbox) => MailCorpus::from_mailbox(mailbox, start, options),
            None => MailCorpus::from_folders(&self.benign, &self.malicious, start, options),
        }
    }
}

/// An input that has been read.
pub struct Loaded<Options> {
    pub corpus: Box<dyn Corpus>,
    /// The pipeline for this kind of item, for whatever the user does not choose.
    pub usual: Pipeline,
    pub options: Options,
}

impl<Options: clap::Args> Input<Options> {
    pub fn options(&self) -> &Options {
        let (Self::Apk { options, .. } | Self::Mail { options, .. } | Self::Table { options, .. }) =
            self;
        options
    }

    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Apk { classes, .. } => {
                classes.benign.iter().chain(&classes.malicious).map(AsRef::as_ref).collect()
            }
            Self::Mail { mail, .. } => mail
                .mailbox
                .iter()
                .chain(&mail.benign)
                .chain(&mail.malicious)
                .map(AsRef::as_ref)
                .collect(),
            Self::Table { files, .. } => files.iter().map(AsRef::as_ref).collect(),
        }
    }

    pub fn load(self) -> anyhow::Result<Loaded<Options>> {
        let loaded = match self {
            Self::Apk { classes, options, reading } => {
                let reading = reading.options();
                let read = |_: &_| apps::read(&classes.benign, &classes.malicious, &reading);
                Loaded {
                    corpus: Box::new(progress::show(&reading.monitor, read)?),
                    usual: apps::PIPELINE,
                    options,
                }
            }
            Self::Mail { mail, options, reading } => {
                let reading = reading.options();
                Loaded {
                    corpus: Box::new(progress::show(&reading.monitor, |_| mail.read(&reading))?),
                    usual: mail::PIPELINE,
                    options,
                }
            }
            Self::Table { files, layout, options } => {
                let tables: Vec<_> = files.into_iter().map(|file| (file, layout.clone())).collect();
                Loaded {
                    corpus: Box::new(table::read(&tables)?),
                    usual: Pipeline::default(),
                    options,
                }
            }
        };
        loaded.corpus.notes().iter().for_each(warn);
        Ok(loaded)
    }
}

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
    /// Decides every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Trees in a forest, or rounds of boosting [default: 100, and 50 for adaboost]
    #[arg(long, value_name = "N")]
    trees: Option<usize>,
    /// The depth of a tree [default: any, 3 for boosting, 1 for adaboost]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// The fewest rows in a leaf
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_leaf)]
    min_leaf: usize,
    /// C of logistic regression and the SVMs; lower regularises more [default: 1, 10 for ga-stack]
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

/// Runs `work` under a progress bar, which shows only if standard error is a terminal.
pub fn with_progress<T>(work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("{prefix}{msg} {wide_bar} {pos}/{len}  {elapsed}");
    let bar = ProgressBar::new(1).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(250));
    let outcome = work(&|Progress { stage, done, total }| {
        if stage == "folds" {
            bar.set_prefix(format!("fold {} of {total}: ", done + 1));
        } else {
            bar.set_message(stage);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    });
    bar.finish_and_clear();
    outcome
}
