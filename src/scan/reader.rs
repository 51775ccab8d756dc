//! Goes through the files of a walk, and gives each message the context of its mailbox.
//!
//! Context must not depend on the order of messages, so a mailbox is read twice: first for its
//! headers, when its first message is met, and then for the verdicts.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::descent::{Descent, Reach, Sink};
use super::found::{Found, Payload};
use super::splits::{Part, Splits};
use super::walk::{self, Inputs, Source};
use super::{Options, guarded, pool};
use crate::container;
use crate::context::{Context, Sighting};
use crate::record::Unread;

/// Below this, starting threads for a mailbox's headers costs more than it saves.
const PARALLEL_SURVEY_BYTES: u64 = 1 << 20;

/// The files of a walk, with each app's loose splits joined to it.
pub(super) struct Files<'a> {
    sources: &'a [Source],
    options: &'a Options,
    splits: Splits<'a>,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a [Source], options: &'a Options) -> Self {
        Self { sources, options, splits: Splits::new(sources) }
    }

    /// Passes `sink` everything in the files at `range`, with the position of its file.
    pub fn read(
        &mut self,
        range: Range<usize>,
        reach: Reach,
        mut sink: impl FnMut(usize, Found) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.options.monitor.expect(self.sources[range.clone()].iter().map(Source::size).sum());
        range.into_iter().try_for_each(|index| {
            Descent::file(&self.sources[index], self.options, reach, &mut |found| {
                self.join_splits(index, found).map_or(Continue(()), |found| sink(index, found))
            })
        })
    }

    fn join_splits(&mut self, index: usize, mut found: Found) -> Option<Found> {
        let (Payload::App { splits, .. }, 0) = (&mut found.payload, found.place.depth) else {
            return Some(found);
        };
        match self.splits.part(index) {
            None => {}
            Some(Part::Split) => return None,
            Some(Part::Base(others)) => {
                for source in others.iter().map(|&other| &self.sources[other]) {
                    let name = source.path.file_name().unwrap_or_default().to_string_lossy();
                    match source.open() {
                        Ok(blob) => splits.push((name.into_owned(), blob)),
                        Err(error) => found.unread.push(Unread::new(name, error)),
                    }
                }
            }
        }
        Some(found)
    }
}

/// The mailboxes of a walk, and the context of those being read.
pub(super) struct Mailboxes<'a> {
    sources: &'a [Source],
    options: &'a Options,
    /// The files under each mailbox root.
    members: HashMap<&'a Path, Vec<usize>>,
    /// Each context with the mailbox's files. There are as many as directories are nested.
    open: Vec<(Vec<usize>, Arc<Context>)>,
}

impl<'a> Mailboxes<'a> {
    pub fn new(sources: &'a [Source], options: &'a Options) -> Self {
        let mut members: HashMap<_, Vec<_>> = HashMap::default();
        for (index, source) in sources.iter().enumerate() {
            members.entry(source.filing().root).or_default().push(index);
        }
        Self { sources, options, members, open: Vec::new() }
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
        let filing = self.sources[index].filing();
        let stands_alone = message.place.parent.is_some() && filing.folder.is_none();
        let known = self.open.iter().find(|(files, _)| files.binary_search(&index).is_ok());
        if let Some((_, context)) = known.filter(|_| !stands_alone) {
            return context.clone();
        }
        let files = match stands_alone {
            true => vec![index],
            false => self.members.remove(filing.root).unwrap_or_default(),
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
        let mut context = Context::default();
        // A stop shows again at the next item, so the flow is not needed here.
        let _ = pool::in_order(
            threads,
            |submit| {
                let sink: &mut Sink = &mut |found| match found.payload {
                    Payload::Message { kind, stored, .. } => {
                        let size = stored.len();
                        submit((kind, stored, found.place.origin), size)
                    }
                    _ => Continue(()),
                };
                sources().try_for_each(|source| {
                    Descent::file(source, self.options, share(source, stands_alone), sink)
                })
            },
            // The second reading reports whatever fails here.
            |(kind, stored, origin)| {
                let mime = || container::to_mime_headers(kind, stored.bytes().ok()?).ok();
                guarded(|| Some(Sighting::of(&mime()?.mime, &origin))).ok().flatten()
            },
            |sighting| {
                sighting.into_iter().for_each(|sighting| context.add(sighting));
                Continue(())
            },
        );
        context
    }
}

/// How much of a file belongs to the mailbox being surveyed.
fn share(source: &Source, stands_alone: bool) -> Reach<'static> {
    if stands_alone || source.filing().folder.is_some() {
        Reach::Everything
    } else {
        Reach::SingleMessages
    }
}

/// Files that must be scanned together to give the records that a scan of everything gives.
#[derive(Debug, Serialize)]
pub struct Unit {
    /// One file, the files of one mailbox, or an app with its splits.
    pub paths: Vec<PathBuf>,
    /// Their total size.
    pub bytes: u64,
}

/// Divides the inputs into the smallest parts that can be scanned apart from one another.
pub fn units(inputs: &Inputs, options: &Options) -> Vec<Unit> {
    let sources = walk::walk(inputs);
    let mut splits = Splits::new(&sources);
    let mut mailboxes = HashMap::default();
    let mut leaders: Vec<usize> = (0..sources.len()).collect();
    for (index, source) in sources.iter().enumerate() {
        let filing = source.filing();
        let mut stop_at_message = |found: Found| match found.payload {
            Payload::Message { .. } => Break(()),
            _ => Continue(()),
        };
        if filing.folder.is_some()
            || Descent::file(source, options, Reach::SingleMessages, &mut stop_at_message)
                .is_break()
        {
            leaders[index] = *mailboxes.entry(filing.root).or_insert(index);
        } else if let Some(Part::Base(others)) = splits.part(index) {
            // Led by a split, since two copies of a base may share the same splits.
            others.iter().chain([&index]).for_each(|&part| leaders[part] = others[0]);
        }
    }
    let mut units = std::collections::BTreeMap::new();
    for (source, leader) in sources.iter().zip(leaders) {
        let unit = units.entry(leader).or_insert(Unit { paths: Vec::new(), bytes: 0 });
        unit.paths.push(source.path.clone());
        unit.bytes += source.size();
    }
    units.into_values().collect()
}
