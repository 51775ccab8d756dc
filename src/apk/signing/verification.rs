//! Whether the signatures of an APK, or of all the APKs of one app, hold.

use std::collections::BTreeSet;

use crate::record::{SignatureStatus, Unread};

/// The outcome of checking signatures.
#[derive(Debug, Clone)]
pub(in crate::apk) struct Verification {
    pub status: SignatureStatus,
    /// SHA-256 of each certificate whose key signed exactly this content.
    pub signers: BTreeSet<String>,
}

impl Default for Verification {
    fn default() -> Self {
        SignatureStatus::Unsigned.into()
    }
}

impl From<SignatureStatus> for Verification {
    fn from(status: SignatureStatus) -> Self {
        Self { status, signers: BTreeSet::new() }
    }
}

impl Verification {
    /// Android installs a base and its splits only if the same key signed them all.
    pub fn and(self, split: &Self) -> Self {
        use SignatureStatus::{Broken, Unchecked, Unsigned, Verified};
        let signers = &self.signers & &split.signers;
        match (self.status, split.status) {
            (Verified, Verified) if !signers.is_empty() => Self { status: Verified, signers },
            (Unsigned, Unsigned) => Unsigned.into(),
            (Unchecked, Unchecked | Verified) | (Verified, Unchecked) => Unchecked.into(),
            _ => Broken.into(),
        }
    }

    /// What was read cannot be taken for what the signer shipped, unless the signature holds.
    pub fn unread(&self) -> Option<Unread> {
        let why = match self.status {
            SignatureStatus::Verified | SignatureStatus::Unsigned => return None,
            SignatureStatus::Broken => "broken: the app was changed or damaged after it was signed",
            SignatureStatus::Unchecked => "not verified: unsupported algorithm, or over a limit",
        };
        Some(Unread::new("signature", why))
    }
}
