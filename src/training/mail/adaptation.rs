//! Learns how one user's mail departs from what the general model and the rules make of it.
//!
//! Each message starts from the log-odds that a scan would give it, so the weights go to what that
//! scan gets wrong, and mail unlike any that the user labelled is still judged as before.

use std::collections::BTreeMap;
use std::path::Path;

use super::MailCorpus;
use super::general::signal_features;
use super::regression::{self, Example, Prior};
use crate::evidence::mail::{MailEvidence, Signal, Signals};
use crate::features::mail::{MailFeatures, Terms, Vocabulary, parties};
use crate::learn::{LearnError, Split, sigmoid};
use crate::model::mail::{GeneralModel, OwnModel, StructureModel, TextModel};
use crate::model::{Body, Card, Kind, MailModel, Model, Models, Rate};
use crate::record::{Finding, Thresholds};
use crate::training::error::unusable;
use crate::training::thresholds::Scored;
use crate::training::{self, Corpus, TrainingError};
use crate::verdict;

/// Both classes weigh the same in the fit, so even odds divide them.
const THRESHOLDS: Thresholds = Thresholds { suspicious: 0.4, malicious: 0.5 };
/// The L2 penalty on each kind of weight, against a weight of one for a message.
const TERM_PENALTY: f64 = 0.03;
const SIGNAL_PENALTY: f64 = 0.5;
const PARTY_PENALTY: f64 = 0.3;
const BIAS_PENALTY: f64 = 0.7;
const MOST_TERMS: usize = 20_000;
const FOLDS: usize = 5;

/// What a user's model starts from.
pub struct Start {
    model: MailModel,
}

/// What is kept of one labelled message.
pub(super) struct Message {
    pub(super) terms: Terms,
    signals: Signals,
    parties: Vec<String>,
    offset: f64,
}

impl Start {
    /// The model that is compiled into the program.
    pub fn shipped() -> Self {
        Self::with(Models::embedded().mail().and_then(|model| model.general.clone()))
    }

    /// No model: only the user's mail counts, beside the rules.
    pub fn nothing() -> Self {
        Self::with(None)
    }

    /// The general model in a file, without whatever was learnt on top of it.
    pub fn file(path: &Path) -> Result<Self, TrainingError> {
        match Model::open(path).map_err(|error| unusable(path, error.fault))?.body {
            Body::Mail(MailModel { general: general @ Some(_), .. }) => Ok(Self::with(general)),
            _ => Err(unusable(
                path,
                "it holds no general mail model to adapt; a mail recipe makes one",
            )),
        }
    }

    fn with(general: Option<GeneralModel>) -> Self {
        Self { model: MailModel { general, own: None } }
    }

    pub(super) fn digest(&self, evidence: &MailEvidence, findings: &[Finding]) -> Message {
        let MailFeatures { terms, signals } = MailFeatures::of(evidence);
        let scores = self.model.weigh(evidence);
        Message {
            terms,
            signals,
            parties: parties(evidence),
            offset: verdict::mail::head_start(findings, &scores),
        }
    }
}

/// Numbers the features: the signals, the bias, the parties, then the terms.
struct Layout<'a> {
    parties: BTreeMap<&'a str, u32>,
    vocabulary: Vocabulary,
}

const BIAS: usize = Signal::ALL.len();

impl<'a> Layout<'a> {
    fn of(messages: &[&'a Message]) -> Self {
        let mut parties: BTreeMap<_, _> =
            messages.iter().flat_map(|it| &it.parties).map(|party| (party.as_str(), 0)).collect();
        parties.values_mut().zip(BIAS as u32 + 1..).for_each(|(slot, number)| *slot = number);
        let mut shares = super::reading::shares(messages.iter().map(|message| &message.terms));
        // A word of one message alone tells nothing about the next, and may be private.
        shares.retain(|share| share.1 * messages.len() as f64 > 1.5);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self {
            parties,
            vocabulary: Vocabulary::new(shares.into_iter().take(MOST_TERMS), Vec::new()),
        }
    }

    fn first_term(&self) -> usize {
        BIAS + 1 + self.parties.len()
    }

    fn features(&self, message: &Message) -> Vec<(u32, f32)> {
        let parties = message.parties.iter().filter_map(|party| self.parties.get(party.as_str()));
        let terms = self.vocabulary.read(&message.terms).features.into_iter();
        signal_features(message.signals)
            .chain([&(BIAS as u32)].into_iter().chain(parties).map(|&number| (number, 1.0)))
            .chain(terms.map(|(number, value)| (number + self.first_term() as u32, value)))
            .collect()
    }

    fn priors(&self) -> Vec<Prior> {
        let kinds = [
            (SIGNAL_PENALTY, BIAS),
            (BIAS_PENALTY, 1),
            (PARTY_PENALTY, self.parties.len()),
            (TERM_PENALTY, self.vocabulary.width()),
        ];
        kinds.into_iter().flat_map(|(penalty, count)| vec![Prior::free(penalty); count]).collect()
    }

    fn model(&self, weights: &[f64]) -> OwnModel {
        let party =
            |(&party, &number): (&&str, &u32)| (party.to_owned(), weights[number as usize] as f32);
        OwnModel::Correction {
            bias: weights[BIAS] as f32,
            text: TextModel::new(&self.vocabulary, &weights[self.first_term()..]),
            structure: StructureModel::new(&weights[..BIAS]),
            parties: self.parties.iter().map(party).collect(),
        }
    }
}

impl MailCorpus {
    pub(super) fn adapted(&self, seed: u64) -> Result<Model, TrainingError> {
        let all: Vec<usize> = (0..self.messages.len()).collect();
        let (layout, weights) = self.fit(&all)?;
        let general = self.start.model.general.clone();
        let beside =
            if general.is_some() { "the general model and the rules" } else { "the rules" };
        let card = Card {
            kind: Kind::Mail,
            about: format!(
                "Corrects {beside} by {} terms and {} senders and sites of your own mail.",
                layout.vocabulary.width(),
                layout.parties.len()
            ),
            pipeline: "logistic regression over terms, signals, senders and sites".to_owned(),
            data: training::sources(&self.examples),
            rates: self.rates(seed),
            ..Card::default()
        };
        let own = Some((layout.model(&weights), THRESHOLDS));
        Ok(Model { card, body: Body::Mail(MailModel { general, own }) })
    }

    fn fit(&self, rows: &[usize]) -> Result<(Layout<'_>, Vec<f64>), LearnError> {
        let positive = rows.iter().filter(|&&row| self.examples[row].positive).count();
        let negative = rows.len() - positive;
        if positive.min(negative) == 0 {
            return Err(LearnError::OneClass { positive, negative });
        }
        let layout = Layout::of(&rows.iter().map(|&row| &self.messages[row]).collect::<Vec<_>>());
        let example = |&row: &usize| {
            let (message, is_unwanted) = (&self.messages[row], self.examples[row].positive);
            let weight =
                rows.len() as f64 / (2 * if is_unwanted { positive } else { negative }) as f64;
            Example {
                features: layout.features(message),
                offset: message.offset,
                is_unwanted,
                weight,
            }
        };
        let weights =
            regression::fit(&rows.iter().map(example).collect::<Vec<_>>(), &layout.priors());
        Ok((layout, weights))
    }

    /// The error rates before and after, in folds that keep duplicates together. A handful of
    /// messages is enough to adapt on but not to measure, and gives none.
    fn rates(&self, seed: u64) -> Vec<Rate> {
        let labels = training::labels(&self.examples, 0..self.examples.len());
        let Ok(splits) = Split::grouped(&labels, &self.duplicate_groups(), FOLDS, seed) else {
            return Vec::new();
        };
        let mut scores = vec![0.0; labels.len()];
        for split in splits {
            let Ok((layout, weights)) = self.fit(&split.train) else { return Vec::new() };
            for row in split.test {
                let message = &self.messages[row];
                let correction = regression::log_odds(layout.features(message), &weights);
                scores[row] = sigmoid(message.offset + correction);
            }
        }
        let before = self.start.model.general.is_some().then(|| {
            let scores = self.messages.iter().map(|message| sigmoid(message.offset)).collect();
            Scored { labels: labels.clone(), scores }
                .rate("your mail, before adapting".to_owned(), 0.5)
        });
        let after = Scored { labels, scores }
            .rate(format!("your mail, left out in {FOLDS} folds"), THRESHOLDS.malicious);
        before.into_iter().chain([after]).collect()
    }
}
