//! What the descent finds, and how it accounts for what it cannot use.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::address::Place;
use super::walk::Source;
use crate::blob::Blob;
use crate::container::{self, Content};
use crate::identify::{self, Kind};
use crate::limits::Limit;
use crate::record::Unread;

/// Something to judge or to account for.
pub(super) struct Found {
    pub place: Place,
    pub payload: Payload,
    /// What its container could not supply.
    pub unread: Vec<Unread>,
}

pub(super) type Sink<'s> = dyn FnMut(Found) -> ControlFlow<()> + 's;

pub(super) enum Payload {
    App {
        base: Blob,
        splits: Vec<(String, Blob)>,
    },
    Bundle(Blob),
    Dex(Blob),
    /// `file` is set for a message that is a file of its own.
    Message {
        kind: Kind,
        stored: Blob,
        file: Option<PathBuf>,
    },
    /// The bytes that `Reach::BytesOf` asked for.
    Bytes(Blob),
    Unreadable {
        kind: &'static str,
        why: String,
    },
    /// A kind of file that Cribble does not judge.
    Skipped,
}

impl Payload {
    /// A measure of the work ahead.
    pub fn size(&self) -> u64 {
        match self {
            Self::App { base: blob, .. }
            | Self::Bundle(blob)
            | Self::Dex(blob)
            | Self::Message { stored: blob, .. }
            | Self::Bytes(blob) => blob.len(),
            Self::Unreadable { .. } | Self::Skipped => 0,
        }
    }
}

/// Bytes yet to be identified.
pub(super) struct Candidate<'a> {
    pub place: Place,
    pub name: &'a str,
    pub unread: Vec<Unread>,
    /// Its container vouches that it is a message.
    pub is_message: bool,
    pub source: Option<&'a Source>,
}

impl Candidate<'_> {
    /// What its name, or else its place in a mail program's folders, says that it is.
    pub fn claimed_kind(&self) -> Option<Kind> {
        identify::claimed_by_name(self.name).or_else(|| self.source?.claimed_by_layout())
    }

    /// The kind that its first bytes show, unless the rest bears out another that it claims.
    pub fn kind_of(&self, content: &Content, shown: Kind) -> Kind {
        let claimed = if self.is_message { None } else { self.claimed_kind() };
        match (shown, claimed, content) {
            // A mailbox whose start is damaged still holds the messages after it.
            (Kind::Message | Kind::Other, Some(Kind::Mbox), _) => Kind::Mbox,
            (Kind::Mbox, Some(Kind::Message), Content::Blob(blob))
                if container::is_one_message(blob) =>
            {
                Kind::Message
            }
            (
                Kind::Message | Kind::Mbox | Kind::Emlx | Kind::Other,
                Some(Kind::Zip),
                Content::Blob(blob),
            ) if container::has_zip_directory(blob) => Kind::Zip,
            _ => shown,
        }
    }

    pub fn found(self, payload: Payload) -> Found {
        Found { place: self.place, payload, unread: self.unread }
    }

    pub fn collect(
        self,
        kind: Kind,
        content: Content,
        limit: Limit,
        wrap: fn(Blob) -> Payload,
    ) -> Found {
        match content.collect(limit) {
            Ok(blob) => self.found(wrap(blob)),
            Err(error) => self.unreadable(kind, error),
        }
    }

    /// Where the content does not tell the kind, the container or the name does.
    pub fn unreadable(self, kind: Kind, why: impl Display) -> Found {
        let kind = match kind {
            Kind::Other if self.is_message => Kind::Message.name(),
            Kind::Other | Kind::Zip if claims_app(self.name) => "apk",
            Kind::Other => self.claimed_kind().unwrap_or(kind).name(),
            known => known.name(),
        };
        self.found(Payload::Unreadable { kind, why: why.to_string() })
    }

    /// Skips the content, unless the user or its name led one to expect a verdict.
    pub fn unjudged(self, why: &str) -> Found {
        if self.claimed_kind().is_some() {
            self.unreadable(Kind::Other, format_args!("{why}, despite its name"))
        } else if self.source.is_some_and(|source| source.is_named) {
            self.unreadable(Kind::Other, why)
        } else {
            self.found(Payload::Skipped)
        }
    }
}

pub(super) fn claims_app(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    ["apk", "xapk", "apks", "apkm"].iter().any(|app| extension.eq_ignore_ascii_case(app))
}
