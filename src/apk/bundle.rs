//! Apps that come as several APKs: a base and its splits.

use super::anomaly::Anomalies;
use super::archive::Archive;
use super::carried::Search;
use super::part::Part;
use super::role::apk_entries;
use super::{ApkError, ApkFacts};
use crate::blob::Blob;
use crate::limits;
use crate::record::Unread;

/// While the base is not yet known, each APK gets a share of the limits that any real base fits.
const MOST_SHARERS: usize = 16;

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
    identity(blob, 1)
}

fn identity(blob: &Blob, sharers: usize) -> Option<SplitIdentity> {
    let part = Part::open("", blob, sharers).ok()?;
    let (manifest, _) = part.manifest(&|_| None, &mut 0, &mut Anomalies::default());
    Some(SplitIdentity {
        package: manifest.package?,
        version_code: manifest.version_code,
        split: manifest.split,
    })
}

/// Reads an XAPK, APKS or APKM file as one app.
///
/// The parts are matched by their manifests and not by the bundle's index, which Android never
/// sees. Whatever else in the bundle is an app or code goes to [`ApkFacts::embedded`].
pub fn read_bundle(blob: &Blob) -> Result<ApkFacts, ApkError> {
    limits::APP_SIZE.check(blob.len())?;
    let archive = Archive::open(blob)?;
    let count = apk_entries(&archive).count();
    limits::APP_SPLITS.check(count as u64)?;
    let mut allowance = archive.allowance(limits::APP_SIZE);
    let (mut members, mut unread) = (Vec::new(), Vec::new());
    for entry in apk_entries(&archive) {
        let name = entry.display_name().into_owned();
        match archive.child(entry, &mut allowance) {
            Ok(blob) => members.push((identity(&blob, count.min(MOST_SHARERS)), (name, blob))),
            Err(error) => unread.push(Unread::new(name, error)),
        }
    }

    let is_base = |id: &Option<SplitIdentity>| id.as_ref().is_some_and(|id| id.split.is_none());
    let base = members.iter().position(|(id, _)| is_base(id)).ok_or(ApkError::NoBase)?;
    let (base_id, (_, base)) = members.remove(base);
    let (mut splits, mut strangers) = (Vec::new(), Vec::new());
    for (id, member) in members {
        let belongs = id
            .zip(base_id.as_ref())
            .is_some_and(|(id, base)| id.split.is_some() && id.package == base.package);
        if belongs { splits.push(member) } else { strangers.push(member) }
    }

    let mut search = Search::new();
    search.run(&archive, "", apk_entries(&archive));
    let mut facts = super::read(&base, &splits)?;
    facts.unread.extend(unread.into_iter().chain(search.unread));
    facts.embedded.extend(strangers);
    facts.embedded.extend(search.found.into_iter().map(|(name, _, blob)| (name, blob)));
    Ok(facts)
}
