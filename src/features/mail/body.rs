//! Signals about the subject, the body and the attachments, which need no sender.

use super::signal::{Signal::*, Signals};
use super::spelling;
use crate::mail::{FileKind, MailFacts};

/// A subject and a line or two.
const HARDLY_ANY_TEXT: usize = 160;
/// Preview lines and the second layout of a responsive message hide about this much.
const USUAL_HIDDEN_CHARS: usize = 500;

pub(super) fn describe(mail: &MailFacts, signals: &mut Signals) {
    let is_reply = !mail.references.is_empty();
    signals.set(InThread, is_in_thread(mail));
    signals.set(
        FalseReply,
        !is_reply
            && claims_reply(mail)
            && mail.id.is_some()
            && !mail.links.is_empty()
            && !mail.is_list_post,
    );
    signals.set(MailingList, mail.is_list_post);
    signals.set(Unsubscribe, mail.has_unsubscribe);
    if let Some(subject) = &mail.subject {
        describe_subject(subject, signals);
    }

    let is_terse = mail.text.len() < HARDLY_ANY_TEXT;
    signals
        .set(SaltedText, mail.salt.invisible + mail.salt.styled / 4 + mail.salt.mixed_words >= 3);
    signals.set(MostlyImage, is_terse && mail.images > 0 && !mail.links.is_empty());
    signals.set(HiddenText, mail.hidden_chars > mail.text.len().max(USUAL_HIDDEN_CHARS));

    let attached = mail.attachments.iter().filter(|attachment| !attachment.is_inline);
    for kind in attached.filter_map(|attachment| attachment.files.first()).map(|file| file.kind) {
        signals.set(BareAttachment, is_terse && !is_reply);
        signals.set(WebAttachment, matches!(kind, FileKind::Html | FileKind::Svg));
        signals.set(ArchiveAttachment, matches!(kind, FileKind::Archive | FileKind::DiskImage));
    }
}

/// Whether both the headers and the subject say that the message is a reply.
pub(super) fn is_in_thread(mail: &MailFacts) -> bool {
    !mail.references.is_empty() && claims_reply(mail)
}

/// Whether the subject starts, perhaps after a list's tag, with a mail program's word for a reply.
fn claims_reply(mail: &MailFacts) -> bool {
    let start = mail
        .text
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        .map_or(mail.text.as_str(), |(_, rest)| rest);
    ["re:", "re :", "aw:", "sv:", "antw:", "odp:", "res:"]
        .iter()
        .any(|word| start.starts_with(word))
}

fn describe_subject(subject: &str, signals: &mut Signals) {
    let capitals = subject.chars().filter(|c| c.is_uppercase()).count();
    let small = subject.chars().filter(|c| c.is_alphabetic()).count().saturating_sub(capitals);
    let is_address =
        |word: &str| word.split_once('@').is_some_and(|(a, b)| a.len() > 1 && b.len() > 1);
    let last_word = subject.rsplit(' ').next().unwrap_or("");
    let is_tag = last_word.bytes().any(|b| b.is_ascii_lowercase())
        && spelling::looks_random(&last_word.to_ascii_lowercase());
    signals.set(SubjectShouts, capitals >= 10 && capitals > 4 * small);
    signals.set(SubjectStyled, spelling::is_disguised(subject));
    signals.set(SubjectPadded, is_tag || subject.trim().contains("      "));
    signals.set(SubjectHasAddress, subject.split(' ').any(is_address));
}
