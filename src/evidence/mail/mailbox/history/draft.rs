//! Makes a history, or extends one.

use std::cmp::Reverse;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::super::counts::Counts;
use super::super::header_summary::HeaderSummary;
use super::super::secret::Secret;
use super::entry::{Entry, Row, Topic};
use super::store::store;
use super::{History, HistoryError, table};
use crate::limits::HISTORY_ENTRIES;

/// So many messages stay far below the limit on one mailbox's context, whatever they hold.
const COUNTED_AT_ONCE: u64 = 20_000;

/// A history with the messages that were added to it, in memory until it is written.
#[derive(Debug)]
pub struct HistoryDraft {
    pub(in super::super) history: Arc<History>,
    rows: Vec<Row>,
    /// How many rows there were when those that count the same thing were last added up.
    merged: usize,
    /// The slot of every message.
    messages: HashSet<u64>,
    /// The latest messages, which are not among the rows yet.
    counts: Counts,
}

impl HistoryDraft {
    /// Starts from the history at `path`, or from nothing if there is no such file or it is empty.
    pub fn open(path: &Path) -> Result<Self, HistoryError> {
        let history = match path.metadata().is_ok_and(|it| it.len() > 0 || it.is_dir()) {
            true => History::open(path)?,
            false => History { path: path.into(), secret: Secret::random(), table: None },
        };
        let mut rows = history.rows()?;
        rows.retain(|row| !matches!(row.entry, Entry::Leader { .. }));
        let messages =
            rows.iter().filter(|it| it.entry == Entry::Message).map(|it| it.slot).collect();
        let counts = Counts { secret: history.secret, ..Counts::default() };
        Ok(Self { history: history.into(), merged: rows.len(), rows, messages, counts })
    }

    /// How many messages it holds.
    pub fn messages(&self) -> u64 {
        self.messages.len() as u64
    }

    /// Counts a message, unless it is counted already.
    pub fn add(&mut self, summary: HeaderSummary) -> Result<(), HistoryError> {
        let history_query = summary.history_query.as_ref().expect("the background has a history");
        let row = Topic::Message(history_query.fingerprint).holds(Entry::Message);
        if self.messages.insert(row.slot) {
            self.rows.push(row);
            self.counts.add(summary);
        }
        if self.counts.messages == COUNTED_AT_ONCE {
            self.store_counts();
            if self.rows.len() > (2 * self.merged).min(HISTORY_ENTRIES.most as usize) {
                self.merge()?;
            }
        }
        Ok(())
    }

    /// Writes the whole history.
    pub fn write(mut self, out: &mut dyn Write) -> Result<(), HistoryError> {
        self.store_counts();
        self.merge()?;
        for address in self.leaders() {
            let row = Topic::Mailbox.holds(Entry::Leader { address });
            self.rows.insert(self.rows.partition_point(|it| *it < row), row);
        }
        table::write(self.history.secret, &self.rows, out).map_err(|why| self.history.error(why))
    }

    fn store_counts(&mut self) {
        let next = Counts { secret: self.history.secret, ..Counts::default() };
        store(std::mem::replace(&mut self.counts, next), &mut self.rows);
    }

    fn merge(&mut self) -> Result<(), HistoryError> {
        self.rows.sort_unstable();
        self.rows.dedup_by(|later, kept| kept.absorb(later));
        self.merged = self.rows.len();
        HISTORY_ENTRIES.check(self.merged as u64).map_err(|why| self.history.error(why))
    }

    /// The owner may be the address that most mail is meant for, and the second shows a tie.
    fn leaders(&self) -> Vec<u64> {
        let addressees = self.rows.iter().filter_map(|row| match row.entry {
            Entry::Addressee { address, messages } => Some((Reverse(messages), address)),
            _ => None,
        });
        let mut addressees = Vec::from_iter(addressees);
        addressees.sort_unstable();
        addressees.into_iter().take(2).map(|(_, address)| address).collect()
    }
}
