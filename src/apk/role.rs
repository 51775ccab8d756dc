//! What a ZIP archive is to Android, told from its directory alone.

use super::archive::Archive;
use super::entry::Entry;
use super::{FIRST_DEX_ENTRY, MANIFEST_ENTRY, RESOURCES_ENTRY};
use crate::blob::Blob;
use crate::identify::{self, Format};

/// The files by which XAPK, APKM and the two kinds of APKS describe themselves.
const BUNDLE_INDEXES: [&str; 5] =
    ["manifest.json", "info.json", "toc.pb", "meta.sai_v1.json", "meta.sai_v2.json"];
/// Names that stand near the start of an APK.
const APP_NAMES: [&str; 4] =
    [MANIFEST_ENTRY, FIRST_DEX_ENTRY, RESOURCES_ENTRY, "META-INF/com/android/"];
const HEAD_BYTES: u64 = 64 << 10;

/// What a ZIP archive is to Android.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ZipRole {
    /// An APK, for [`read`](super::read).
    App,
    /// An XAPK, APKS or APKM file, for [`read_bundle`](super::read_bundle).
    Bundle,
    /// An AAB, which no device installs and Cribble does not read.
    AndroidAppBundle,
    /// Any other archive.
    Other,
}

/// Tells apps and bundles from other ZIP archives, without unpacking anything.
pub fn zip_role(blob: &Blob) -> ZipRole {
    match Archive::open(blob) {
        Ok(archive) => role(&archive),
        // An app that has lost its directory should be reported as a damaged app.
        Err(_) => {
            let head = blob.head(HEAD_BYTES).unwrap_or_default();
            let names = |name: &&str| memchr::memmem::find(&head, name.as_bytes()).is_some();
            let is_zip = identify::by_content(&head) == Format::Zip;
            if is_zip && APP_NAMES.iter().any(names) { ZipRole::App } else { ZipRole::Other }
        }
    }
}

pub(super) fn role(archive: &Archive) -> ZipRole {
    let has = |name: &str| archive.find(name).is_some();
    if is_installable(archive) || has(FIRST_DEX_ENTRY) {
        ZipRole::App
    } else if has("base/manifest/AndroidManifest.xml") {
        ZipRole::AndroidAppBundle
    } else if apk_entries(archive).next().is_some()
        && !apk_entries(archive).any(Entry::claims_encryption)
        && !archive.entries.iter().any(may_hold_mail)
        && (BUNDLE_INDEXES.into_iter().any(has)
            || has("base.apk") && archive.under(b"split_").next().is_some())
    {
        ZipRole::Bundle
    } else {
        ZipRole::Other
    }
}

/// A case folder may hold an app and an `info.json` too, but no bundle holds mail or other archives.
fn may_hold_mail(entry: &Entry) -> bool {
    let name = entry.display_name();
    let file = name.rsplit('/').next().unwrap_or_default();
    match identify::claimed_by_name(file) {
        Some(format) => !matches!(format, Format::Zip | Format::Dex),
        None => !file.is_empty() && !file.contains('.'),
    }
}

/// A library archive (AAR) has a manifest too, but as text and beside Java classes.
pub(super) fn is_installable(archive: &Archive) -> bool {
    let has = |name: &str| archive.find(name).is_some();
    has(MANIFEST_ENTRY) && (has(FIRST_DEX_ENTRY) || !has("classes.jar"))
}

pub(super) fn apk_entries(archive: &Archive) -> impl Iterator<Item = &Entry> {
    archive.entries.iter().filter(|entry| entry.name.ends_with(b".apk"))
}
