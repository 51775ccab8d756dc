//! The models of a scan: those compiled into the program, or the user's own in their place.

use std::path::Path;
use std::sync::LazyLock;

use super::file::Parts;
use super::{AppScore, Body, Card, FormatError, MailModel, Model, ModelError, ModelFault, View};
use crate::apk::ApkFacts;
use crate::features::manifest::Declared;

const EMBEDDED_MAIL: &[&[u8]] = &[include_bytes!("../../models/mail.model")];
const EMBEDDED_APK: &[&[u8]] = &[include_bytes!("../../models/apk-manifest.model")];

/// The models that a scan uses.
#[derive(Debug, Clone, Default)]
pub struct Models {
    own_apk: Vec<Model>,
    own_mail: Option<Model>,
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
        let refuse = |fault| Err(ModelError { path: path.to_owned(), fault });
        match model.body {
            Body::Apk(_) | Body::Manifest(_) => self.own_apk.push(model),
            Body::Mail(_) if self.own_mail.is_some() => return refuse(ModelFault::SecondForMail),
            Body::Mail(_) => self.own_mail = Some(model),
            Body::Table { .. } => return refuse(ModelFault::NotForScanning),
        }
        Ok(())
    }

    /// What each model says of an app. One that sees too little of it says nothing.
    pub(crate) fn score_apk(&self, app: &ApkFacts) -> Vec<AppScore> {
        static EMBEDDED: LazyLock<Vec<Model>> = LazyLock::new(|| decode(EMBEDDED_APK));
        let models = if self.own_apk.is_empty() { &EMBEDDED } else { &self.own_apk };
        let score = |Model { card, body }: &Model| {
            let (view, model) = match body {
                Body::Manifest(body) => {
                    (View::Manifest, body.score(&card.name, &Declared::by(app)?))
                }
                Body::Apk(body) => (View::Custom, body.score(&card.name, app)?),
                Body::Table { .. } | Body::Mail(_) => return None,
            };
            Some(AppScore { view, model })
        };
        models.iter().filter_map(score).collect()
    }

    pub(crate) fn mail(&self) -> Option<&MailModel> {
        static EMBEDDED: LazyLock<Vec<Model>> = LazyLock::new(|| decode(EMBEDDED_MAIL));
        match &self.own_mail.as_ref().or_else(|| EMBEDDED.first())?.body {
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
