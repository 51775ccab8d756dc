//! Unpacks a message's attachments, and adds what they say and do to its facts.

use std::ops::ControlFlow::{self, Continue};

use super::address::{Place, Steps};
use super::found::{Candidate, Sink};
use super::inventory::{Carried, Holder, Inventory};
use super::unpacker::Unpacker;
use crate::attachment::{Cache, likely_passwords};
use crate::container::{Content, Passwords};
use crate::identify::{self, Format};
use crate::mail::{Attachment, MailFacts};
use crate::record::Unread;

/// Where a message's attachments lie.
#[derive(Clone, Copy)]
pub(super) enum Addressed<'a> {
    /// One step below the message at this place.
    Below(&'a Place),
    /// The only attachment is the document at this place, and there is no message around it.
    At(&'a Place),
}

pub(super) fn unpack(
    message: &mut MailFacts,
    addressed: Addressed,
    unread: &mut Vec<Unread>,
    unpacker: &Unpacker,
    cache: &Cache,
    sink: &mut Sink,
) -> ControlFlow<()> {
    let likely = || {
        let names = message.attachments.iter().filter_map(|part| part.name.as_deref());
        likely_passwords(
            [&*message.written].into_iter().chain(message.subject.as_deref()).chain(names),
        )
    };
    let passwords = Passwords::for_message(unpacker.given_passwords(), &likely, &unpacker.budget);
    let (mut steps, mut files) = (Steps::default(), Vec::new());
    for (name, part) in message.attachment_names().zip(&message.attachments) {
        let (place, prefix) = match addressed {
            Addressed::Below(place) => (place.carried(&steps.step(&name)), place.address.len() + 1),
            Addressed::At(place) => {
                (Place { is_carried: true, ..place.clone() }, place.address.len() - name.len())
            }
        };
        let inventory = Inventory::new(prefix, &passwords, &unpacker.budget, cache);
        let holder = Holder::Message {
            media_type: &part.media_type,
            charset: &part.charset,
            is_inline: part.is_inline,
        };
        let candidate = Candidate {
            is_message: is_message(part),
            carried: Some(Carried { inventory: &inventory, holder }),
            ..Candidate::new(place, &name)
        };
        unpacker.enter(candidate, Content::Blob(part.content.clone().into()), sink)?;
        files.push(inventory.finish(unread));
    }
    for (part, files) in message.attachments.iter_mut().zip(files) {
        message.links.extend(files.iter().flat_map(|file| file.links.iter().cloned()));
        part.files = files;
    }
    Continue(())
}

/// A mail program opens such a part as a message, however little it looks like one.
fn is_message(part: &Attachment) -> bool {
    matches!(part.media_type.as_str(), "message/rfc822" | "message/global")
        && !part.content.trim_ascii().is_empty()
        && identify::by_content(&part.content) == Format::Other
}
