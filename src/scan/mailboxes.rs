//! Gives each message the context of its mailbox.
//!
//! Context must not depend on the order of messages, so a mailbox is read twice: first for its
//! headers, when its first message is met, and then for the verdicts.

use std::ops::ControlFlow::Continue;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::address::Place;
use super::found::{Found, Payload, Sink};
use super::options::Options;
use super::pool;
use super::unpacker::{Scope, Unpacker};
use super::walk::Source;
use crate::blob::Blob;
use crate::container::{self, guarded};
use crate::evidence::mail::{Background, Context, HeaderSummary};
use crate::identify::Format;

/// Below this, starting threads for a mailbox's headers costs more than it saves.
const PARALLEL_SURVEY_BYTES: u64 = 1 << 20;

/// The mailboxes of a walk, and the context of those being read.
pub(super) struct Mailboxes<'a> {
    sources: &'a [Source],
    options: &'a Options,
    background: &'a Background,
    /// The files under each mailbox root.
    members: HashMap<&'a Path, Vec<usize>>,
    /// Each context with the mailbox's files. There are as many as directories are nested.
    open: Vec<(Vec<usize>, Arc<Context>)>,
}

impl<'a> Mailboxes<'a> {
    pub fn new(sources: &'a [Source], options: &'a Options, background: &'a Background) -> Self {
        let mut members: HashMap<_, Vec<_>> = HashMap::default();
        for (index, source) in sources.iter().enumerate() {
            members.entry(source.mailbox().root).or_default().push(index);
        }
        Self { sources, options, background, members, open: Vec::new() }
    }

    /// The context for a message found in the file at `index`.
    pub fn context(&mut self, index: usize, message: &Found) -> Arc<Context> {
        self.open.retain(|(files, _)| files.last().is_some_and(|&last| last >= index));
        // A file that is a mailbox of its own has the newest context, and needs no second look.
        if let Some((files, context)) = self.open.last()
            && *files == [index]
        {
            return context.clone();
        }
        let mailbox = self.sources[index].mailbox();
        let stands_alone = message.place.parent.is_some() && mailbox.folder.is_none();
        let known = self.open.iter().find(|(files, _)| files.binary_search(&index).is_ok());
        if let Some((_, context)) = known.filter(|_| !stands_alone) {
            return context.clone();
        }
        let files = match stands_alone {
            true => vec![index],
            false => self.members.remove(mailbox.root).unwrap_or_default(),
        };
        let context = Arc::new(self.survey(&files, stands_alone));
        self.open.push((files, context.clone()));
        context
    }

    fn survey(&self, files: &[usize], stands_alone: bool) -> Context {
        let sources = || files.iter().map(|&index| &self.sources[index]);
        let bytes = sources().map(Source::size).sum();
        self.options.monitor.expect(bytes);
        let threads = if bytes < PARALLEL_SURVEY_BYTES { 1 } else { self.options.threads() };
        let mut context = Context::new(self.background);
        // A stop shows again at the next item, so the flow is not needed here.
        let _ = pool::in_order(
            threads,
            |submit| {
                let sink: &mut Sink = &mut |found| match found.payload {
                    Payload::Message { format, stored, .. } => {
                        let size = stored.len();
                        submit((format, stored, found.place), size)
                    }
                    _ => Continue(()),
                };
                sources().try_for_each(|source| {
                    Unpacker::file(source, self.options, share(source, stands_alone), sink)
                })
            },
            |batch| batch.into_iter().filter_map(|it| summarise(it, self.background)).collect(),
            |(summary, address)| {
                context.add(summary, &address);
                Continue(())
            },
        );
        context.finish()
    }
}

/// The second reading reports whatever fails here.
pub(super) fn summarise(
    (format, stored, place): (Format, Blob, Place),
    background: &Background,
) -> Option<(HeaderSummary, String)> {
    let mime = || container::to_mime_headers(format, stored.bytes().ok()?).ok();
    let summary = guarded(|| Some(background.summarise(&mime()?.mime, &place.origin))).ok()??;
    Some((summary, place.address))
}

/// How much of a file belongs to the mailbox being surveyed.
fn share(source: &Source, stands_alone: bool) -> Scope<'static> {
    if stands_alone || source.mailbox().folder.is_some() {
        Scope::Everything
    } else {
        Scope::SingleMessages
    }
}
