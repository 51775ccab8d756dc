//! Fits the text and structure models to several collections of mail, so that they hold on others.

use std::collections::BTreeMap;

use super::regression::{self, Example, Prior};
use crate::evidence::mail::{Signal, Signals};
use crate::features::mail::{MailFeatures, Term, Theme, Vocabulary};
use crate::learn::{Fitting, LearnError, Select};
use crate::record::Finding;

/// A term counts as used by a collection from this share of its messages.
const LEAST_SHARE: f64 = 0.004;
/// A term speaks for a class in a collection that uses it this many times as often as the other class.
const LEAST_RATIO: f64 = 1.5;
/// What only one collection shows may be a trace of its collector, its year or its language.
const LEAST_COLLECTIONS: usize = 2;
/// Each collection gives the selection of terms about this many messages, whatever its size.
const MESSAGES_TO_SELECT_BY: usize = 400;
const BIAS_PENALTY: f64 = 1e-4;

/// The L2 penalty on each kind of weight's distance from its prior, against a total weight of one for the data.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Penalties {
    terms: f64,
    themes: f64,
    signals: f64,
}

impl Penalties {
    pub(super) fn is_positive(self) -> bool {
        [self.terms, self.themes, self.signals].iter().all(|it| it.is_finite() && *it > 0.0)
    }
}

/// The messages of one class from one source.
pub(super) struct Collection {
    pub(super) source: usize,
    pub(super) is_unwanted: bool,
    pub(super) text_weight: f64,
    pub(super) structure_weight: f64,
    pub(super) messages: Vec<MailFeatures>,
    /// What the rules find in each message.
    pub(super) findings: Vec<Vec<Finding>>,
}

/// The collections as numbered features. Making them uses no label, so all fits can share them.
pub(super) struct Features<'a> {
    collections: &'a [Collection],
    pub(super) vocabulary: Vocabulary,
    theme_priors: Vec<f64>,
    /// For each collection, the text features of each message.
    texts: Vec<Vec<Vec<(u32, f32)>>>,
    /// For each collection, the share of its messages that hold each term.
    shares: Vec<Vec<f64>>,
}

/// The weights of the text features and of the signals.
pub(super) struct Weights {
    pub(super) text: Vec<f64>,
    pub(super) text_bias: f64,
    pub(super) structure: Vec<f64>,
}

impl<'a> Features<'a> {
    pub(super) fn new(
        collections: &'a [Collection],
        themes: Vec<(Theme, f64)>,
        masked: &[Term],
        select: Select,
        fitting: &Fitting,
    ) -> Result<Self, LearnError> {
        let mut candidates = widely_used_terms(collections);
        candidates.retain(|(term, _)| !masked.contains(term));
        let sample = collections.iter().flat_map(|collection| {
            let stride = collection.messages.len().div_ceil(MESSAGES_TO_SELECT_BY);
            collection
                .messages
                .iter()
                .step_by(stride)
                .map(|message| (&message.body.terms, collection.is_unwanted))
        });
        let selection = super::pipeline::select_terms(
            &candidates,
            &sample.collect::<Vec<_>>(),
            select,
            fitting,
        )?;
        let chosen = selection.columns.iter().map(|&column| candidates[column as usize]);
        let (themes, theme_priors) = themes.into_iter().unzip();
        let vocabulary = Vocabulary::new(chosen, themes);

        let read = |collection: &Collection| -> Vec<_> {
            collection
                .messages
                .iter()
                .map(|message| vocabulary.read(&message.body.terms).features)
                .collect()
        };
        let texts: Vec<_> = collections.iter().map(read).collect();
        let share_of_each = |texts: &Vec<Vec<(u32, f32)>>| {
            let mut shares = vec![0.0; vocabulary.width()];
            texts
                .iter()
                .flatten()
                .for_each(|feature| shares[feature.0 as usize] += 1.0 / texts.len() as f64);
            shares
        };
        let shares = texts.iter().map(share_of_each).collect();
        Ok(Self { collections, vocabulary, theme_priors, texts, shares })
    }

    /// Fits both models to every source but `left_out`.
    pub(super) fn fit(&self, left_out: Option<usize>, penalty: Penalties) -> Weights {
        let text_weights = self.weights(left_out, |collection| collection.text_weight);
        let terms = (0..self.vocabulary.term_count()).map(|term| Prior {
            penalty: penalty.terms,
            mean: 0.0,
            bounds: self.bounds_of_term(term, &text_weights),
        });
        let themes = self.theme_priors.iter().map(|&prior| Prior::signed(prior, penalty.themes));
        let texts = self
            .examples(&text_weights, |collection, message| self.texts[collection][message].clone());

        let signals =
            Signal::ALL.iter().map(|signal| Prior::signed(signal.prior(), penalty.signals));
        let structure_weights = self.weights(left_out, |collection| collection.structure_weight);
        let structures = self.examples(&structure_weights, |collection, message| {
            signal_features(self.collections[collection].messages[message].signals).collect()
        });
        let (text, text_bias) = fit_with_bias(texts, terms.chain(themes).collect());
        // The thresholds take the place of the structure model's bias.
        Weights { text, text_bias, structure: fit_with_bias(structures, signals.collect()).0 }
    }

    /// The weight of each collection, scaled so that each class has one half.
    fn weights(&self, left_out: Option<usize>, weight: impl Fn(&Collection) -> f64) -> Vec<f64> {
        let weight = |collection: &Collection| {
            if Some(collection.source) == left_out { 0.0 } else { weight(collection) }
        };
        let of_class = |class| -> f64 {
            self.collections.iter().filter(|it| it.is_unwanted == class).map(weight).sum()
        };
        let scaled =
            |it: &Collection| weight(it) / (2.0 * of_class(it.is_unwanted)).max(f64::MIN_POSITIVE);
        self.collections.iter().map(scaled).collect()
    }

    fn examples(
        &self,
        weights: &[f64],
        features: impl Fn(usize, usize) -> Vec<(u32, f32)>,
    ) -> Vec<Example> {
        let mut examples = Vec::new();
        for (at, collection) in
            self.collections.iter().enumerate().filter(|&(at, _)| weights[at] > 0.0)
        {
            let count = collection.messages.len();
            examples.extend((0..count).map(|message| Example {
                features: features(at, message),
                offset: 0.0,
                is_unwanted: collection.is_unwanted,
                weight: weights[at] / count as f64,
            }));
        }
        examples
    }

    /// A term may speak only for the class that uses it more, and only if several collections agree.
    fn bounds_of_term(&self, term: usize, weights: &[f64]) -> (f64, f64) {
        let of_class = |class: bool| {
            (0..weights.len())
                .filter(move |&at| weights[at] > 0.0 && self.collections[at].is_unwanted == class)
                .map(move |at| (self.shares[at][term], weights[at]))
        };
        let mean = |class| of_class(class).map(|(share, weight)| 2.0 * share * weight).sum::<f64>();
        let class = mean(true) > mean(false);
        let enough = LEAST_SHARE.max(LEAST_RATIO * mean(!class));
        match of_class(class).filter(|&(share, _)| share > enough).count() {
            ..LEAST_COLLECTIONS => (0.0, 0.0),
            _ if class => (0.0, f64::MAX),
            _ => (f64::MIN, 0.0),
        }
    }
}

fn fit_with_bias(mut examples: Vec<Example>, mut priors: Vec<Prior>) -> (Vec<f64>, f64) {
    examples.iter_mut().for_each(|example| example.features.push((priors.len() as u32, 1.0)));
    priors.push(Prior::free(BIAS_PENALTY));
    let mut weights = regression::fit(&examples, &priors);
    let bias = weights.pop().unwrap_or_default();
    (weights, bias)
}

pub(super) fn signal_features(signals: Signals) -> impl Iterator<Item = (u32, f32)> {
    signals.iter().map(|signal| (signal as u32, 1.0))
}

/// The terms that several collections use, each with its mean share over all collections.
fn widely_used_terms(collections: &[Collection]) -> Vec<(Term, f64)> {
    let mut usage = BTreeMap::<Term, (usize, f64)>::new();
    for collection in collections {
        for (term, share) in
            super::reading::shares(collection.messages.iter().map(|message| &message.body.terms))
        {
            let (users, mean) = usage.entry(term).or_default();
            *users += usize::from(share > LEAST_SHARE);
            *mean += share / collections.len() as f64;
        }
    }
    let wide = usage.into_iter().filter(|(_, (users, _))| *users >= LEAST_COLLECTIONS);
    wide.map(|(term, (_, mean))| (term, mean)).collect()
}
