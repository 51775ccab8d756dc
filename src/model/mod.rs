//! Trained models: their file, the ones compiled into the program, and their scores with reasons.

mod apk;
mod card;
mod file;
pub(crate) mod mail;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use apk::AppModel;
pub(crate) use apk::VisibleCode;
pub use card::{Card, Kind, Rate, Source};
pub use file::{FORMAT, FormatError};
pub use mail::MailModel;

use crate::apk::ApkFacts;
use crate::learn::stored;
use crate::mail::MailFacts;
use crate::record::{ModelScore, Thresholds};
use crate::{learn, limits};
use file::{Parts, damaged};

const EMBEDDED_MAIL: &[&[u8]] = &[include_bytes!("../../models/mail.model")];
const EMBEDDED_APK: &[&[u8]] = &[
    include_bytes!("../../models/apk-manifest-stack.model"),
    include_bytes!("../../models/apk-manifest-cil.model"),
    include_bytes!("../../models/apk-code.model"),
];

/// A trained model with its card.
#[derive(Debug, Clone)]
pub struct Model {
    /// What it says about itself.
    pub card: Card,
    /// What it has learnt.
    pub body: Body,
}

/// What a model has learnt. New variants go last: the order is part of the file format.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a scan holds a few models and moves none")]
pub enum Body {
    /// It scores rows that have these columns, and nothing that the scanner reads.
    Table {
        /// The name of each column of `fitted`.
        #[serde(deserialize_with = "stored::parts")]
        columns: Vec<String>,
        /// The fitted pipeline.
        fitted: learn::Model,
        /// A row above this probability is flagged.
        threshold: f64,
    },
    /// It scores apps.
    Apk(AppModel),
    /// It scores messages.
    Mail(MailModel),
}

/// A model file could not be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct ModelError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: ModelFault,
}

/// What is wrong with a model file.
#[derive(Debug, thiserror::Error)]
pub enum ModelFault {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is not a sound model of a known format.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// It is a model of a table.
    #[error(
        "this model cannot judge apps or mail: it was trained on a table, with columns other than \
         permissions, intents and platform APIs or with the benign class as --positive"
    )]
    NotForScanning,
    /// Another mail model is already loaded.
    #[error("a scan takes one mail model; an adapted model already holds the one it started from")]
    SecondForMail,
}

impl Model {
    /// Reads and checks a model file.
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let read = || -> Result<Self, ModelFault> {
            let mut bytes = Vec::new();
            File::open(path)?.take(limits::MODEL_SIZE.most).read_to_end(&mut bytes)?;
            Ok(Self::from_bytes(&bytes)?)
        };
        read().map_err(|fault| ModelError { path: path.to_owned(), fault })
    }

    /// Decodes and checks the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let parts = Parts::of(bytes)?;
        let (card, body) = (parts.card()?, parts.body()?);
        match &body {
            Body::Table { columns, fitted, .. } => validate_columns(fitted, columns.len())?,
            Body::Apk(model) => model.validate()?,
            Body::Mail(model) => model.validate()?,
        }
        Ok(Self { card, body })
    }

    /// The bytes of a model file. Equal models give equal bytes.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        file::encode(&self.card, &self.body)
    }
}

fn validate_thresholds(
    Thresholds { suspicious, malicious }: Thresholds,
) -> Result<(), FormatError> {
    let in_order = 0.0 <= suspicious && suspicious <= malicious && malicious <= 1.0;
    if in_order { Ok(()) } else { Err(damaged("its thresholds are out of order")) }
}

fn validate_columns(fitted: &learn::Model, width: usize) -> Result<(), FormatError> {
    fitted.validate().map_err(|error| match error {
        learn::LearnError::Damaged(cause) => damaged(cause),
        other => damaged(other),
    })?;
    let is_named = fitted.selected().iter().all(|&column| (column as usize) < width);
    if is_named { Ok(()) } else { Err(damaged("a column has no name")) }
}

/// The models that a scan uses.
#[derive(Debug, Clone, Default)]
pub struct Models {
    own_apk: Vec<Model>,
    own_mail: Vec<Model>,
}

impl Models {
    /// The models compiled into the program. Those of each kind are decoded when first needed.
    pub fn embedded() -> Self {
        Self::default()
    }

    /// The cards of the models compiled into the program.
    pub fn embedded_cards() -> Result<Vec<Card>, FormatError> {
        EMBEDDED_APK.iter().chain(EMBEDDED_MAIL).map(|file| Parts::of(file)?.card()).collect()
    }

    /// Uses the model in a file in place of the embedded ones of its kind.
    pub fn load(&mut self, path: &Path) -> Result<(), ModelError> {
        let model = Model::open(path)?;
        match model.body {
            Body::Apk(_) => self.own_apk.push(model),
            Body::Mail(_) if !self.own_mail.is_empty() => {
                return Err(ModelError { path: path.to_owned(), fault: ModelFault::SecondForMail });
            }
            Body::Mail(_) => self.own_mail.push(model),
            Body::Table { .. } => {
                return Err(ModelError {
                    path: path.to_owned(),
                    fault: ModelFault::NotForScanning,
                });
            }
        }
        Ok(())
    }

    /// What each model says of an app. One that sees too little of it says nothing.
    pub fn score_apk(&self, app: &ApkFacts) -> Vec<ModelScore> {
        static EMBEDDED: LazyLock<Vec<Model>> = LazyLock::new(|| decode(EMBEDDED_APK));
        let models = if self.own_apk.is_empty() { &EMBEDDED } else { &self.own_apk };
        let score = |model: &Model| match &model.body {
            Body::Apk(body) => body.score(&model.card.name, app),
            _ => None,
        };
        models.iter().filter_map(score).collect()
    }

    /// What each model says of a message. One whose weights add up to no number says nothing.
    pub fn score_mail(&self, message: &MailFacts) -> Vec<ModelScore> {
        let mut scores = self.mail().map_or_else(Vec::new, |model| model.score(message));
        scores.retain(|model| !model.score.is_nan());
        scores
    }

    pub(crate) fn mail(&self) -> Option<&MailModel> {
        static EMBEDDED: LazyLock<Vec<Model>> = LazyLock::new(|| decode(EMBEDDED_MAIL));
        match &self.own_mail.first().or_else(|| EMBEDDED.first())?.body {
            Body::Mail(model) => Some(model),
            _ => None,
        }
    }
}

fn decode(files: &[&[u8]]) -> Vec<Model> {
    let decode =
        |file: &&[u8]| Model::from_bytes(file).expect("the tests decode every embedded model");
    files.iter().map(decode).collect()
}
