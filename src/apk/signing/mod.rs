//! Who claims to have signed an APK, and, when asked, whether the claim holds.

mod block;
mod certificate;
mod crypto;
mod jar;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::block::Block;
use self::certificate::Certificate;
use self::jar::SignatureFile;
use super::archive::Archive;
use crate::limits::{Limit, LimitExceeded};

/// Android accepts ten signers for each scheme.
const MOST_SIGNERS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    V1,
    V2,
    V3,
    #[serde(rename = "v3.1")]
    V31,
}

/// A key that says nothing about who holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum KeyKind {
    /// The SDK makes one for every developer.
    Debug,
    /// Its private half is published in AOSP.
    Test,
}

impl KeyKind {
    /// In the order of the variants.
    pub const NAMES: [&str; 2] = ["debug", "test"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// A certificate that an APK presents as its signer's. Anyone can paste in another's.
#[derive(Debug, Serialize)]
pub(crate) struct Signer {
    pub sha256: String,
    /// Many indicator lists still name certificates this way.
    pub sha1: String,
    pub subject: String,
    schemes: BTreeSet<Scheme>,
    pub key: Option<KeyKind>,
}

impl Signer {
    fn new(certificate: Certificate) -> Self {
        let subject = certificate.subject();
        let has = |part| subject.split(',').any(|other| other == part);
        let key = if has("CN=Android Debug") {
            Some(KeyKind::Debug)
        } else if has("CN=Android") && subject.contains("android@android.com") {
            Some(KeyKind::Test)
        } else {
            None
        };
        Self {
            sha256: certificate.sha256(),
            sha1: certificate.sha1(),
            subject,
            schemes: BTreeSet::new(),
            key,
        }
    }
}

/// The signatures of one APK.
#[derive(Debug)]
pub(super) struct Signatures {
    block: Option<Block>,
    files: Vec<SignatureFile>,
    /// The limit that kept a signature from being read.
    pub passed_limit: Option<LimitExceeded>,
}

impl Signatures {
    pub fn read(archive: &Archive, limit: Limit) -> Self {
        let (files, passed_limit) = SignatureFile::find_all(archive, limit);
        match Block::find(archive, limit) {
            Ok(block) => Self { block, files, passed_limit },
            Err(limit) => Self { block: None, files, passed_limit: Some(limit) },
        }
    }

    /// The signers that are claimed, in the order of their hashes.
    pub fn signers(&self) -> Vec<Signer> {
        let v1 = self.files.iter().filter_map(|file| Some((Scheme::V1, file.certificate()?)));
        let mut signers = BTreeMap::new();
        for (scheme, certificate) in v1.chain(self.block.iter().flat_map(Block::certificates)) {
            let signer = signers.entry(certificate.sha256());
            signer.or_insert_with(|| Signer::new(certificate)).schemes.insert(scheme);
        }
        signers.into_values().collect()
    }

    /// The hashes of the certificates whose keys signed exactly this content.
    /// As on Android, a broken signing block is final: v1 is not tried in its place.
    pub fn verify(&self, archive: &Archive) -> BTreeSet<String> {
        let certificates = match &self.block {
            Some(block) => block.verify(archive),
            None if self.passed_limit.is_some() => None,
            None => jar::verify(archive, &self.files),
        };
        certificates.iter().flatten().map(Certificate::sha256).collect()
    }
}
