//! Ways in which a file departs from what build tools write.

use std::collections::BTreeMap;

use serde::Serialize;

/// Something that Android overlooks and analysis tools trip on. No build tool writes it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Tampering {
    FalseEncryption,
    UnknownCompression,
    HeadersDisagree,
    ShadowFolder,
    XmlHeader,
    XmlChunk,
    XmlLayout,
    StringPool,
    DecoyElement,
}

/// Something for which current Android refuses to install the file.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Refusal {
    DuplicateEntry,
    EntryName,
    TrailingBytes,
    LeadingBytes,
    LeadingDex,
    LocalHeader,
    DexCompression,
}

impl Tampering {
    /// In the order of the variants.
    pub const NAMES: [&str; 9] = [
        "false-encryption",
        "unknown-compression",
        "headers-disagree",
        "shadow-folder",
        "xml-header",
        "xml-chunk",
        "xml-layout",
        "string-pool",
        "decoy-element",
    ];
}

impl Refusal {
    /// In the order of the variants.
    pub const NAMES: [&str; 7] = [
        "duplicate-entry",
        "entry-name",
        "trailing-bytes",
        "leading-bytes",
        "leading-dex",
        "local-header",
        "dex-compression",
    ];
}

/// The kinds that were seen, each with a description of its first instance.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Seen(BTreeMap<&'static str, String>);

impl Seen {
    fn note(&mut self, kind: &'static str, detail: impl FnOnce() -> String) {
        self.0.entry(kind).or_insert_with(detail);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Passes on each kind with its description.
    pub fn visit(&self, visit: &mut dyn FnMut(&str, Option<&str>)) {
        self.0.iter().for_each(|(kind, detail)| visit(kind, Some(detail)));
    }
}

/// Everything unusual about an app's files.
#[derive(Debug, Default)]
pub(crate) struct Anomalies {
    pub tampering: Seen,
    pub refusals: Seen,
}

impl Anomalies {
    pub fn tampered(&mut self, kind: Tampering, detail: impl FnOnce() -> String) {
        self.tampering.note(Tampering::NAMES[kind as usize], detail);
    }

    pub fn refused(&mut self, kind: Refusal, detail: impl FnOnce() -> String) {
        self.refusals.note(Refusal::NAMES[kind as usize], detail);
    }
}
