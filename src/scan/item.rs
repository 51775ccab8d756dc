//! Parses one app or message, and finds what it carries.

use std::error::Error;
use std::ops::ControlFlow;

use super::address::{Place, Steps};
use super::budget::Budget;
use super::descent::{Descent, Reach};
use super::files::Files;
use super::found::{Candidate, Found, Payload, Sink};
use super::walk::{self, Inputs};
use super::{Options, guarded, pool};
use crate::apk::{self, ApkFacts};
use crate::blob::Blob;
use crate::container::{self, Content};
use crate::identify::{self, Kind};
use crate::limits::CARRIED_ALLOWANCE;
use crate::mail::{self, Attachment, MailFacts};
use crate::record::{Origin, Unread};

/// One app or message, parsed but not judged.
#[derive(Debug)]
pub struct Item {
    /// Where it was found.
    pub place: Place,
    /// `apk`, `dex`, `message`, or what an unreadable item seemed to be.
    pub kind: &'static str,
    /// The digest of its stored bytes.
    pub sha256: Option<String>,
    /// What it says.
    pub facts: ItemFacts,
    /// What was not read, and why. Never empty for [`ItemFacts::Unreadable`].
    pub unread: Vec<Unread>,
    /// The stored bytes, then those of each loose split.
    pub(super) files: Vec<Blob>,
    /// The size of those, or of a message together with the attachments that lie beside it.
    stored_bytes: u64,
}

/// The facts of an [`Item`].
#[derive(Debug)]
pub enum ItemFacts {
    /// An app or a DEX file.
    App(Box<ApkFacts>),
    /// A message.
    Message(Box<MailFacts>),
    /// Nothing could be read.
    Unreadable,
}

impl Item {
    /// `None` for a file that is skipped.
    pub(super) fn read(found: Found) -> Option<Self> {
        let Found { place, payload, unread } = found;
        let (kind, files): (_, Vec<Blob>) = match &payload {
            Payload::App { base, splits } => (
                "apk",
                [base].into_iter().chain(splits.iter().map(|(_, blob)| blob)).cloned().collect(),
            ),
            Payload::Bundle(blob) => ("apk", vec![blob.clone()]),
            Payload::Dex(blob) => ("dex", vec![blob.clone()]),
            Payload::Message { stored, .. } => ("message", vec![stored.clone()]),
            Payload::Unreadable { kind, .. } => (*kind, Vec::new()),
            Payload::Bytes(_) | Payload::Skipped => return None,
        };
        let facts = ItemFacts::Unreadable;
        let stored_bytes = files.iter().map(Blob::len).sum();
        let mut item = Self { place, kind, sha256: None, facts, unread, files, stored_bytes };
        let parsed = guarded(|| item.parse(payload).map_err(|error| error.to_string()));
        if let Err(why) = parsed.flatten() {
            item.give_up(why);
        }
        Some(item)
    }

    /// Drops the facts and says why.
    pub(super) fn give_up(&mut self, why: String) {
        self.facts = ItemFacts::Unreadable;
        self.unread.insert(0, Unread::new(self.kind, why));
    }

    fn parse(&mut self, payload: Payload) -> Result<(), Box<dyn Error>> {
        self.sha256 = self.files.first().map(Blob::sha256).transpose()?;
        let app = match payload {
            Payload::App { base, splits } => apk::read(&base, &splits)?,
            Payload::Bundle(blob) => apk::read_bundle(&blob)?,
            Payload::Dex(blob) => apk::read_dex(&blob)?,
            Payload::Message { kind, stored, file } => {
                let converted = container::to_mime(kind, stored.bytes()?, file.as_deref())?;
                if file.is_some() {
                    self.stored_bytes = self.stored_bytes.max(converted.mime.len() as u64);
                }
                let mut message = mail::read(converted.mime);
                mail::file::inspect(&mut message);
                mail::origin_headers(&message, &mut self.place.origin);
                self.unread.extend(converted.unread);
                self.unread.extend_from_slice(&message.unread);
                self.facts = ItemFacts::Message(Box::new(message));
                return Ok(());
            }
            Payload::Unreadable { why, .. } => return Err(why.into()),
            Payload::Bytes(_) | Payload::Skipped => return Ok(()),
        };
        self.unread.extend_from_slice(&app.unread);
        self.facts = ItemFacts::App(Box::new(app));
        Ok(())
    }

    /// About how much memory the facts take. An app's code may fill much of it, so it has no figure.
    pub(super) fn held_bytes(&self) -> Option<usize> {
        match &self.facts {
            ItemFacts::App(_) => None,
            ItemFacts::Message(message) => Some(message.held_bytes()),
            ItemFacts::Unreadable => Some(0),
        }
    }

    /// The descent to use for everything that this item carries.
    pub(super) fn descent<'a>(&self, options: &'a Options, reach: Reach<'a>) -> Descent<'a> {
        Descent::new(options, reach, Budget::new(self.stored_bytes, CARRIED_ALLOWANCE))
    }

    /// Passes `sink` the apps and messages that this item carries directly or in archives.
    pub(super) fn carried(&self, descent: &Descent, sink: &mut Sink) -> ControlFlow<()> {
        let mut steps = Steps::default();
        let mut enter = |name: &str, blob: Blob, is_message| {
            let mut place = self.place.child(&steps.step(name), Origin::default());
            place.is_carried = true;
            let candidate = Candidate { place, name, unread: Vec::new(), is_message, source: None };
            descent.enter(candidate, Content::Blob(blob), sink)
        };
        match &self.facts {
            ItemFacts::App(app) => {
                descent.charge(app.unpacked_bytes);
                app.embedded.iter().try_for_each(|(name, blob)| enter(name, blob.clone(), false))
            }
            ItemFacts::Message(message) => {
                message.attachment_names().zip(&message.attachments).try_for_each(|(name, part)| {
                    enter(&name, part.content.clone().into(), is_message(part))
                })
            }
            ItemFacts::Unreadable => ControlFlow::Continue(()),
        }
    }

    fn visit_with_carried(&self, descent: &Descent, visit: &mut impl FnMut(&Self)) {
        visit(self);
        // The pool notices a stop by itself.
        let _ = self.carried(descent, &mut |found| {
            Self::read(found).inspect(|item| item.visit_with_carried(descent, visit));
            ControlFlow::Continue(())
        });
    }
}

/// A mail program opens such a part as a message, however little it looks like one.
fn is_message(part: &Attachment) -> bool {
    matches!(part.media_type.as_str(), "message/rfc822" | "message/global")
        && !part.content.trim_ascii().is_empty()
        && identify::by_content(&part.content) == Kind::Other
}

/// Parses every app and message under `inputs` without judging it.
///
/// `map` runs on the worker threads, and `consume` receives its results in the order of the walk.
/// Attachments follow their message and have [`Place::is_carried`] set.
pub fn read_items<T: Send>(
    inputs: &Inputs,
    options: &Options,
    map: impl Fn(&Item) -> T + Sync,
    consume: impl FnMut(T) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let sources = walk::walk(inputs);
    pool::in_order(
        options.threads(),
        |submit| {
            Files::new(&sources, options).read(0..sources.len(), Reach::Everything, |_, found| {
                let size = found.payload.size();
                submit(found, size)
            })
        },
        |batch| {
            let mut results = Vec::new();
            for item in batch.into_iter().filter_map(Item::read) {
                let descent = item.descent(options, Reach::Everything);
                item.visit_with_carried(&descent, &mut |item| results.push(map(item)));
            }
            results
        },
        consume,
    )
}
