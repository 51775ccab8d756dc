//! Apps that come as several APKs: a base and its splits.

use super::anomaly::Anomalies;
use foldhash::HashSet;

use super::allowance::Allowance;
use super::archive::Archive;
use super::carried::Search;
use super::manifest::{Manifest, Reader};
use super::resources::Document;
use super::role::apk_entries;
use super::{ApkError, ApkFacts, MANIFEST_ENTRY};
use crate::blob::Blob;
use crate::limits;
use crate::record::Unread;

/// More bases than bundletool makes for one set of splits.
const MOST_VARIANTS: u64 = 8;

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

/// A base with the splits that a device installs together with it.
#[derive(Debug, Clone)]
pub struct Variant {
    /// The base's path in the bundle.
    pub name: String,
    /// The base APK.
    pub base: Blob,
    /// Each split with its path.
    pub splits: Vec<(String, Blob)>,
}

/// Deals the splits of one app, each given as its file name and its split name, to its bases.
/// The result has the positions of each base's splits.
///
/// bundletool makes a base for each range of Android versions, and ends the names of the second
/// variant's files in `_2`. A split that all variants share is written once.
pub fn splits_of(bases: &[&str], splits: &[(&str, &str)]) -> Vec<Vec<usize>> {
    fn variant(file: &str) -> &str {
        let suffix = file.trim_end_matches(".apk").rsplit_once('_').map_or("", |(_, end)| end);
        if suffix.bytes().all(|byte| byte.is_ascii_digit()) { suffix } else { "" }
    }
    let variants: HashSet<&str> = bases.iter().map(|file| variant(file)).collect();
    let written: HashSet<_> = splits.iter().map(|&(file, split)| (variant(file), split)).collect();
    let deal = |base: &&str| {
        let own = variant(base);
        let fits = |&(file, split): &(&str, &str)| match variant(file) {
            other if other == own || !variants.contains(other) => true,
            other => other.is_empty() && !written.contains(&(own, split)),
        };
        (0..splits.len()).filter(|&position| fits(&splits[position])).collect()
    };
    bases.iter().map(deal).collect()
}

/// Reads just enough of an APK to tell which app it is a part of.
pub fn split_identity(blob: &Blob) -> Option<SplitIdentity> {
    identity(blob, &mut Allowance::new(0, limits::XML_SIZE)).ok()
}

fn identity(blob: &Blob, allowance: &mut Allowance) -> Result<SplitIdentity, ApkError> {
    let archive = Archive::open(blob)?;
    allowance.admit(archive.blob.len());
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
/// sees. The app's other bases go to [`ApkFacts::variants`], and whatever else in the bundle is an
/// app or code to [`ApkFacts::embedded`].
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

    // bundletool's standalone APKs are whole apps, for devices that know no splits.
    let is_standalone = |name: &str| name.starts_with("standalones/");
    members.sort_by_key(|(_, (name, _))| is_standalone(name));
    let first_base =
        members.iter().find_map(|(id, _)| id.as_ref().ok().filter(|id| id.split.is_none()));
    let Some(package) = first_base.map(|id| id.package.clone()) else {
        let mut errors = members.into_iter().filter_map(|(id, _)| id.err());
        let limit = errors.find(|error| matches!(error, ApkError::Limit(_)));
        return Err(limit.unwrap_or(ApkError::NoBase));
    };
    let (mut bases, mut splits, mut strangers) = (Vec::new(), Vec::new(), Vec::new());
    for (id, member) in members {
        match id.ok().filter(|id| id.package == package).map(|id| id.split) {
            Some(Some(split)) => splits.push((split, member)),
            Some(None) if bases.is_empty() || !is_standalone(&member.0) => bases.push(member),
            _ => strangers.push(member),
        }
    }
    let dealt = splits_of(
        &Vec::from_iter(bases.iter().map(|(name, _)| name.as_str())),
        &Vec::from_iter(splits.iter().map(|(split, (name, _))| (name.as_str(), split.as_str()))),
    );
    // A split is read once for each base that has it.
    limits::APP_SPLITS.check(dealt.iter().map(Vec::len).sum::<usize>() as u64 / MOST_VARIANTS)?;
    let variants = bases.into_iter().zip(dealt).map(|((name, base), dealt)| Variant {
        name,
        base,
        splits: dealt.into_iter().map(|position| splits[position].1.clone()).collect(),
    });
    let mut variants = Vec::from_iter(variants);
    let first = variants.remove(0);

    let mut search = Search::new();
    search.run(&archive, "", apk_entries(&archive));
    let mut facts = super::read(&first.base, &first.splits)?;
    (facts.variants, facts.sha256) = (variants, None);
    facts.unpacked_bytes += allowance.unpacked() + manifests.unpacked() + search.unpacked();
    facts.unread.extend(unread.into_iter().chain(search.unread));
    facts.embedded.extend(strangers);
    facts.embedded.extend(search.found.into_iter().map(|(name, _, blob)| (name, blob)));
    Ok(facts)
}
