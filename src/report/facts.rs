//! The facts that an item's own report lists, with their labels.

use std::borrow::Cow;

use crate::record::Record;

/// A label and its values, which are scanned text.
pub type Fact<'a> = (&'static str, Cow<'a, [String]>);

/// The facts that a record has, in reading order.
pub fn of(record: &Record) -> Vec<Fact<'_>> {
    let mut facts = Vec::new();
    let mut add = |label, values| facts.push((label, values));
    if let Some(message) = &record.message {
        add("From", Cow::from(message.from.as_slice()));
        add("Forwards mail from", Cow::from(message.forwarded_from.as_slice()));
        add("Reporter", Cow::from(message.reporter.as_slice()));
        add("Reply-To", Cow::from(message.reply_to.as_slice()));
        add("Return-Path", Cow::from(message.return_path.as_slice()));
        add("Sending IP", message.sending_ip.iter().map(ToString::to_string).collect());
        add("Recipients", Cow::from(&message.recipients));
        add("Subject", Cow::from(message.subject.as_slice()));
        add("Date", Cow::from(message.date.as_slice()));
        add("In this mailbox", Cow::from(&message.context));
        add("Answered in", Cow::from(&message.replies));
        let placed = |link: &String| match message.link_places.get(link) {
            Some(place) => format!("{link} (in {place})"),
            None => link.clone(),
        };
        add("Links", message.links.iter().map(placed).collect());
        add("Attachments", Cow::from(&message.attachments));
        add("Attachment SHA-256", Cow::from(&message.attachment_hashes));
        add("Repairs", Cow::from(&message.repairs));
        add("Campaign", Cow::from(message.campaign.as_slice()));
        add("Thread", Cow::from(message.thread.as_slice()));
        add("Message-ID", Cow::from(message.id.as_slice()));
    }
    if let Some(apk) = &record.apk {
        add("Label", Cow::from(apk.label.as_slice()));
        add("Package", Cow::from(apk.package.as_slice()));
        add("Version", Cow::from(apk.version_name.as_slice()));
        add("Version code", apk.version_code.iter().map(ToString::to_string).collect());
        add("Claimed signer", Cow::from(&apk.signers));
        add("Splits", Cow::from(&apk.splits));
        add("Permissions", Cow::from(&apk.permissions));
    }
    let origin = &record.origin;
    add("Folder", Cow::from(origin.folder.as_slice()));
    add("Labels", Cow::from(&origin.labels));
    if origin.deleted {
        add("State", vec!["marked as deleted".to_owned()].into());
    }
    add("Byte offset", origin.offset.iter().map(ToString::to_string).collect());
    add("SHA-256", Cow::from(record.sha256.as_slice()));
    facts.retain(|(_, values)| !values.is_empty());
    facts
}
