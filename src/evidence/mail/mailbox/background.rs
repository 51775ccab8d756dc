//! What the user knows beyond the mail that is scanned.

use std::sync::Arc;

use super::history::History;
use super::secret::Secret;
use crate::evidence::mail::organisation::Organisation;

/// What holds for every mailbox of a scan. The default is nothing.
#[derive(Debug, Clone, Default)]
pub struct Background {
    /// Earlier mail, which counts as part of each mailbox.
    pub history: Option<Arc<History>>,
    /// The organisation that the mail was sent to.
    pub organisation: Option<Arc<Organisation>>,
}

impl Background {
    pub(super) fn secret(&self) -> Secret {
        self.history.as_ref().map(|history| history.secret).unwrap_or_default()
    }
}
