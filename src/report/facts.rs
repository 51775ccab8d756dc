//! The facts that an item's own report lists, with their labels.

use crate::record::Record;

/// A label and its values, which are scanned text.
pub type Fact = (&'static str, Vec<String>);

/// The facts that a record has, in reading order.
pub fn of(record: &Record) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |label, values: &[String]| {
        if !values.is_empty() {
            facts.push((label, values.to_vec()));
        }
    };
    if let Some(message) = &record.message {
        add("From", message.from.as_slice());
        add("Subject", message.subject.as_slice());
        add("Date", message.date.as_slice());
        add("In this mailbox", &message.context);
        add("Links", &message.links);
        add("Attachments", &message.attachments);
        add("Attachment SHA-256", &message.attachment_hashes);
        add("Repairs", &message.repairs);
        add("Campaign", message.campaign.as_slice());
        add("Message-ID", message.id.as_slice());
    }
    if let Some(apk) = &record.apk {
        add("Label", apk.label.as_slice());
        add("Package", apk.package.as_slice());
        add("Version", apk.version_name.as_slice());
        add("Version code", apk.version_code.map(|code| code.to_string()).as_slice());
        add("Claimed signer", &apk.signers);
        add("Splits", &apk.splits);
        add("Permissions", &apk.permissions);
    }
    let origin = &record.origin;
    add("Folder", origin.folder.as_slice());
    add("Labels", &origin.labels);
    if origin.deleted {
        add("State", &["marked as deleted".to_owned()]);
    }
    add("Byte offset", origin.offset.map(|offset| offset.to_string()).as_slice());
    add("SHA-256", record.sha256.as_slice());
    facts
}
