//! What the user knows beyond the mail that is scanned.

use std::sync::Arc;

use super::header_summary::HeaderSummary;
use super::history::{History, HistoryDraft};
use super::secret::Secret;
use crate::evidence::mail::organisation::Organisation;
use crate::record::Origin;

/// What holds for every mailbox of a scan. The default is nothing.
#[derive(Debug, Clone, Default)]
pub struct Background {
    /// Earlier mail, which counts as part of each mailbox.
    pub history: Option<Arc<History>>,
    /// The organisation that the mail was sent to.
    pub organisation: Option<Arc<Organisation>>,
}

impl Background {
    /// For the messages that are to be added to a history.
    pub fn of_draft(draft: &HistoryDraft) -> Self {
        Self { history: Some(draft.history.clone()), organisation: None }
    }

    /// Reads the headers of a message in Internet Message Format that lies at `origin`.
    pub fn summarise(&self, raw: &[u8], origin: &Origin) -> HeaderSummary {
        HeaderSummary::of(raw, origin, self.secret(), self.history.is_some())
    }

    pub(super) fn secret(&self) -> Secret {
        self.history.as_ref().map(|history| history.secret).unwrap_or_default()
    }
}
