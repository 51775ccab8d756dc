//! A user's labelled mail.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashMap;

use super::adaptation::{BaseModel, Fitted, Message};
use super::labels::{self, is_filed_as_junk};
use super::pipeline::{learn_vocabulary, tf_idf};
use super::reading::{self, Sample};
use crate::evidence::mail::MailEvidence;
use crate::features::mail::{Feature, Terms, Vocabulary};
use crate::learn::sigmoid;
use crate::learn::{Fitting, FoldResult, LearnError, Matrix, Pipeline, Select, Split, Validation};
use crate::model::mail::{OwnModel, unit_row};
use crate::model::{Body, Card, Kind, MailModel, Model, Rate};
use crate::record::Record;
use crate::scan::Options;
use crate::training::error::unusable;
use crate::training::thresholds::Scored;
use crate::training::{self, Corpus, Example, TrainingError, thresholds};

/// More messages of one class cost memory and teach little.
const MOST_MESSAGES: usize = 40_000;
const FOLDS: usize = 5;

/// Messages that are labelled wanted or unwanted.
pub struct MailCorpus {
    start: BaseModel,
    messages: Vec<Message>,
    examples: Vec<Example>,
    /// The rows whose labels an adaptation learns from, in order.
    believed: Vec<usize>,
    notes: Vec<String>,
    /// The terms of the latest [`Corpus::test`], which name its result's columns.
    tested_with: Mutex<Vocabulary>,
}

impl MailCorpus {
    /// Reads wanted mail from some paths and unwanted mail from others.
    pub fn from_folders(
        benign: &[PathBuf],
        malicious: &[PathBuf],
        start: BaseModel,
        options: &Options,
    ) -> Result<Self, TrainingError> {
        let benign = benign.iter().map(|path| (path.as_path(), Some(false)));
        Self::read(
            benign.chain(malicious.iter().map(|path| (path.as_path(), Some(true)))),
            start,
            options,
        )
    }

    /// Reads a mailbox in which a Spam label or a Junk folder marks the unwanted mail. Sent, draft
    /// and deleted mail is left out.
    pub fn from_mailbox(
        path: &Path,
        start: BaseModel,
        options: &Options,
    ) -> Result<Self, TrainingError> {
        let corpus = Self::read([(path, None)].into_iter(), start, options)?;
        match corpus.examples.iter().filter(|example| example.positive).count() {
            0 => Err(unusable(
                path,
                "no message has the label Spam or lies in a Junk folder; give --benign and --malicious",
            )),
            all if all == corpus.examples.len() => Err(unusable(path, "it holds nothing but spam")),
            _ => Ok(corpus),
        }
    }

    fn read<'a>(
        paths: impl Iterator<Item = (&'a Path, Option<bool>)>,
        start: BaseModel,
        options: &Options,
    ) -> Result<Self, TrainingError> {
        let mut classes = [(); 2].map(|()| Sample::of_at_most(MOST_MESSAGES));
        let (mut unread, mut unlabelled, mut is_inbox) = (0, 0, false);
        let scanner = reading::scanner(options);
        for (path, label) in paths {
            is_inbox |= label.is_none();
            let digest = |evidence: &MailEvidence, record: &Record| {
                let positive = label.or_else(|| is_filed_as_junk(&record.origin))?;
                let source = path.display().to_string();
                Some((
                    start.digest(evidence, &record.findings),
                    Example { positive, source, group: None, date: evidence.mail.day() },
                ))
            };
            unread += reading::read(&scanner, path, digest, |digested| match digested {
                Some(pair) => classes[usize::from(pair.1.positive)].offer(pair),
                None => unlabelled += 1,
            })?;
        }
        let thinned = classes.iter().map(|class| class.seen - class.items.len()).sum();
        let (messages, examples): (Vec<_>, Vec<_>) =
            classes.into_iter().flat_map(|class| class.items).unzip();
        let believed = labels::believed(&messages, &examples, is_inbox);
        let notes = [
            (unread, "could not be read"),
            (unlabelled, "are sent, draft or deleted mail"),
            (thinned, "were dropped evenly, to bound the memory"),
        ];
        let notes = notes
            .iter()
            .filter(|note| note.0 > 0)
            .map(|(count, why)| format!("Left out {count} items that {why}."));
        let doubted = Some(messages.len() - believed.len()).filter(|&count| count > 0).map(|count| {
            format!(
                "Adapting does not learn from {count} flagged messages among the wanted mail, which \
                 may be spam that was missed. If you want them, give them alone to --benign."
            )
        });
        let notes = notes.chain(doubted).collect();
        Ok(Self { start, messages, examples, believed, notes, tested_with: Mutex::default() })
    }

    fn texts(&self, rows: impl IntoIterator<Item = usize>) -> Vec<(&Terms, bool)> {
        rows.into_iter()
            .map(|row| (&self.messages[row].terms, self.examples[row].positive))
            .collect()
    }
}

impl MailCorpus {
    fn adapted(&self, seed: u64) -> Model {
        let adaptation = self.fit(self.believed.iter()).into_model();
        let mut model = self.start.0.clone();
        let about = format!(
            "Adds what {} terms and {} senders, sites and texts of your own mail show to {}.",
            adaptation.text.term_count(),
            adaptation.parties.len(),
            match (&model.general, model.own.is_some() || !model.adaptations.is_empty()) {
                (_, true) => "the rules and the base model",
                (Some(_), _) => "the general model and the rules",
                (None, _) => "the rules",
            }
        );
        model.adaptations.push(adaptation);
        let card = Card {
            kind: Kind::Mail,
            about,
            pipeline: "logistic regression over terms, signals, senders and sites".to_owned(),
            data: training::sources(&self.examples),
            rates: self.rates(seed),
            ..Card::default()
        };
        Model { card, body: Body::Mail(model) }
    }

    fn fit<'a>(&self, rows: impl Iterator<Item = &'a usize>) -> Fitted {
        Fitted::to(rows.map(|&row| (&self.messages[row], self.examples[row].positive)))
    }

    /// The error rates before and after, in folds that keep duplicates together. A handful of
    /// messages is enough to adapt on but not to measure, and gives none.
    fn rates(&self, seed: u64) -> Vec<Rate> {
        let labels = training::labels(&self.examples, 0..self.examples.len());
        let Ok(splits) = Split::grouped(&labels, &self.duplicate_groups(), FOLDS, seed) else {
            return Vec::new();
        };
        let mut added = vec![0.0; labels.len()];
        for split in splits {
            let is_believed = |row: &&usize| self.believed.binary_search(row).is_ok();
            let fitted = self.fit(split.train.iter().filter(is_believed));
            split.test.iter().for_each(|&row| added[row] = fitted.log_odds(&self.messages[row]));
        }
        let rate = |on: String, added: &[f64]| {
            let margins = self.messages.iter().map(|it| it.odds.log_odds - it.odds.suspicious);
            let scores =
                margins.zip(added).map(|(margin, added)| sigmoid(margin + added)).collect();
            Scored { labels: labels.clone(), scores }.rate(on, 0.5)
        };
        vec![
            rate("your mail, before adapting".to_owned(), &vec![0.0; labels.len()]),
            rate(format!("your mail, left out in {FOLDS} folds"), &added),
        ]
    }
}

impl Corpus for MailCorpus {
    fn examples(&self) -> &[Example] {
        &self.examples
    }

    fn duplicate_groups(&self) -> Vec<usize> {
        let mut firsts = HashMap::default();
        (0..)
            .zip(&self.messages)
            .map(|(row, message)| *firsts.entry(&message.terms.0).or_insert(row))
            .collect()
    }

    fn test(&self, split: &Split, validation: &Validation) -> Result<FoldResult, LearnError> {
        let [train, test] =
            [&split.train, &split.test].map(|rows| self.texts(rows.iter().copied()));
        let started = std::time::Instant::now();
        let (vocabulary, selection) =
            learn_vocabulary(&train, validation.pipeline.select, &validation.fitting)?;
        let selecting = started.elapsed();
        let rest = Validation {
            pipeline: Pipeline { select: Select::None, ..validation.pipeline },
            ..*validation
        };
        let mut result = rest.fold(&tf_idf(&vocabulary, &train)?, &tf_idf(&vocabulary, &test)?)?;
        result.fit_time += selecting;
        (result.trace.selection, result.trace.selection_fitness) =
            (selection.scores, selection.fitness);
        *self.tested_with.lock().expect("no holder of the lock panics") = vocabulary;
        Ok(result)
    }

    fn top_features(&self, split: &Split, result: &FoldResult) -> Vec<(String, f64)> {
        let vocabulary = self.tested_with.lock().expect("no holder of the lock panics");
        let rows = split.test.iter().map(|&row| unit_row(&vocabulary, &self.messages[row].terms));
        let ranked = result.model.importance(&Matrix::sparse(vocabulary.width(), rows));
        let name = |column| match vocabulary.feature(column) {
            Feature::Term(term) => term.to_string(),
            Feature::Theme(_, theme) => theme.about.clone(),
        };
        ranked.iter().map(|moved| (name(moved.column), moved.amount)).collect()
    }

    fn train(&self, pipeline: Pipeline, fitting: &Fitting) -> Result<Model, TrainingError> {
        let (thresholds, rates) = thresholds::from_left_out(self, pipeline, fitting)?;
        let texts = self.texts(0..self.messages.len());
        let (vocabulary, _) = learn_vocabulary(&texts, pipeline.select, fitting)?;
        let rest = Pipeline { select: Select::None, ..pipeline };
        let fitted = rest.fit(&tf_idf(&vocabulary, &texts)?, fitting)?.model;
        let about = format!("Reads the TF-IDF of {} stemmed terms.", vocabulary.width());
        let (pipeline, data) = (pipeline.to_string(), training::sources(&self.examples));
        let own = Some((OwnModel::Pipeline { vocabulary, fitted }, thresholds));
        Ok(Model {
            card: Card { kind: Kind::Mail, about, pipeline, data, rates, ..Card::default() },
            body: Body::Mail(MailModel { own, ..MailModel::default() }),
        })
    }

    fn adapt(&self, seed: u64) -> Option<Result<Model, TrainingError>> {
        Some(Ok(self.adapted(seed)))
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}
