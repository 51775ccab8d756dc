//! Office files that need a password (MS-OFFCRYPTO).

use msoffice_crypto::{Document, Error, Family, IntegrityPolicy};

use crate::attachment::{Analysis, Failure, Input};
use crate::limits::{ATTACHMENT_INSPECTION, KEY_DERIVATION};

/// Excel tries this one without asking, so malware is locked with it to open unprompted.
const EXCEL_DEFAULT: &str = "VelvetSweatshop";
/// The same for PowerPoint up to 2003.
const POWERPOINT_DEFAULT: &str = "/01Hannes Ruescher/01";
/// The rounds of Office 2007, which its files do not declare.
const STANDARD_ROUNDS: u64 = 50_000;

/// Decrypts the file if it is locked, and returns whether it was.
pub(super) fn unlock(file: &Input, found: &mut Analysis) -> Result<bool, Failure> {
    let lock = msoffice_crypto::classify(file.bytes);
    if !lock.is_encrypted() {
        return Ok(false);
    }
    found.add_trait("encrypted");
    if !lock.is_supported() {
        return Err("locked by rights management or a cipher that is not supported".into());
    }
    let rounds = match lock.family {
        Family::Agile => lock.password_key.and_then(|key| key.spin_count).unwrap_or(0).into(),
        Family::Standard => STANDARD_ROUNDS,
        _ => 1,
    };
    let open = |password: &str| -> Option<Result<Vec<u8>, Failure>> {
        let plain = match lock.document {
            // Office would refuse a changed file, but a scanner should still read it.
            Document::OoxmlPackage => msoffice_crypto::decrypt_ooxml_with_policy(
                file.bytes,
                password,
                IntegrityPolicy::Skip,
            )
            .map(|decrypted| decrypted.package),
            // Each try copies the file.
            _ => match file.budget.spend(ATTACHMENT_INSPECTION, file.bytes.len() as u64) {
                Ok(()) => msoffice_crypto::decrypt_binary_office(file.bytes, password),
                Err(limit) => return Some(Err(limit.into())),
            },
        };
        (!matches!(plain, Err(Error::WrongPassword))).then(|| Ok(plain?))
    };
    let default = if lock.document == Document::PowerPointBinary {
        POWERPOINT_DEFAULT
    } else {
        EXCEL_DEFAULT
    };
    // The default comes first, so that filling a message with likely passwords cannot keep it out.
    file.budget.spend(KEY_DERIVATION, rounds)?;
    let plain = match open(default) {
        Some(plain) => plain.inspect(|_| found.add_trait("default password")),
        None => file.passwords.try_each(rounds, open)?,
    };
    found.add_decrypted(plain?);
    Ok(true)
}
