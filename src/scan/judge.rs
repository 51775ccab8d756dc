//! Gathers what rules, lists and models say about an item, and writes its record.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use super::descent::{Descent, Reach};
use super::found::Found;
use super::item::{Item, ItemFacts};
use super::{Options, Settings, guarded, listed};
use crate::apk::ApkFacts;
use crate::evidence::mail::{Context, InMailbox};
use crate::model::Models;
use crate::record::{Record, Unread};
use crate::rules::{AllowList, Indicators, RuleError, RuleSet, Target};
use crate::verdict::{self, Case};

/// A run of items ends once their facts take this much memory.
const RUN_BYTES: usize = 2 << 20;

pub(super) struct Judge {
    models: Models,
    indicators: Indicators,
    allowed: AllowList,
    /// Compiled on first use, so that a scan of one kind of item does not pay for the other.
    apk_rules: OnceLock<RuleSet>,
    mail_rules: OnceLock<RuleSet>,
}

/// An item while the case against it is gathered.
struct Trial {
    item: Item,
    context: Arc<Context>,
    case: Case,
    /// What its mailbox says about it.
    notes: Vec<String>,
}

impl Trial {
    fn new(found: Found, context: Arc<Context>) -> Option<Self> {
        Some(Self { item: Item::read(found)?, context, case: Case::default(), notes: Vec::new() })
    }
}

impl Judge {
    pub fn new(settings: Settings) -> Result<Self, RuleError> {
        let Settings { models, rules, indicators, allowed, .. } = settings;
        let (mut apk_rules, mut mail_rules) = (OnceLock::new(), OnceLock::new());
        if !rules.is_empty() {
            apk_rules = RuleSet::new::<ApkFacts>(Target::Apk, &rules)?.into();
            mail_rules = RuleSet::new::<InMailbox>(Target::Mail, &rules)?.into();
        }
        Ok(Self { models, indicators, allowed, apk_rules, mail_rules })
    }

    /// For each thing found, its record and then those of everything that it carries. One that is
    /// skipped has none.
    ///
    /// A run of messages takes each step together, so that the step's code and tables stay in the
    /// processor's caches.
    pub fn batch(&self, batch: Vec<(Found, Arc<Context>)>, options: &Options) -> Vec<Vec<Record>> {
        let (mut records, mut trials) = (Vec::with_capacity(batch.len()), Vec::new());
        let (mut batch, mut held) = (batch.into_iter().peekable(), 0);
        while let Some((found, context)) = batch.next() {
            let trial = Trial::new(found, context);
            held += trial.as_ref().map_or(0, |it| it.item.held_bytes().unwrap_or(RUN_BYTES));
            trials.push(trial);
            if held >= RUN_BYTES || batch.peek().is_none() {
                held = 0;
                self.examine(&mut trials);
                let close = |trial: Trial| {
                    let descent = trial.item.descent(options, Reach::Everything);
                    self.records(trial, &descent)
                };
                records.extend(trials.drain(..).map(|trial| trial.map_or_else(Vec::new, close)));
            }
        }
        records
    }

    fn examine(&self, trials: &mut [Option<Trial>]) {
        for step in [Self::apply_rules, Self::apply_models, Self::apply_lists] {
            for trial in trials.iter_mut().flatten() {
                let outcome = guarded(|| step(self, trial).map_err(|error| error.to_string()));
                if let Err(why) = outcome.flatten() {
                    trial.item.give_up(why);
                    trial.case = Case::default();
                }
            }
        }
    }

    fn records(&self, trial: Trial, descent: &Descent) -> Vec<Record> {
        let Trial { mut item, mut case, notes, .. } = trial;
        let mut records = Vec::new();
        let mut unread = Vec::new();
        if !case.is_allowed_whole() {
            let flow = item.carried(descent, &mut |found| {
                let mut child = [Trial::new(found, Arc::default())];
                self.examine(&mut child);
                if let [Some(child)] = child {
                    let below = self.records(child, descent);
                    let name = &below[0].path[item.place.address.len() + 1..];
                    unread
                        .extend(below[0].unread.first().map(|first| Unread::new(name, &first.why)));
                    case.carry(name, &below[0]);
                    records.extend(below);
                }
                ControlFlow::Continue(())
            });
            if flow.is_break() {
                unread.push(Unread::new("attachments", "the scan was stopped"));
            }
        }
        item.unread.append(&mut unread);
        records.insert(0, record(item, case, notes));
        records
    }

    fn apply_rules(&self, Trial { item, context, case, notes }: &mut Trial) -> io::Result<()> {
        const TESTED: &str = "the tests compile the built-in rules";
        match &item.facts {
            ItemFacts::App(app) => {
                let compile = || RuleSet::new::<ApkFacts>(Target::Apk, &[]).expect(TESTED);
                case.target = Some(Target::Apk);
                case.findings = self.apk_rules.get_or_init(compile).findings(app.as_ref());
            }
            ItemFacts::Message(message) => {
                let compile = || RuleSet::new::<InMailbox>(Target::Mail, &[]).expect(TESTED);
                let in_mailbox = InMailbox::new(message, context);
                case.target = Some(Target::Mail);
                case.findings = self.mail_rules.get_or_init(compile).findings(&in_mailbox);
                *notes = in_mailbox.notes();
            }
            ItemFacts::Unreadable => {}
        }
        Ok(())
    }

    fn apply_models(&self, Trial { item, case, .. }: &mut Trial) -> io::Result<()> {
        match &item.facts {
            ItemFacts::App(app) => case.app_scores = self.models.score_apk(app),
            ItemFacts::Message(message) => case.models = self.models.score_mail(message),
            ItemFacts::Unreadable => {}
        }
        Ok(())
    }

    fn apply_lists(&self, Trial { item, case, .. }: &mut Trial) -> io::Result<()> {
        if let Some(mut search) = self.indicators.search() {
            let network = listed::look_up(&mut search, item)?;
            case.indicators = search.findings(network).collect();
        }
        case.allowance = listed::allowance(&self.allowed, item)?;
        Ok(())
    }
}

fn record(item: Item, case: Case, context: Vec<String>) -> Record {
    let complete = item.unread.is_empty();
    let ruling = verdict::decide(case, complete);
    let (mut apk, mut message) = (None, None);
    match &item.facts {
        ItemFacts::App(app) => apk = Some(app.summary()),
        ItemFacts::Message(facts) => {
            message.insert(facts.summary(ruling.verdict.is_flagged())).context = context;
        }
        ItemFacts::Unreadable => {}
    }
    Record {
        path: item.place.address,
        parent: item.place.parent,
        depth: item.place.steps,
        kind: item.kind.to_owned(),
        sha256: item.sha256,
        verdict: ruling.verdict,
        score: ruling.score,
        complete,
        findings: ruling.findings,
        models: ruling.models,
        unread: item.unread,
        origin: item.place.origin,
        apk,
        message,
    }
}
