//! Keeps the spelling of domains, which finding look-alikes needs, without listing them.
//!
//! A domain's name is encrypted under a seal that is derived from the name itself. Each spelling
//! that a look-alike may share with it holds that seal, masked by the spelling. So a name opens only
//! to someone who already has it, or a near miss of it.

use super::super::counts::Domain;
use super::super::header_summary::Time;
use super::super::secret::{Secret, join};
use super::entry::{Entry, Row, Topic};
use super::{History, HistoryError};
use crate::evidence::hosts::label;
use crate::evidence::mail::key::Key;
use crate::evidence::mail::lookalike::{SHORTEST_EDITED_CONTACT, shape, variants};

/// Names are padded to a multiple of this, which hides their length.
const PADDED_BYTES: usize = 16;

pub(super) fn store(secret: Secret, domain: &Domain, rows: &mut Vec<Row>) {
    let seal = seal(secret, &domain.name);
    let mut name = domain.name.clone().into_bytes();
    name.resize(name.len().next_multiple_of(PADDED_BYTES), 0);
    apply_keystream(seal, &mut name);
    let entry = Entry::Domain { sealed_name: name.into(), first: domain.first.0 };
    rows.push(Topic::Domain(seal).holds(entry));

    let shape = shape(label(&domain.name));
    let kept = if shape.len() >= SHORTEST_EDITED_CONTACT { usize::MAX } else { 1 };
    rows.extend(spellings(secret, &shape).take(kept).map(|spelling| {
        Topic::Spelling(spelling).holds(Entry::Spelling { masked_seal: seal ^ mask(spelling) })
    }));
}

/// The history's domains that share a spelling with this one, itself included.
pub(super) fn near(history: &History, domain: &str) -> Result<Vec<Domain>, HistoryError> {
    let mut seals = Vec::new();
    for spelling in spellings(history.secret, &shape(label(domain))) {
        for entry in history.entries(Topic::Spelling(spelling))? {
            if let Entry::Spelling { masked_seal } = entry {
                seals.push(masked_seal ^ mask(spelling));
            }
        }
    }
    seals.sort_unstable();
    seals.dedup();
    seals.into_iter().filter_map(|seal| open(history, seal).transpose()).collect()
}

/// What the history holds about this very domain.
pub(super) fn exact(history: &History, domain: &str) -> Result<Option<Domain>, HistoryError> {
    open(history, seal(history.secret, domain))
}

fn open(history: &History, seal: Key) -> Result<Option<Domain>, HistoryError> {
    let Some(Entry::Domain { mut sealed_name, first }) =
        history.entries(Topic::Domain(seal))?.pop()
    else {
        return Ok(None);
    };
    apply_keystream(seal, &mut sealed_name);
    let name = String::from_utf8_lossy(&sealed_name).trim_end_matches('\0').to_owned();
    Ok(Some(Domain { name, first: Time(first) }))
}

/// Unlike the domain's plain key, which other entries hold.
fn seal(secret: Secret, domain: &str) -> Key {
    secret.key(["\0seal ", domain].concat())
}

fn spellings(secret: Secret, shape: &str) -> impl Iterator<Item = Key> {
    variants(shape, move |variant| secret.key([b"\0spelling ", variant].concat()))
}

fn mask(spelling: Key) -> Key {
    join(spelling, 0)
}

fn apply_keystream(seal: Key, bytes: &mut [u8]) {
    let keystream = (0..).flat_map(|block| join(seal, block).to_le_bytes());
    bytes.iter_mut().zip(keystream).for_each(|(byte, pad)| *byte ^= pad);
}
