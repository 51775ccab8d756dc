//! Trained models: their file, the ones compiled into the program, and their scores with reasons.

mod apk;
mod card;
mod error;
pub(crate) mod family;
mod file;
pub(crate) mod mail;
pub(crate) mod manifest;
mod set;
mod stored;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) use apk::VisibleCode;
pub(crate) use apk::{AppModel, AppScore, View};
pub use card::Card;
pub(crate) use card::{Kind, Rate, Source};
pub use error::{FormatError, ModelError, ModelFault};
pub(crate) use mail::MailModel;
pub(crate) use manifest::ManifestModel;
pub use set::Models;

use crate::record::Thresholds;
use crate::{learn, limits};
use error::damaged;
use file::Parts;

/// The version of the model file that this release writes. It reads all earlier ones.
pub const FORMAT: u32 = 1;

/// A trained model with its card.
#[derive(Debug, Clone)]
pub struct Model {
    /// What it says about itself.
    pub card: Card,
    /// What it has learnt.
    pub(crate) body: Body,
}

/// What a model has learnt.
#[derive(Debug, Clone)]
#[expect(clippy::large_enum_variant, reason = "a scan holds a few models and moves none")]
pub(crate) enum Body {
    /// It scores rows that have these columns, and nothing that the scanner reads.
    Table {
        /// The name of each column of `fitted`.
        columns: Vec<String>,
        /// The fitted pipeline.
        fitted: learn::Model,
        /// A row above this probability is flagged.
        threshold: f64,
    },
    /// It scores apps.
    Apk(AppModel),
    /// It scores what apps declare.
    Manifest(ManifestModel),
    /// It scores messages.
    Mail(MailModel),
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
            Body::Manifest(model) => model.validate()?,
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
