//! Takes the rows of one list, and keeps count of what is left out.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use jiff::Timestamp;

use super::entry::{Entry, Kind};
use crate::rules::error::{Mistake, RuleError};

/// How much of a line a message quotes.
const LONGEST_QUOTE: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Indicators,
    Allow,
}

/// The entries of one line or record. There is at least one.
pub struct Row<'a> {
    pub entries: Vec<(Kind, Entry)>,
    /// The malware family, campaign or threat that the list names for them.
    pub threat: Option<&'a str>,
}

/// Why part of a list is not used as written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// A line above the first entry that holds no indicator.
    Title,
    /// A value that is not of the kind that its field or column says.
    Malformed,
    /// Something that a static scan cannot see, such as a process name.
    Untestable,
    /// Expired, revoked, or marked as context only.
    Inactive,
    /// An expiry date in an unknown form. The indicator is used.
    Expiry,
    /// What follows a comma or semicolon in a URL, in a table without a header.
    RestOfLink,
    /// The host or IP address in the row of a URL.
    HostOfLink,
    /// What may be a second column, and was read as the end of a URL.
    SecondColumn,
}

/// All the omissions of one kind from a list.
#[derive(Debug)]
pub struct LeftOut {
    /// Why.
    pub why: Omission,
    /// How many.
    pub count: usize,
    /// The line of the first, in a format that has lines.
    pub line: Option<usize>,
    /// The start of the first.
    pub text: String,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, noun, why) = match self.why {
            Omission::Title => ("skipped", "line", "above the first entry"),
            Omission::Malformed => ("left out", "value", "that could not be read"),
            Omission::Untestable => ("left out", "indicator", "that a static scan cannot test"),
            Omission::Inactive => {
                ("left out", "indicator", "marked as expired, revoked or not for detection")
            }
            Omission::Expiry => {
                ("ignored", "expiry date", "in an unknown or ambiguous form, unlike 2026-03-01")
            }
            Omission::SecondColumn => {
                ("read", "line", "as one URL each; if they have two columns, add a header")
            }
            Omission::HostOfLink => {
                ("used", "URL", "without the host or IP address in the same row")
            }
            Omission::RestOfLink => (
                "ended",
                "URL",
                "at a comma or semicolon, since the list looks like a table; quotes keep a URL whole",
            ),
        };
        let (plural, first) = if self.count == 1 { ("", "") } else { ("s", "first ") };
        write!(f, "{verb} {} {noun}{plural} {why} ({first}", self.count)?;
        if let Some(line) = self.line {
            write!(f, "on line {line}: ")?;
        }
        write!(f, "`{}`)", self.text)
    }
}

/// One list while it is read.
pub struct Reading<'a> {
    pub purpose: Purpose,
    /// The line being read, in a format that has lines.
    pub line: Option<usize>,
    pub now: Timestamp,
    path: &'a Path,
    /// Says whether the row was of any use.
    take: &'a mut dyn FnMut(Row) -> bool,
    rows: usize,
    left_out: BTreeMap<Omission, LeftOut>,
}

impl<'a> Reading<'a> {
    pub fn new(path: &'a Path, purpose: Purpose, take: &'a mut dyn FnMut(Row) -> bool) -> Self {
        let (now, left_out) = (Timestamp::now(), BTreeMap::new());
        Self { purpose, line: None, now, path, take, rows: 0, left_out }
    }

    pub fn has_begun(&self) -> bool {
        self.rows > 0
    }

    /// Hands over a row. `text` is how it was written.
    pub fn row(&mut self, row: Row, text: &str) -> Result<(), RuleError> {
        if row.entries.is_empty() {
            return Ok(());
        }
        self.rows += 1;
        if (self.take)(row) { Ok(()) } else { Err(self.refuse(text)) }
    }

    /// Reads a value of a field or column, or notes that it cannot.
    pub fn entry(&mut self, text: &str, kind: Kind) -> Option<(Kind, Entry)> {
        let entry = Entry::parse(text, kind);
        if entry.is_none() {
            self.leave_out(Omission::Malformed, text);
        }
        Some((kind, entry?))
    }

    /// Hands over a value that makes a row by itself.
    pub fn value(&mut self, text: &str, kind: Kind, threat: Option<&str>) -> Result<(), RuleError> {
        let entries = self.entry(text, kind).into_iter().collect();
        self.row(Row { entries, threat }, text)
    }

    pub fn leave_out(&mut self, why: Omission, text: &str) {
        let first = || LeftOut { why, count: 0, line: self.line, text: quote(text) };
        self.left_out.entry(why).or_insert_with(first).count += 1;
    }

    /// The error for text that should have been an entry.
    pub fn refuse(&self, text: &str) -> RuleError {
        let mistake = match self.purpose {
            Purpose::Indicators => Mistake::NotAnIndicator(quote(text)),
            Purpose::Allow => Mistake::NotAllowable(quote(text)),
        };
        mistake.at(self.path.display(), self.line.unwrap_or(1))
    }

    pub fn syntax_error(&self, line: usize, cause: impl fmt::Display) -> RuleError {
        Mistake::Syntax(cause.to_string()).at(self.path.display(), line)
    }

    /// What was left out. A list of nothing is a mistake, but one whose entries have lapsed is not.
    pub fn finish(self) -> Result<Vec<LeftOut>, RuleError> {
        if self.rows > 0 || self.left_out.contains_key(&Omission::Inactive) {
            return Ok(self.left_out.into_values().collect());
        }
        if let Some(LeftOut { line: Some(line), text, .. }) = self.left_out.values().next() {
            return Err(Self { line: Some(*line), left_out: BTreeMap::new(), ..self }.refuse(text));
        }
        let wanted = match self.purpose {
            Purpose::Indicators => "hash, package name, domain, IP address, URL or mail address",
            Purpose::Allow => "SHA-256 hash, mail address or domain",
        };
        Err(RuleError::Empty { path: self.path.to_owned(), wanted })
    }
}

fn quote(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST_QUOTE)].to_owned()
}

/// The lines of a text with their numbers, whichever way they end.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '!']) || line.starts_with("// ") || line == "//"
}
