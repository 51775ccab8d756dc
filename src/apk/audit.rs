//! Finds what is unusual about an app's ZIP layer.

use super::anomaly::{Anomalies, Refusal, Tampering};
use super::archive::{Archive, starts_as_zip};
use super::entry::{DEFLATED, Entry, STORED};
use super::{FIRST_DEX_ENTRY, MANIFEST_ENTRY, RESOURCES_ENTRY};
use crate::identify::{self, Format};
use crate::little_endian::LittleEndian;

const DATA_DESCRIPTOR_FLAG: u16 = 1 << 3;

/// Checks the archive as a whole, as libziparchive does when it opens one.
pub(super) fn archive(archive: &Archive, anomalies: &mut Anomalies) {
    if !starts_as_zip(&archive.blob) {
        if archive.blob.head(8).is_ok_and(|head| identify::by_content(&head) == Format::Dex) {
            anomalies.refused(Refusal::LeadingDex, || "a DEX file precedes the archive".into());
        } else {
            anomalies.refused(Refusal::LeadingBytes, || "bytes precede the first entry".into());
        }
    }
    if let extra @ 1.. = archive.blob.len().saturating_sub(archive.end_offset) {
        anomalies.refused(Refusal::TrailingBytes, || format!("{extra} bytes follow the archive"));
    }
    if let Some([twin, _]) = archive.entries.array_windows().find(|[a, b]| a.name == b.name) {
        anomalies.refused(Refusal::DuplicateEntry, || twin.display_name().into());
    }
    let is_invalid = |entry: &&Entry| entry.name.contains(&0) || !has_utf8_shape(&entry.name);
    if let Some(entry) = archive.entries.iter().find(is_invalid) {
        anomalies.refused(Refusal::EntryName, || entry.name.escape_ascii().to_string());
    }
    for file in [MANIFEST_ENTRY, RESOURCES_ENTRY, FIRST_DEX_ENTRY] {
        if let Some(entry) = archive.under(format!("{file}/").as_bytes()).next()
            && archive.find(file).is_some()
        {
            anomalies.tampered(Tampering::ShadowFolder, || entry.display_name().into());
        }
    }
}

/// Android checks only that lead bytes have their continuation bytes, so surrogates pass.
fn has_utf8_shape(name: &[u8]) -> bool {
    if name.is_ascii() {
        return true;
    }
    let mut bytes = name.iter();
    while let Some(lead) = bytes.next() {
        let continues = match lead.leading_ones() {
            0 => true,
            len @ 2..=6 => (1..len).all(|_| bytes.next().is_some_and(|b| b.leading_ones() == 1)),
            _ => false,
        };
        if !continues {
            return false;
        }
    }
    true
}

/// Checks an entry whose content turned out to be readable, so that what its headers claim against
/// that is a lie. Real encryption and real damage never get here.
pub(super) fn readable_entry(archive: &Archive, entry: &Entry, anomalies: &mut Anomalies) {
    let Ok((local, _)) = archive.local_header(entry) else { return };
    let name = entry.display_name();
    let (local_flags, local_method) = (local.u16_at(6).unwrap_or(0), local.u16_at(8).unwrap_or(0));

    if entry.claims_encryption() || local_flags & 1 != 0 {
        anomalies.tampered(Tampering::FalseEncryption, || format!("{name} is not encrypted"));
    }
    if !matches!(entry.method, STORED | DEFLATED) {
        let detail = || format!("{name} names method {}", entry.method);
        anomalies.tampered(Tampering::UnknownCompression, detail);
        if name.ends_with(".dex") {
            anomalies.refused(Refusal::DexCompression, detail);
        }
    } else if local_method != entry.method {
        let detail = || format!("{name} names methods {} and {local_method}", entry.method);
        anomalies.tampered(Tampering::HeadersDisagree, detail);
    } else if entry.method == STORED && entry.compressed_size != entry.size {
        let detail = || format!("{name} is stored but has two different sizes");
        anomalies.tampered(Tampering::HeadersDisagree, detail);
    }

    // All ones stands for a size in the zip64 extra field.
    let size_agrees = |offset, size| {
        local.u32_at(offset).is_some_and(|local| local == u32::MAX || u64::from(local) == size)
    };
    let numbers_agree = local_flags & DATA_DESCRIPTOR_FLAG != 0
        || local.u32_at(14) == Some(entry.crc)
            && size_agrees(18, entry.compressed_size)
            && size_agrees(22, entry.size);
    if !numbers_agree || !archive.local_name_agrees(entry, &local) {
        let detail = || format!("the local header of {name} contradicts the directory");
        anomalies.refused(Refusal::LocalHeader, detail);
    }
}
