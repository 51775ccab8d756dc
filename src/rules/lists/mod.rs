//! Reads lists of indicators as people type, export and publish them.
//!
//! Every format hands its rows to one [`Reading`], which accounts for whatever is left out.

mod adblock;
mod columns;
mod echap;
mod entry;
mod expiry;
mod json;
mod plain;
mod reading;
mod stix;
mod table;

pub(crate) use entry::is_host_name;
pub(super) use entry::{
    Entry, Kind, Link, MD5_DIGITS, SHA1_DIGITS, SHA256_DIGITS, ip_address, mail_address,
};
pub use reading::{LeftOut, Omission};
pub(super) use reading::{Purpose, Reading, Row};

use super::error::RuleError;

/// Reads a list in whichever format its text shows. A threat feed is never taken for an allow list.
pub(super) fn read(text: &str, mut reading: Reading) -> Result<Vec<LeftOut>, RuleError> {
    let may_be_feed = reading.purpose == Purpose::Indicators;
    if may_be_feed && json::is_json(text) {
        json::read(text, &mut reading)?;
    } else if may_be_feed && echap::is_yaml(text) {
        echap::read(text, &mut reading)?;
    } else if let Some(header) = table::Header::find(text) {
        table::read(text, &header, &mut reading)?;
    } else {
        plain::read(text, &mut reading)?;
    }
    reading.finish()
}
