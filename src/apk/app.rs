//! Everything that is known about one app.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::Serialize;

use super::abilities::abilities;
use super::analysis::Analysis;
use super::anomaly::{Anomalies, Seen};
use super::archive::{Allowance, Archive};
use super::carried::{Payload, Search};
use super::code::{Code, Dex};
use super::manifest::{ComponentKind, Manifest, SdkLevel};
use super::part::Part;
use super::role::{ZipRole, is_installable, role};
use super::signing::Signer;
use super::{ApkError, MANIFEST_ENTRY, RESOURCES_ENTRY, audit, packers};
use crate::blob::Blob;
use crate::limits;
use crate::record::{ApkSummary, Unread};

/// Everything that is known about one app. Costly facts are worked out when first asked for.
#[derive(Debug, Default)]
pub struct ApkFacts {
    /// What the base and its splits declare. Empty for a loose DEX file.
    pub manifest: Manifest,
    /// What could not be read or seen, and why.
    pub unread: Vec<Unread>,
    /// The APK and DEX files that the app carries as data, by their paths in it.
    pub embedded: Vec<(String, Blob)>,
    /// The bytes that reading the app unpacks, for a caller that bounds the work on nested apps.
    pub unpacked_bytes: u64,
    /// The base first.
    pub(super) parts: Vec<Part>,
    pub(crate) code: Code,
    pub(crate) anomalies: Anomalies,
    pub(crate) signers: Vec<Signer>,
    pub(crate) carried: Vec<(String, Payload)>,
    pub(crate) packer: Option<(&'static str, String)>,
    pub(crate) absent_code: Option<String>,
    pub(crate) abilities: BTreeSet<String>,
    pub(super) analysis: Analysis,
    manifest_elements: u64,
    api_refs: OnceLock<Vec<String>>,
    verified_signers: OnceLock<BTreeSet<String>>,
}

/// Reads an APK together with its named splits, if it has any.
///
/// Only a base that cannot be opened is an error. Any other damage goes to [`ApkFacts::unread`].
pub fn read(base: &Blob, splits: &[(String, Blob)]) -> Result<ApkFacts, ApkError> {
    limits::APP_SPLITS.check(splits.len() as u64)?;
    let base = Part::open("", base, 1)?;
    if role(&base.archive) == ZipRole::AndroidAppBundle {
        return Err(ApkError::AndroidAppBundle);
    }
    let mut facts = ApkFacts { signers: base.signatures.signers(), ..ApkFacts::default() };
    let mut allowance = Allowance::for_code();
    let mut search = Search::new();
    facts.add(base, &mut allowance, &mut search);
    for (name, blob) in splits {
        match Part::open(name, blob, splits.len()) {
            Ok(split) => facts.add(split, &mut allowance, &mut search),
            Err(error) => facts.unread.push(Unread::new(name, error)),
        }
    }
    facts.manifest.sort();
    facts.note_hidden_code();
    facts.abilities = abilities(&facts.manifest, &facts.parts, &mut facts.unread);
    // An older Android may install other bytes than those that were read here.
    facts.anomalies.refusals.visit(&mut |kind, detail| {
        let why = format!(
            "current Android would not install this: {kind} ({})",
            detail.unwrap_or_default()
        );
        facts.unread.push(Unread::new("archive", why));
    });
    facts.unpacked_bytes += allowance.unpacked() + search.unpacked();
    facts.unread.extend(search.unread);
    for (name, payload, blob) in search.found {
        facts.carried.push((name.clone(), payload));
        facts.embedded.push((name, blob));
    }
    Ok(facts)
}

/// Reads a DEX file that stands alone.
pub fn read_dex(blob: &Blob) -> Result<ApkFacts, ApkError> {
    limits::APP_CODE_SIZE.check(blob.len())?;
    // The same file can be an APK too, when read from its end.
    let is_app = Archive::open(blob).is_ok_and(|archive| is_installable(&archive));
    let mut facts = if is_app { read(blob, &[])? } else { ApkFacts::default() };
    facts.code.add(Dex::read_all(&blob.bytes()?)?)?;
    Ok(facts)
}

impl ApkFacts {
    fn add(&mut self, part: Part, allowance: &mut Allowance, search: &mut Search) {
        audit::archive(&part.archive, &mut self.anomalies);
        let (manifest, unread) = part.manifest(&mut self.manifest_elements, &mut self.anomalies);
        if self.parts.is_empty() {
            self.manifest = manifest
        } else {
            self.manifest.absorb(manifest)
        }
        self.unread.extend(unread.into_iter().chain(part.oversized()));
        self.unread.extend(part.load_code(&mut self.code, allowance, &mut self.anomalies));
        search.run(&part.archive, &part.path(""), part.dex_entries());
        for (name, limit) in
            [(MANIFEST_ENTRY, limits::XML_SIZE), (RESOURCES_ENTRY, limits::RESOURCES_SIZE)]
        {
            self.unpacked_bytes +=
                part.archive.find(name).map_or(0, |entry| entry.size.min(limit.most));
        }
        self.parts.push(part);
    }

    fn note_hidden_code(&mut self) {
        self.packer = packers::packer(&self.manifest, &self.parts);
        // Code that could not be read is already reported, and is not known to be absent.
        if self.unread.is_empty() {
            self.absent_code = packers::absent_code(&self.manifest, &self.code);
        }
        let packed =
            self.packer.as_ref().map(|(name, trace)| format!("packed with {name} ({trace})"));
        if let Some(why) = packed.or_else(|| self.absent_code.clone()) {
            self.unread.push(Unread::new("code", format!("only partly visible: {why}")));
        }
    }

    /// Each `Lclass;->method` under `android/`, `java/` and `javax/` that any DEX file refers to,
    /// sorted and distinct. To test a few known ones, [`ApkFacts::has_api`] is faster.
    pub fn api_refs(&self) -> &[String] {
        self.api_refs.get_or_init(|| self.code.api_refs())
    }

    /// The stored bytes of the base, then of each split.
    pub fn files(&self) -> impl Iterator<Item = &Blob> {
        self.parts.iter().map(|part| &part.archive.blob)
    }

    /// Whether any DEX file refers to this `Lclass;->method`.
    pub fn has_api(&self, reference: &str) -> bool {
        self.code.refers_to(reference)
    }

    /// SHA-256 of each certificate whose key provably signed the base and every split.
    /// The first call reads the whole app again.
    pub fn verified_signers(&self) -> Vec<String> {
        let verify = || {
            let each = self.parts.iter().map(|part| part.signatures.verify(&part.archive));
            let installs = self.anomalies.refusals.is_empty();
            installs.then(|| each.reduce(|all, part| &all & &part)).flatten().unwrap_or_default()
        };
        self.verified_signers.get_or_init(verify).iter().cloned().collect()
    }

    /// The facts by which an analyst knows the app.
    pub fn summary(&self) -> ApkSummary {
        ApkSummary {
            package: self.manifest.package.clone(),
            label: self.manifest.label.clone(),
            version_code: self.manifest.version_code,
            version_name: self.manifest.version_name.clone(),
            permissions: self.manifest.permissions.clone(),
            signers: self.signers.iter().map(|signer| signer.sha256.clone()).collect(),
            splits: self.parts.iter().skip(1).map(|part| part.name.clone()).collect(),
        }
    }

    /// What `cribble inspect` prints. This verifies the signatures.
    pub fn inspect(&self) -> impl Serialize {
        let manifest = &self.manifest;
        let names = |kind| {
            let components = manifest.components.iter().filter(move |c| c.kind == kind);
            components.map(|component| component.name.as_str()).collect()
        };
        let ApkSummary { signers, splits, .. } = self.summary();
        Inspection {
            package: manifest.package.as_deref(),
            label: manifest.label.as_deref(),
            version_code: manifest.version_code,
            version_name: manifest.version_name.as_deref(),
            min_sdk: manifest.min_sdk.as_ref(),
            target_sdk: manifest.target_sdk.as_ref(),
            split: manifest.split.as_deref(),
            splits,
            permissions: &manifest.permissions,
            components: ComponentKind::ALL.map(|kind| (kind.tag(), names(kind))).into(),
            actions: &manifest.actions,
            signers,
            verified_signers: self.verified_signers(),
            certificates: &self.signers,
            tampering: &self.anomalies.tampering,
            not_installable: &self.anomalies.refusals,
            zip64: self.parts.iter().any(|part| part.archive.is_zip64()),
            packer: self.packer.as_ref().map(|(name, _)| *name),
            carried: self.embedded.iter().map(|(name, _)| name.as_str()).collect(),
            dex_files: self.code.file_count(),
            api_refs: self.api_refs(),
        }
    }
}

#[derive(Serialize)]
struct Inspection<'a> {
    package: Option<&'a str>,
    label: Option<&'a str>,
    version_code: Option<i64>,
    version_name: Option<&'a str>,
    min_sdk: Option<&'a SdkLevel>,
    target_sdk: Option<&'a SdkLevel>,
    split: Option<&'a str>,
    splits: Vec<String>,
    permissions: &'a [String],
    components: BTreeMap<&'static str, BTreeSet<&'a str>>,
    actions: &'a [String],
    signers: Vec<String>,
    verified_signers: Vec<String>,
    certificates: &'a [Signer],
    tampering: &'a Seen,
    not_installable: &'a Seen,
    zip64: bool,
    packer: Option<&'static str>,
    carried: Vec<&'a str>,
    dex_files: usize,
    api_refs: &'a [String],
}
