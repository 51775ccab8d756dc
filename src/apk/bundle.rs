//! Apps that come as several APKs: a base and its splits.

use super::anomaly::Anomalies;
use super::archive::{Allowance, Archive};
use super::carried::Search;
use super::manifest::{Manifest, Reader};
use super::resources::Document;
use super::role::apk_entries;
use super::{ApkError, ApkFacts, MANIFEST_ENTRY};
use crate::blob::Blob;
use crate::limits;
use crate::record::Unread;

/// What ties a split to its base.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SplitIdentity {
    /// The package name.
    pub package: String,
    /// `android:versionCode`, which all parts of one app share.
    pub version_code: Option<i64>,
    /// The split's name, or `None` for a base.
    pub split: Option<String>,
}

/// Reads just enough of an APK to tell which app it is a part of.
pub fn split_identity(blob: &Blob) -> Option<SplitIdentity> {
    identity(blob, &mut Allowance::new(0, limits::XML_SIZE)).ok()
}

fn identity(blob: &Blob, allowance: &mut Allowance) -> Result<SplitIdentity, ApkError> {
    let archive = Archive::open(blob)?;
    allowance.admit(&archive);
    let entry = archive.find(MANIFEST_ENTRY).ok_or(ApkError::NoPackage)?;
    let file = archive.extract(entry, allowance)?;
    let document = Document::new(&file, &mut 0)?;
    let mut anomalies = Anomalies::default();
    let mut reader = Reader::new(&|_| None, &mut anomalies);
    reader.read(document.elements().take(1), limits::MANIFEST_TEXT)?;
    let Manifest { package, version_code, split, .. } = reader.manifest;
    Ok(SplitIdentity { package: package.ok_or(ApkError::NoPackage)?, version_code, split })
}

/// Reads an XAPK, APKS or APKM file as one app.
///
/// The parts are matched by their manifests and not by the bundle's index, which Android never
/// sees. Whatever else in the bundle is an app or code goes to [`ApkFacts::embedded`].
pub fn read_bundle(blob: &Blob) -> Result<ApkFacts, ApkError> {
    limits::APP_SIZE.check(blob.len())?;
    let archive = Archive::open(blob)?;
    limits::APP_SPLITS.check(apk_entries(&archive).count() as u64)?;
    let mut allowance = archive.allowance(limits::APP_SIZE);
    let mut manifests = Allowance::new(0, limits::XML_SIZE);
    let (mut members, mut unread) = (Vec::new(), Vec::new());
    for entry in apk_entries(&archive) {
        let name = entry.display_name().into_owned();
        match archive.child(entry, &mut allowance) {
            Ok(blob) => members.push((identity(&blob, &mut manifests), (name, blob))),
            Err(error) => unread.push(Unread::new(name, error)),
        }
    }

    let base = members.iter().position(|(id, _)| id.as_ref().is_ok_and(|id| id.split.is_none()));
    let Some(base) = base else {
        let mut errors = members.into_iter().filter_map(|(id, _)| id.err());
        let limit = errors.find(|error| matches!(error, ApkError::Limit(_)));
        return Err(limit.unwrap_or(ApkError::NoBase));
    };
    let (base_id, (_, base)) = members.remove(base);
    let package = base_id?.package;
    let (mut splits, mut strangers) = (Vec::new(), Vec::new());
    for (id, member) in members {
        let belongs = id.is_ok_and(|id| id.split.is_some() && id.package == package);
        if belongs { splits.push(member) } else { strangers.push(member) }
    }

    let mut search = Search::new();
    search.run(&archive, "", apk_entries(&archive));
    let mut facts = super::read(&base, &splits)?;
    facts.unpacked_bytes += allowance.unpacked() + manifests.unpacked() + search.unpacked();
    facts.unread.extend(unread.into_iter().chain(search.unread));
    facts.embedded.extend(strangers);
    facts.embedded.extend(search.found.into_iter().map(|(name, _, blob)| (name, blob)));
    Ok(facts)
}
