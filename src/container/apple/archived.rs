//! Joins partial messages to their attachments inside an archive, where either may come first.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter};
use std::ops::ControlFlow;

use foldhash::HashSet;

use super::{ATTACHMENTS, convert, is_finder_note, is_number, message_number};
use crate::blob::Blob;
use crate::container::{Child, ContainerError, Content, Visitor};
use crate::limits::MESSAGE_SIZE;
use crate::record::Origin;

/// Runs `unpack`, but holds back partial messages and their attachments until it ends. Then each
/// message is visited whole, and each attachment that no message claims is visited as a file.
pub fn unpack_joined(
    visit: &mut Visitor,
    unpack: impl FnOnce(&mut Visitor) -> Result<(), ContainerError>,
) -> Result<(), ContainerError> {
    let mut spool = Spool::default();
    let mut flow = ControlFlow::Continue(());
    let outcome = unpack(&mut |child| {
        flow = match (Role::of(&child.name), child.content) {
            (Some(role), Ok(content)) => {
                match spool.hold(role, &child.name, &child.origin, content) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(error) => visit(Child::file(child.name, child.origin, Err(error.into()))),
                }
            }
            (_, content) => visit(Child { content, ..child }),
        };
        flow
    });
    if flow.is_continue() {
        spool.release(visit)?;
    }
    outcome
}

/// Each names its folder of attachments: `…/Attachments/N/`, or `…/Attachments/N/PART`.
enum Role {
    Message(String),
    Attachment(String),
}

impl Role {
    fn of(path: &str) -> Option<Self> {
        let (folder, file) = path.rsplit_once('/')?;
        if let Some(number) = message_number(file) {
            let root = folder.trim_end_matches(|character| character != '/');
            return Some(Self::Message(format!("{root}{ATTACHMENTS}/{number}/")));
        }
        let mut above = folder.rsplit('/').skip(1);
        (is_number(above.next()?) && above.next()? == ATTACHMENTS && !is_finder_note(file))
            .then(|| Self::Attachment(folder.to_owned()))
    }
}

struct Held {
    role: Role,
    name: String,
    origin: Origin,
    start: u64,
    len: u64,
}

/// What is held back, in one unnamed temporary file.
#[derive(Default)]
struct Spool {
    file: Option<BufWriter<File>>,
    held: Vec<Held>,
}

impl Spool {
    fn hold(
        &mut self,
        role: Role,
        name: &str,
        origin: &Origin,
        content: Content,
    ) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            empty => empty.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        let start = io::Seek::stream_position(file)?;
        let len = io::copy(&mut content.into_reader(), file)?;
        self.held.push(Held { role, name: name.to_owned(), origin: origin.clone(), start, len });
        Ok(())
    }

    fn release(self, visit: &mut Visitor) -> Result<(), ContainerError> {
        let Some(file) = self.file else { return Ok(()) };
        let spooled = Blob::from_file(file.into_inner().map_err(io::IntoInnerError::into_error)?)?;
        let content = |held: &Held| spooled.slice(held.start, held.len);
        let mut attachments = BTreeMap::new();
        for held in &self.held {
            if let Role::Attachment(folder) = &held.role {
                attachments.entry(folder.as_str()).or_insert(held);
            }
        }

        let claimed = RefCell::new(HashSet::default());
        for held in &self.held {
            let Role::Message(folder) = &held.role else { continue };
            let outside = |part: &str| {
                let found = attachments.get(format!("{folder}{part}").as_str());
                // Each file is given once, or copies of one message could multiply it.
                let found =
                    found.filter(|found| claimed.borrow_mut().insert(std::ptr::from_ref(**found)));
                content(found.ok_or(io::ErrorKind::NotFound)?)
            };
            let (mime, unread) = match MESSAGE_SIZE.check(held.len) {
                Ok(()) => {
                    let converted = convert(&content(held)?.bytes()?, &outside);
                    (Ok(converted.mime), converted.unread)
                }
                Err(limit) => (Err(limit.into()), Vec::new()),
            };
            if visit(Child::message(held.name.clone(), held.origin.clone(), mime, unread))
                .is_break()
            {
                return Ok(());
            }
        }
        for held in &self.held {
            if matches!(held.role, Role::Attachment(_))
                && !claimed.borrow().contains(&std::ptr::from_ref(held))
            {
                let file = Ok(Content::Blob(content(held)?));
                if visit(Child::file(held.name.clone(), held.origin.clone(), file)).is_break() {
                    break;
                }
            }
        }
        Ok(())
    }
}
