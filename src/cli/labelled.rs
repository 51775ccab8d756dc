//! The labelled input of `train` and `evaluate`.

mod layout;

use std::path::PathBuf;

use crate::learn::Pipeline;
use crate::scan;
use crate::training::mail::{self, BaseModel, MailCorpus};
use crate::training::table::{self, Layout};
use crate::training::{Corpus, TrainingError, apps};

use self::layout::LayoutArgs;
use super::guard::Guard;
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
        layout: LayoutArgs,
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
    /// One mailbox, whose Spam label or Junk folder marks the spam and phishing
    #[arg(required_unless_present_any = ["benign", "malicious"], conflicts_with_all = ["benign", "malicious"])]
    mailbox: Option<PathBuf>,
    /// Files and folders of legitimate mail (ham); each counts as a source
    #[arg(long, value_name = "PATH", num_args = 1..)]
    benign: Vec<PathBuf>,
    /// Files and folders of spam and phishing; each counts as a source
    #[arg(long, value_name = "PATH", num_args = 1..)]
    malicious: Vec<PathBuf>,
    /// Adapt this model, keeping all that it has learnt, in place of the shipped one
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["select", "balance", "learner"])]
    base: Option<PathBuf>,
    /// Learn from your mail alone, without the shipped model
    #[arg(long, conflicts_with = "base")]
    from_scratch: bool,
}

impl Mail {
    fn read(&self, options: &scan::Options) -> Result<MailCorpus, TrainingError> {
        let start = match &self.base {
            Some(model) => BaseModel::file(model)?,
            None if self.from_scratch => BaseModel::nothing(),
            None => BaseModel::shipped(),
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

    pub fn starts_from_shipped_model(&self) -> bool {
        matches!(self, Self::Mail { mail: Mail { from_scratch: false, base: None, .. }, .. })
    }

    pub fn guard(&self) -> Guard {
        let guard = Guard::default();
        match self {
            Self::Apk { classes, .. } => guard.reading(&classes.benign).reading(&classes.malicious),
            Self::Mail { mail: Mail { mailbox, benign, malicious, base, .. }, .. } => {
                guard.reading(mailbox).reading(benign).reading(malicious).reading(base)
            }
            Self::Table { files, .. } => guard.reading(files),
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
                let layout = Layout::from(layout);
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
