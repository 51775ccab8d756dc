//! Ways in which a file departs from what build tools write.

use std::collections::BTreeMap;

use serde::Serialize;

/// Something that Android overlooks and analysis tools trip on. No build tool writes it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Tampering {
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
pub(super) enum Refusal {
    DuplicateEntry,
    EntryName,
    TrailingBytes,
    LeadingBytes,
    LeadingDex,
    LocalHeader,
    DexCompression,
}

impl Tampering {
    fn name(self) -> &'static str {
        match self {
            Self::FalseEncryption => "false-encryption",
            Self::UnknownCompression => "unknown-compression",
            Self::HeadersDisagree => "headers-disagree",
            Self::ShadowFolder => "shadow-folder",
            Self::XmlHeader => "xml-header",
            Self::XmlChunk => "xml-chunk",
            Self::XmlLayout => "xml-layout",
            Self::StringPool => "string-pool",
            Self::DecoyElement => "decoy-element",
        }
    }
}

impl Refusal {
    fn name(self) -> &'static str {
        match self {
            Self::DuplicateEntry => "duplicate-entry",
            Self::EntryName => "entry-name",
            Self::TrailingBytes => "trailing-bytes",
            Self::LeadingBytes => "leading-bytes",
            Self::LeadingDex => "leading-dex",
            Self::LocalHeader => "local-header",
            Self::DexCompression => "dex-compression",
        }
    }
}

/// The kinds that were seen, each with a description of its first instance.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub(super) struct Seen(BTreeMap<&'static str, String>);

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
pub(super) struct Anomalies {
    pub tampering: Seen,
    pub refusals: Seen,
}

impl Anomalies {
    pub fn tampered(&mut self, kind: Tampering, detail: impl FnOnce() -> String) {
        self.tampering.note(kind.name(), detail);
    }

    pub fn refused(&mut self, kind: Refusal, detail: impl FnOnce() -> String) {
        self.refusals.note(kind.name(), detail);
    }
}
