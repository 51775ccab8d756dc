//! The page's data, in batches that store each distinct text once.
//!
//! The tuples here are read by position in `items.js`.

use std::rc::Rc;

use foldhash::HashMap;
use serde::Serialize;

use crate::record::Record;
use crate::report::text::{inert, printable};
use crate::report::{facts, wording};

/// A batch is written once it holds this many items or this much text.
const MOST_ITEMS: usize = 2000;
const MOST_TEXT: usize = 4 << 20;

/// An index into the batch's texts.
type Text = usize;

/// Kind, verdict, title, sender, date, main reason, group and the first cause of a gap.
type Labels = [Text; 8];
/// The steps of the address, the score, whether it is complete, labels, and the texts to search.
type Row = (Vec<Text>, f64, bool, Labels, Vec<Text>);

/// Title, id, weight, the verdict that it suggests, ATT&CK ids and evidence.
type Finding = (Text, Text, Text, Text, Vec<Text>, Vec<Text>);
/// Name, standing, the score with both thresholds, and reasons.
type Model = (Text, Text, [f64; 3], Vec<Text>);
/// A label and its values.
type Fact = (Text, Vec<Text>);
/// The verdict in a sentence, findings, models, what was not read, and facts.
type Account = (Text, Vec<Finding>, Vec<Model>, Vec<Fact>, Vec<Fact>);

/// It serialises as what the page needs at once.
#[derive(Default, Serialize)]
pub struct Batch {
    texts: Vec<Rc<str>>,
    rows: Vec<Row>,
    /// Written apart, since the page parses them only when one is opened.
    #[serde(skip)]
    pub accounts: Vec<Account>,
    #[serde(skip)]
    known: HashMap<Rc<str>, Text>,
    #[serde(skip)]
    text_bytes: usize,
}

impl Batch {
    pub fn is_full(&self) -> bool {
        self.rows.len() >= MOST_ITEMS || self.text_bytes >= MOST_TEXT
    }

    /// Empties the batch, and keeps its room for the next one.
    pub fn clear(&mut self) {
        self.texts.clear();
        self.rows.clear();
        self.accounts.clear();
        self.known.clear();
        self.text_bytes = 0;
    }

    pub fn push(&mut self, record: &Record) {
        // The address is not defanged, so that it can be copied into `cribble explain`.
        let steps = record.steps().iter().map(|step| self.store(&printable(step))).collect();
        let (labels, account) = (self.labels(record), self.account(record));
        self.rows.push((
            steps,
            rounded(record.score),
            record.complete,
            labels,
            searchable(&account),
        ));
        self.accounts.push(account);
    }

    fn labels(&mut self, record: &Record) -> Labels {
        let message = record.message.as_ref();
        let signers = record.apk.as_ref().map(|apk| apk.signers.join(" "));
        [
            Some(record.kind.as_str()),
            Some(record.verdict.name()),
            wording::title(record).as_deref(),
            message.and_then(|message| message.from.as_deref()),
            message.and_then(|message| message.date.as_deref()),
            Some(&wording::main_reason(record)),
            signers.as_deref().or(message.and_then(|message| message.campaign.as_deref())),
            record.unread.first().map(|gap| gap.why.as_str()),
        ]
        .map(|label| self.text(label.unwrap_or_default()))
    }

    fn account(&mut self, record: &Record) -> Account {
        (
            self.text(&wording::sentence(record)),
            record.findings.iter().map(|finding| self.finding(finding)).collect(),
            record.models.iter().map(|model| self.model(model)).collect(),
            record
                .unread
                .iter()
                .map(|gap| (self.text(&gap.what), vec![self.text(&gap.why)]))
                .collect(),
            facts::of(record)
                .iter()
                .map(|(label, all)| (self.text(label), self.texts(all)))
                .collect(),
        )
    }

    fn finding(&mut self, finding: &crate::record::Finding) -> Finding {
        (
            self.text(&finding.title),
            self.text(&finding.id),
            self.text(&wording::weight(finding)),
            self.text(finding.suggests.name()),
            self.texts(&finding.attack),
            self.texts(&finding.evidence),
        )
    }

    fn model(&mut self, model: &crate::record::ModelScore) -> Model {
        (
            self.text(&model.name),
            self.text(&wording::standing(model)),
            [model.score, model.thresholds.suspicious, model.thresholds.malicious].map(rounded),
            self.texts(&model.reasons),
        )
    }

    fn texts(&mut self, texts: &[String]) -> Vec<Text> {
        texts.iter().map(|text| self.text(text)).collect()
    }

    fn text(&mut self, text: &str) -> Text {
        self.store(&inert(text))
    }

    fn store(&mut self, text: &str) -> Text {
        if let Some(&known) = self.known.get(text) {
            return known;
        }
        let index = self.texts.len();
        self.text_bytes += text.len();
        let text = Rc::<str>::from(text);
        self.texts.push(text.clone());
        self.known.insert(text, index);
        index
    }
}

/// Leaves out the page's own labels and the models' features, which most items share.
fn searchable((_, findings, _, unread, facts): &Account) -> Vec<Text> {
    let findings = findings.iter().flat_map(|(title, id, _, _, attack, evidence)| {
        [title, id].into_iter().chain(attack).chain(evidence)
    });
    facts.iter().chain(unread).flat_map(|(_, values)| values).chain(findings).copied().collect()
}

fn rounded(score: f64) -> f64 {
    (score * 10_000.0).round() / 10_000.0
}
