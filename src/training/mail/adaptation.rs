//! Learns how one user's mail departs from what a model and the rules make of it.
//!
//! Each message starts from the log-odds that a scan would give it, so the weights go to what that
//! scan gets wrong. They are fitted in stages, from what reaches most mail to what reaches least:
//! words and signals, then senders, linked sites, and last the very messages that are still wrong.

use std::collections::BTreeMap;
use std::path::Path;

use super::general::signal_features;
use super::regression::{self, Example, Prior};
use crate::evidence::mail::{MailEvidence, Signal, Signals};
use crate::features::mail::{MailFeatures, Parties, Terms, Vocabulary};
use crate::model::mail::{Adaptation, StructureModel, TextModel};
use crate::model::{Body, MailModel, Model, Models};
use crate::record::Finding;
use crate::training::TrainingError;
use crate::training::error::unusable;
use crate::verdict::mail::Odds;

/// The L2 penalty on each kind of weight, against a weight of one for a message.
const TERM_PENALTY: f64 = 0.03;
const SIGNAL_PENALTY: f64 = 0.5;
const BIAS_PENALTY: f64 = 0.1;
const SENDER_PENALTY: f64 = 0.01;
const SITE_PENALTY: f64 = 0.1;
const COPY_PENALTY: f64 = 0.005;
/// Words reach mail of all senders, so they are learnt only from this many messages of each class.
const FEWEST_FOR_WORDS: usize = 20;
/// In learning words, the wanted mail as a whole weighs this many times as much as the unwanted.
const FALSE_POSITIVE_COST: f64 = 4.0;
const FOLDS: usize = 3;
/// Of this many wanted messages from senders that were left out, words may flag one.
const MESSAGES_PER_FALSE_POSITIVE: usize = 1000;
const MOST_TERMS: usize = 20_000;
/// A name with less weight is not worth keeping.
const LEAST_WEIGHT: f64 = 0.05;

/// What a user's model starts from.
pub struct BaseModel(pub(super) MailModel);

/// What is kept of one labelled message.
pub(super) struct Message {
    pub terms: Terms,
    signals: Signals,
    pub parties: Parties,
    /// What a scan with the starting model makes of it.
    pub odds: Odds,
}

impl BaseModel {
    /// The model that is compiled into the program.
    pub fn shipped() -> Self {
        Self(Models::embedded().mail().cloned().unwrap_or_default())
    }

    /// No model: only the user's mail counts, beside the rules.
    pub fn nothing() -> Self {
        Self(MailModel::default())
    }

    /// The model in a file, with all that it has learnt.
    pub fn file(path: &Path) -> Result<Self, TrainingError> {
        match Model::open(path).map_err(|error| unusable(path, error.fault))?.body {
            Body::Mail(model) => Ok(Self(model)),
            _ => Err(unusable(path, "it is not a mail model; `cribble train mail` makes one")),
        }
    }

    pub(super) fn digest(&self, evidence: &MailEvidence, findings: &[Finding]) -> Message {
        let MailFeatures { body, signals, .. } = MailFeatures::of(evidence);
        let odds = Odds::of(findings, &self.0.weigh(evidence));
        Message { parties: Parties::of(evidence, &body.terms), terms: body.terms, signals, odds }
    }
}

/// A message with its label, and what the stages so far add to its log-odds.
struct Sample<'a> {
    message: &'a Message,
    is_unwanted: bool,
    added: f64,
}

impl Sample<'_> {
    /// Unwanted mail must pass the upper threshold, and wanted mail stay below the lower one.
    fn example(&self, features: Vec<(u32, f32)>, weight: f64) -> Example {
        let Odds { log_odds, suspicious, malicious } = self.message.odds;
        let offset = log_odds + self.added - if self.is_unwanted { malicious } else { suspicious };
        Example { features, offset, is_unwanted: self.is_unwanted, weight }
    }

    fn is_wrong(&self) -> bool {
        (self.example(Vec::new(), 0.0).offset >= 0.0) != self.is_unwanted
    }
}

/// How much must come off what words add, so that they spare the wanted mail of senders that they
/// were not learnt from.
fn caution(samples: &[Sample]) -> f64 {
    let fold = |sample: &Sample| {
        let Parties { sender, copy, .. } = &sample.message.parties;
        crc32fast::hash(sender.as_ref().unwrap_or(copy).as_bytes()) as usize % FOLDS
    };
    let mut excesses = Vec::new();
    for left_out in 0..FOLDS {
        let fitted = Fitted::words(samples.iter().filter(|it| fold(it) != left_out));
        let wanted = samples.iter().filter(|it| fold(it) == left_out && !it.is_unwanted);
        excesses.extend(wanted.filter(|it| !it.is_wrong()).map(|it| {
            it.message.odds.log_odds + fitted.by_words(it.message) - it.message.odds.suspicious
        }));
    }
    excesses.sort_by(|a, b| b.total_cmp(a));
    excesses.get(excesses.len() / MESSAGES_PER_FALSE_POSITIVE).map_or(0.0, |it| it.max(0.0))
}

/// What was learnt.
pub(super) struct Fitted {
    vocabulary: Vocabulary,
    /// Of the signals, the bias, then the terms.
    weights: Vec<f64>,
    parties: BTreeMap<String, f32>,
}

const BIAS: usize = Signal::ALL.len();

impl Fitted {
    pub fn to<'a>(labelled: impl Iterator<Item = (&'a Message, bool)>) -> Self {
        let sample = |(message, is_unwanted)| Sample { message, is_unwanted, added: 0.0 };
        let mut samples: Vec<_> = labelled.map(sample).collect();
        let mut fitted = Self::words(samples.iter());
        fitted.weights[BIAS] -= caution(&samples);
        samples.iter_mut().for_each(|it| it.added = fitted.by_words(it.message));
        fitted.add_names(&mut samples, Prior::free(SENDER_PENALTY), |it| {
            it.message.parties.sender.as_slice()
        });
        let against = Prior { bounds: (0.0, f64::MAX), ..Prior::free(SITE_PENALTY) };
        fitted.add_names(&mut samples, against, |it| &it.message.parties.sites);
        fitted.add_names(&mut samples, Prior::free(COPY_PENALTY), |it| match it.is_wrong() {
            true => std::slice::from_ref(&it.message.parties.copy),
            false => &[],
        });
        fitted
    }

    fn words<'a>(samples: impl Iterator<Item = &'a Sample<'a>>) -> Self {
        // That the user wants a flagged message speaks for its sender, and not for its words.
        let samples: Vec<_> =
            samples.filter(|it| it.is_unwanted || !it.message.odds.is_flagged()).collect();
        let unwanted = samples.iter().filter(|it| it.is_unwanted).count();
        let wanted = samples.len() - unwanted;
        let (vocabulary, parties) = Default::default();
        let mut fitted = Self { vocabulary, weights: vec![0.0; BIAS + 1], parties };
        if wanted.min(unwanted) < FEWEST_FOR_WORDS {
            return fitted;
        }
        let mut shares = super::reading::shares(samples.iter().map(|it| &it.message.terms));
        // A word of one message alone tells nothing about the next, and may be private.
        shares.retain(|share| share.1 * samples.len() as f64 > 1.5);
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        fitted.vocabulary = Vocabulary::new(shares.into_iter().take(MOST_TERMS), Vec::new());
        let of_wanted = (FALSE_POSITIVE_COST * unwanted as f64 / wanted as f64).max(1.0);
        let example = |it: &&Sample| {
            it.example(fitted.features(it.message), if it.is_unwanted { 1.0 } else { of_wanted })
        };
        let kinds = [
            (Prior { bounds: (0.0, f64::MAX), ..Prior::free(SIGNAL_PENALTY) }, BIAS),
            (Prior { bounds: (f64::MIN, 0.0), ..Prior::free(BIAS_PENALTY) }, 1),
            (Prior::free(TERM_PENALTY), fitted.vocabulary.width()),
        ];
        let priors: Vec<_> = kinds.into_iter().flat_map(|(it, count)| vec![it; count]).collect();
        fitted.weights = regression::fit(&samples.iter().map(example).collect::<Vec<_>>(), &priors);
        fitted
    }

    fn features(&self, message: &Message) -> Vec<(u32, f32)> {
        let terms = self.vocabulary.read(&message.terms).features.into_iter();
        let terms = terms.map(|(number, value)| (number + BIAS as u32 + 1, value));
        signal_features(message.signals).chain([(BIAS as u32, 1.0)]).chain(terms).collect()
    }

    fn by_words(&self, message: &Message) -> f64 {
        regression::log_odds(self.features(message), &self.weights).max(0.0)
    }

    /// Fits a weight for each of the names that `names_of` gives.
    fn add_names<'a>(
        &mut self,
        samples: &mut [Sample<'a>],
        prior: Prior,
        names_of: impl Fn(&Sample<'a>) -> &'a [String],
    ) {
        let mut numbers = BTreeMap::new();
        let mut example = |sample: &Sample<'a>| {
            let feature = |name| {
                let next = numbers.len() as u32;
                (*numbers.entry(name).or_insert(next), 1.0)
            };
            sample.example(names_of(sample).iter().map(feature).collect(), 1.0)
        };
        let examples: Vec<_> = samples.iter().map(&mut example).collect();
        let weights = regression::fit(&examples, &vec![prior; numbers.len()]);
        for (sample, example) in samples.iter_mut().zip(examples) {
            sample.added += regression::log_odds(example.features, &weights);
        }
        let named = numbers.into_iter().map(|(name, number)| (name, weights[number as usize]));
        let kept = named.filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT);
        self.parties.extend(kept.map(|(name, weight)| (name.clone(), weight as f32)));
    }

    /// What this adds to a message's log-odds.
    pub fn log_odds(&self, message: &Message) -> f64 {
        let by_names = message.parties.all().filter_map(|name| self.parties.get(name));
        self.by_words(message) + f64::from(by_names.sum::<f32>())
    }

    pub fn into_model(self) -> Adaptation {
        Adaptation {
            bias: self.weights[BIAS] as f32,
            text: TextModel::new(&self.vocabulary, &self.weights[BIAS + 1..]),
            structure: StructureModel::new(&self.weights[..BIAS]),
            parties: self.parties,
        }
    }
}
