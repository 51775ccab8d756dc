//! SARIF 2.1.0, with one result for each item that is flagged or was not read in full.
//!
//! Section numbers refer to the OASIS standard.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Renderer;
use super::text::{inert, printable};
use super::wording::{self, Reason};
use crate::record::{Record, Summary, Verdict};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The results stream out first, and the rules that they used follow.
pub struct Sarif<W> {
    out: W,
    rules: BTreeMap<String, Value>,
}

impl<W: Write> Sarif<W> {
    pub fn start(mut out: W) -> io::Result<Self> {
        write!(out, r#"{{"version":"2.1.0","$schema":"{SCHEMA}","runs":[{{"results":["#)?;
        Ok(Self { out, rules: BTreeMap::new() })
    }
}

impl<W: Write> Renderer for Sarif<W> {
    fn item(&mut self, record: &Record) -> io::Result<()> {
        if !super::needs_attention(record) {
            return Ok(());
        }
        self.out.write_all(if self.rules.is_empty() { b"\n" } else { b",\n" })?;
        let rule = Rule::of(record);
        serde_json::to_writer(&mut self.out, &result(record, &rule.id))?;
        self.rules.entry(rule.id.clone()).or_insert_with(|| rule.descriptor());
        Ok(())
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let tool = json!({"driver": {
            "name": "Cribble",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": self.rules.values().collect::<Vec<_>>(),
        }});
        let notification = |text: &String| json!({"level": "warning", "message": message(text)});
        let invocations = json!([{
            "executionSuccessful": !summary.interrupted,
            "toolExecutionNotifications":
                wording::caveats(summary).iter().map(notification).collect::<Vec<_>>(),
            "properties": summary,
        }]);
        writeln!(self.out, "\n],\"tool\":{tool},\"invocations\":{invocations}}}]}}")?;
        self.out.flush()
    }
}

/// An item's main reason, in the role of a SARIF rule.
struct Rule<'a> {
    id: String,
    title: String,
    attack: &'a [String],
}

impl<'a> Rule<'a> {
    fn of(record: &'a Record) -> Self {
        let (id, title, attack): (_, _, &[String]) = match Reason::of(record) {
            Reason::Finding(finding) => {
                (finding.id.clone(), finding.title.clone(), &finding.attack)
            }
            Reason::Model(model) => (
                format!("model/{}", model.name),
                format!("Flagged by the {} model", model.name),
                &[],
            ),
            Reason::Nothing if record.verdict.is_flagged() => {
                ("flagged".into(), "Flagged".into(), &[])
            }
            Reason::Unread(_) | Reason::Nothing => {
                ("not-read".into(), "Not read in full".into(), &[])
            }
        };
        Self { id: printable(&id).into_owned(), title, attack }
    }

    fn descriptor(&self) -> Value {
        let attack = self.attack.iter().map(|id| format!("attack/{}", printable(id)));
        let tags: BTreeSet<_> = attack.chain(["security".to_owned()]).collect();
        json!({"id": self.id, "shortDescription": message(&self.title), "properties": {"tags": tags}})
    }
}

fn result(record: &Record, rule_id: &str) -> Value {
    let mut lines = vec![format!("{}: {}", record.path, wording::sentence(record))];
    lines.extend(record.findings.iter().map(|finding| {
        format!("{} ({}): {}", finding.title, wording::weight(finding), finding.evidence.join(", "))
    }));
    lines.extend(record.unread.iter().map(wording::not_read));
    let text: Vec<_> = lines.iter().map(|line| escape(line)).collect();
    let mut result = json!({
        "ruleId": rule_id,
        "level": if record.verdict >= Verdict::Spam { "error" } else { "warning" },
        "rank": (record.score * 100.0).round().clamp(0.0, 100.0),
        "message": {"text": text.join("\n")},
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri(record.file())}},
            "logicalLocations": [{"fullyQualifiedName": printable(&record.path)}],
        }],
        "properties": {"verdict": record.verdict, "complete": record.complete},
    });
    if let Some(sha256) = &record.sha256 {
        result["partialFingerprints"] = json!({"itemSha256/v1": printable(sha256)});
    }
    result
}

fn message(text: &str) -> Value {
    json!({"text": escape(text)})
}

/// In a message, braces mark a placeholder (3.11.5) and `[text](target)` is a link (3.11.6).
fn escape(text: &str) -> String {
    inert(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

/// A relative path stays relative, which code-scanning services resolve in the checkout (3.4.3).
fn uri(path: &str) -> String {
    url::Url::from_file_path(path).map(String::from).unwrap_or_else(|()| {
        utf8_percent_encode(&path.replace(std::path::MAIN_SEPARATOR, "/"), NOT_IN_PATH).to_string()
    })
}
