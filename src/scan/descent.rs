//! Identifies bytes by content and opens containers until only apps and messages are left.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::ControlFlow::{self, Continue};
use std::path::Path;

use super::address::{Place, Steps, is_within, shortened};
use super::budget::{Budget, Metered};
use super::filing::Filing;
use super::found::{Candidate, Found, Payload, Sink, claims_app};
use super::walk::{Access, Source};
use super::{Options, guarded};
use crate::apk::{self, ZipRole};
use crate::blob::Blob;
use crate::container::{self, Child, Content};
use crate::identify::{self, HEAD_BYTES, Kind};
use crate::limits::{
    APP_SIZE, EXPANSION_ALLOWANCE, LimitExceeded, MESSAGE_SIZE, NESTING, SEEKABLE_SIZE,
};

/// How much of the input is wanted.
#[derive(Clone, Copy)]
pub(super) enum Reach<'a> {
    Everything,
    /// Only a file that is one message.
    SingleMessages,
    /// Only this address, what is inside it, and what carries it.
    Around(&'a str),
    /// The same, with the item at this address left unopened.
    BytesOf(&'a str),
}

/// The descent into one file, or into everything that one message or app carries.
pub(super) struct Descent<'a> {
    options: &'a Options,
    reach: Reach<'a>,
    budget: Budget,
    /// How much of the file has been reported as progress.
    reported: Cell<u64>,
    /// The file, if it may be read ahead for bombs.
    source: Option<&'a Source>,
}

impl<'a> Descent<'a> {
    pub fn new(options: &'a Options, reach: Reach<'a>, budget: Budget) -> Self {
        Self { options, reach, budget, reported: Cell::new(0), source: None }
    }

    /// Descends into one thing that the walk came upon.
    pub fn file(
        source: &Source,
        options: &Options,
        reach: Reach,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        let descent = Descent::of_file(source, options, reach);
        Descent { source: descent.wants_all().then_some(source), ..descent }.read(source, sink)
    }

    fn of_file(source: &Source, options: &'a Options, reach: Reach<'a>) -> Self {
        Self::new(options, reach, Budget::new(source.size(), EXPANSION_ALLOWANCE))
    }

    fn read(self, source: &Source, sink: &mut Sink) -> ControlFlow<()> {
        let name = source.path.to_string_lossy();
        let place = Place::top(name.to_string(), source.filing().folder);
        let candidate = Candidate {
            place,
            name: &name,
            unread: Vec::new(),
            is_message: false,
            source: Some(source),
        };
        let sink: &mut Sink = &mut |found| {
            self.budget.note_found(found.payload.size());
            sink(found)
        };
        let flow = match (&source.access, source.open()) {
            (_, Ok(blob)) if blob.len() < source.size() => {
                sink(candidate.unreadable(Kind::Other, "the file shrank during the scan"))
            }
            (_, Ok(blob)) => self.enter(candidate, Content::Blob(blob), sink),
            (Access::Alias, _) => sink(candidate.found(Payload::Skipped)),
            (Access::Declined(why), _) => sink(candidate.unjudged(why)),
            (_, Err(error)) => sink(candidate.unreadable(Kind::Other, error)),
        };
        self.options.monitor.advance(source.size().saturating_sub(self.reported.get()));
        flow
    }

    /// Counts what a parser unpacked by itself. If that was too much, the next item is refused.
    pub fn charge(&self, bytes: u64) {
        self.budget.charge(bytes);
    }

    /// Passes `sink` whatever the content is or holds.
    pub fn enter(
        &self,
        candidate: Candidate,
        content: Content,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        if self.options.monitor.is_stopped() {
            return ControlFlow::Break(());
        }
        let address = &candidate.place.address;
        if let Reach::Around(wanted) | Reach::BytesOf(wanted) = self.reach
            && !is_within(wanted, address)
            && !is_within(address, wanted)
        {
            return Continue(());
        }
        let size = if let Content::Blob(blob) = &content { blob.len() } else { 0 };
        if let Err(limit) =
            NESTING.check(candidate.place.depth).and(self.budget.spend_on_item(size))
        {
            return sink(candidate.unreadable(Kind::Other, limit));
        }
        if matches!(self.reach, Reach::BytesOf(wanted) if wanted == address) {
            return sink(candidate.collect(Kind::Other, content, SEEKABLE_SIZE, Payload::Bytes));
        }
        if candidate.is_message {
            return self.open(candidate, Kind::Message, content, sink);
        }
        match content {
            Content::Blob(blob) => match blob.head(HEAD_BYTES as u64) {
                Ok(head) => {
                    let blob =
                        if head.len() as u64 == blob.len() { head.clone().into() } else { blob };
                    self.open(candidate, identify::by_content(&head), Content::Blob(blob), sink)
                }
                Err(error) => sink(candidate.unreadable(Kind::Other, error)),
            },
            Content::Stream(reader) => {
                let mut rest = Metered { reader, meter: |bytes| Ok(self.budget.spend(bytes)?) };
                let mut head = Vec::with_capacity(HEAD_BYTES);
                // What came before a failure is still read, and the failure follows it.
                let failure = (&mut rest).take(HEAD_BYTES as u64).read_to_end(&mut head).err();
                match (identify::by_content(&head), failure) {
                    (Kind::Other, Some(error)) => sink(candidate.unreadable(Kind::Other, error)),
                    (kind, failure) => {
                        let mut whole = head.as_slice().chain(FailsOnce(failure)).chain(rest);
                        self.open(candidate, kind, Content::Stream(&mut whole), sink)
                    }
                }
            }
        }
    }

    fn open(
        &self,
        candidate: Candidate,
        kind: Kind,
        content: Content,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        let kind = candidate.kind_of(&content, kind);
        match kind {
            Kind::Message | Kind::Emlx | Kind::Tnef | Kind::Msg => {
                let file =
                    candidate.source.filter(|_| kind == Kind::Emlx).map(|one| one.path.clone());
                let message = |stored| match container::is_document(kind, &stored) {
                    true => Payload::Skipped,
                    false => Payload::Message { kind, stored, file },
                };
                let stored = content.collect(MESSAGE_SIZE);
                match stored.map(message) {
                    Ok(Payload::Skipped) => sink(candidate.unjudged(NOT_JUDGED)),
                    Ok(message) => sink(candidate.found(message)),
                    Err(error) => sink(candidate.unreadable(Kind::Message, error)),
                }
            }
            Kind::Gzip | Kind::Xz => {
                let name = identify::decompressed_name(candidate.name);
                let mut inner = container::decompress(kind, self.stream(&candidate, content));
                let mut candidate = Candidate { name: &name, ..candidate };
                candidate.place.depth += 1;
                self.enter(candidate, Content::Stream(&mut inner), sink)
            }
            _ if matches!(self.reach, Reach::SingleMessages) => Continue(()),
            Kind::Mbox | Kind::Tar => {
                let mut stream = self.stream(&candidate, content);
                self.unpack(candidate, kind, Content::Stream(&mut stream), sink)
            }
            Kind::Pst => self.unpack(candidate, kind, content, sink),
            Kind::Unsupported(name) => {
                sink(candidate.unreadable(kind, format_args!("the {name} format is not supported")))
            }
            Kind::Other if candidate.claimed_kind() != Some(Kind::Zip) => {
                sink(candidate.unjudged(NOT_JUDGED))
            }
            // A zip is read from its end, so it may follow a DEX file or anything else.
            Kind::Zip | Kind::Dex | Kind::Other => match content.collect(SEEKABLE_SIZE) {
                Ok(blob) => self.open_zip(candidate, kind, blob, sink),
                Err(error) => sink(candidate.unreadable(kind, error)),
            },
        }
    }

    fn open_zip(
        &self,
        candidate: Candidate,
        kind: Kind,
        blob: Blob,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        let role = guarded(|| match apk::zip_role(&blob) {
            ZipRole::Other if container::is_document(kind, &blob) => None,
            role => Some(role),
        });
        let app = match (role, kind) {
            (Ok(Some(ZipRole::App)), _) => Payload::App { base: blob, splits: Vec::new() },
            (Ok(Some(ZipRole::Bundle)), _) => Payload::Bundle(blob),
            (Ok(Some(ZipRole::AndroidAppBundle)), _) => Payload::Unreadable {
                kind: "aab",
                why: "an Android App Bundle is not supported; scan the APKs built from it".into(),
            },
            (Ok(_), Kind::Dex) => Payload::Dex(blob),
            (Ok(Some(ZipRole::Other)), Kind::Zip) => {
                return self.unpack(candidate, kind, Content::Blob(blob), sink);
            }
            (Ok(_), _) => return sink(candidate.unjudged(NOT_JUDGED)),
            (Err(panic), _) => return sink(candidate.unreadable(kind, panic)),
        };
        match APP_SIZE.check(app.size()) {
            Ok(()) => sink(candidate.found(app)),
            Err(limit) => {
                sink(candidate.found(Payload::Unreadable { kind: "apk", why: limit.to_string() }))
            }
        }
    }

    fn unpack(
        &self,
        parent: Candidate,
        kind: Kind,
        content: Content,
        sink: &mut Sink,
    ) -> ControlFlow<()> {
        let mut steps = Steps::default();
        let mut flow = Continue(());
        let mut holds_items = false;
        let mut visit = |child: Child| {
            let (step, folder) = match matches!(kind, Kind::Mbox | Kind::Pst) {
                true => (child.name.clone(), parent.place.origin.folder.clone()),
                false => (
                    steps.step(&child.name),
                    Filing::of(Path::new(shortened(&child.name)), false).folder,
                ),
            };
            let mut origin = child.origin;
            origin.folder = origin.folder.or(folder);
            let candidate = Candidate {
                place: parent.place.child(&step, origin),
                name: &child.name,
                unread: child.unread,
                is_message: child.is_message,
                source: None,
            };
            let mut sink = |found: Found| {
                holds_items |= !matches!(found.payload, Payload::Skipped);
                sink(found)
            };
            flow = match child.content {
                Ok(content) => self.enter(candidate, content, &mut sink),
                Err(error) => sink(candidate.unreadable(Kind::Other, error)),
            };
            flow?;
            if self.check_expansion(&parent.place).is_ok() {
                Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let outcome =
            guarded(|| container::unpack(kind, content, &self.options.containers, &mut visit));
        flow?;
        let outcome = outcome.and_then(|outcome| outcome.map_err(|error| error.to_string()));
        let is_expected =
            parent.source.is_some_and(|source| source.is_named) || claims_app(parent.name);
        match outcome.and(self.check_expansion(&parent.place).map_err(|limit| limit.to_string())) {
            _ if self.options.monitor.is_stopped() => ControlFlow::Break(()),
            Err(why) => sink(parent.unreadable(kind, why)),
            Ok(()) if !holds_items && is_expected && kind != Kind::Pst && self.wants_all() => {
                sink(parent.unreadable(kind, "it holds no app and no message"))
            }
            Ok(()) => Continue(()),
        }
    }

    /// Fails once a container has expanded too far, or is known to be about to.
    fn check_expansion(&self, container: &Place) -> Result<(), LimitExceeded> {
        self.budget.check()?;
        let Some(source) = self.source else { return Ok(()) };
        let stored = Some(self.reported.get()).filter(|&read| read > 0).unwrap_or(source.size());
        match self.budget.is_unusual_for(stored) {
            true => source.bombs.check(container, |sink| {
                self.options.monitor.expect(source.size());
                Descent::of_file(source, self.options, self.reach).read(source, sink)
            }),
            false => Ok(()),
        }
    }

    fn wants_all(&self) -> bool {
        matches!(self.reach, Reach::Everything)
    }

    /// The content as a stream. Reading a file of the walk reports progress and heeds a stop.
    fn stream<'c>(
        &self,
        candidate: &Candidate,
        content: Content<'c>,
    ) -> impl Read + use<'_, 'a, 'c> {
        let is_file = candidate.source.is_some() && candidate.place.depth == 0;
        let monitor = &self.options.monitor;
        let meter = move |bytes| {
            if is_file {
                self.reported.set(self.reported.get() + bytes);
                monitor.advance(bytes);
            }
            if monitor.is_stopped() {
                Err(io::Error::other("the scan was stopped"))
            } else {
                Ok(())
            }
        };
        Metered { reader: content.into_reader(), meter }
    }
}

const NOT_JUDGED: &str = "not an app, a message, a mailbox or an archive";

/// Repeats an error that was met while looking ahead.
struct FailsOnce(Option<io::Error>);

impl Read for FailsOnce {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
