//! The digests and signature algorithms that Android accepts.

use std::io::{self, Read};

use dsa::signature::hazmat::PrehashVerifier;
use rsa::pkcs8::DecodePublicKey;
use sha2::digest::DynDigest;

use crate::asn1::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hash {
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

impl Hash {
    /// From the content of an object identifier.
    pub fn from_oid(oid: &[u8]) -> Option<Self> {
        match oid {
            b"\x2a\x86\x48\x86\xf7\x0d\x02\x05" => Some(Self::Md5),
            b"\x2b\x0e\x03\x02\x1a" => Some(Self::Sha1),
            b"\x60\x86\x48\x01\x65\x03\x04\x02\x01" => Some(Self::Sha256),
            b"\x60\x86\x48\x01\x65\x03\x04\x02\x02" => Some(Self::Sha384),
            b"\x60\x86\x48\x01\x65\x03\x04\x02\x03" => Some(Self::Sha512),
            b"\x60\x86\x48\x01\x65\x03\x04\x02\x04" => Some(Self::Sha224),
            _ => None,
        }
    }

    pub fn hasher(self) -> Box<dyn DynDigest> {
        match self {
            Self::Md5 => Box::<md5::Md5>::default(),
            Self::Sha1 => Box::<sha1::Sha1>::default(),
            Self::Sha224 => Box::<sha2::Sha224>::default(),
            Self::Sha256 => Box::<sha2::Sha256>::default(),
            Self::Sha384 => Box::<sha2::Sha384>::default(),
            Self::Sha512 => Box::<sha2::Sha512>::default(),
        }
    }

    /// The digest of these parts, one after another.
    pub fn of(self, parts: &[&[u8]]) -> Box<[u8]> {
        let mut hasher = self.hasher();
        parts.iter().for_each(|part| hasher.update(part));
        hasher.finalize()
    }

    pub fn of_stream(self, mut stream: impl Read) -> io::Result<Box<[u8]>> {
        let (mut hasher, mut block) = (self.hasher(), [0; 16 << 10]);
        loop {
            match stream.read(&mut block)? {
                0 => return Ok(hasher.finalize()),
                count => hasher.update(&block[..count]),
            }
        }
    }
}

/// How an RSA key pads what it signs. Other keys ignore it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Padding {
    Pkcs1,
    Pss,
}

enum PublicKey {
    Rsa(rsa::PublicKey),
    P256(p256::ecdsa::VerifyingKey),
    P384(p384::ecdsa::VerifyingKey),
    P521(p521::ecdsa::VerifyingKey),
    Dsa(dsa::VerifyingKey),
}

impl PublicKey {
    /// From a `SubjectPublicKeyInfo`.
    fn new(der: &[u8]) -> Option<Self> {
        /// A 3072-bit DSA key fits. Checking a much larger one could take minutes.
        const MOST_DSA_KEY_BYTES: usize = 1400;
        (rsa_key(der).map(Self::Rsa))
            .or_else(|| DecodePublicKey::from_public_key_der(der).ok().map(Self::P256))
            .or_else(|| DecodePublicKey::from_public_key_der(der).ok().map(Self::P384))
            .or_else(|| DecodePublicKey::from_public_key_der(der).ok().map(Self::P521))
            .or_else(|| {
                let der = Some(der).filter(|der| der.len() <= MOST_DSA_KEY_BYTES)?;
                DecodePublicKey::from_public_key_der(der).ok().map(Self::Dsa)
            })
    }
}

/// The crate's own decoder refuses sizes that Android accepts.
fn rsa_key(der: &[u8]) -> Option<rsa::PublicKey> {
    const RSA_OID: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
    const MODULUS_BITS: std::ops::RangeInclusive<usize> = 512..=16_384;
    let info = Value::first(der)?;
    (info.child(0)?.child(0)?.content == RSA_OID).then_some(())?;
    // A bit string starts with its count of unused bits.
    let numbers = Value::first(info.child(1)?.content.get(1..)?)?;
    let number = |index| {
        let digits = numbers.child(index)?.content;
        let digits = digits.strip_prefix(&[0]).unwrap_or(digits);
        rsa::BoxedUint::from_be_slice(digits, u32::try_from(digits.len().max(1) * 8).ok()?).ok()
    };
    rsa::PublicKey::new_with_size_limits(number(0)?, number(1)?, MODULUS_BITS).ok()
}

/// Whether signatures by `key`, a `SubjectPublicKeyInfo`, can be checked.
pub(super) fn is_supported(key: &[u8]) -> bool {
    PublicKey::new(key).is_some()
}

/// Whether the holder of `key`, a `SubjectPublicKeyInfo`, signed the message.
pub(super) fn is_signed(
    key: &[u8],
    (hash, padding): (Hash, Padding),
    message: &[&[u8]],
    signature: &[u8],
) -> bool {
    let digest = hash.of(message);
    // ECDSA takes a digest as a number, and the crate refuses one much shorter than the curve's.
    let widened = |len: usize| [&vec![0; len.saturating_sub(digest.len())], &*digest].concat();
    match PublicKey::new(key) {
        Some(PublicKey::Rsa(key)) => rsa_verify(&key, (hash, padding), &digest, signature).is_ok(),
        Some(PublicKey::P256(key)) => p256::ecdsa::Signature::from_der(signature)
            .is_ok_and(|s| key.verify_prehash(&widened(32), &s).is_ok()),
        Some(PublicKey::P384(key)) => p384::ecdsa::Signature::from_der(signature)
            .is_ok_and(|s| key.verify_prehash(&widened(48), &s).is_ok()),
        Some(PublicKey::P521(key)) => p521::ecdsa::Signature::from_der(signature)
            .is_ok_and(|s| key.verify_prehash(&widened(64), &s).is_ok()),
        Some(PublicKey::Dsa(key)) => dsa::Signature::try_from(signature)
            .is_ok_and(|s| key.verify_prehash(&digest, &s).is_ok()),
        None => false,
    }
}

fn rsa_verify(
    key: &rsa::PublicKey,
    algorithm: (Hash, Padding),
    digest: &[u8],
    signature: &[u8],
) -> rsa::Result<()> {
    /// The `DigestInfo` that precedes an MD5 digest (RFC 8017, section 9.2).
    const MD5_PREFIX: &[u8] =
        b"\x30\x20\x30\x0c\x06\x08\x2a\x86\x48\x86\xf7\x0d\x02\x05\x05\x00\x04\x10";
    match algorithm {
        (Hash::Sha512, Padding::Pss) => key.pss_verify_prehash::<sha2::Sha512>(digest, signature),
        (_, Padding::Pss) => key.pss_verify_prehash::<sha2::Sha256>(digest, signature),
        (Hash::Md5, _) => key.verify(
            rsa::Pkcs1v15Sign::new_unprefixed(),
            &[MD5_PREFIX, digest].concat(),
            signature,
        ),
        (Hash::Sha1, _) => key.pkcs1v15_verify_prehash::<sha1::Sha1>(digest, signature),
        (Hash::Sha224, _) => key.pkcs1v15_verify_prehash::<sha2::Sha224>(digest, signature),
        (Hash::Sha256, _) => key.pkcs1v15_verify_prehash::<sha2::Sha256>(digest, signature),
        (Hash::Sha384, _) => key.pkcs1v15_verify_prehash::<sha2::Sha384>(digest, signature),
        (Hash::Sha512, _) => key.pkcs1v15_verify_prehash::<sha2::Sha512>(digest, signature),
    }
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    // OpenSSL signed `signed data` with throwaway keys. PSS salts are as long as the digest.
    const RSA_KEY: &str = "\
        MIG/MA0GCSqGSIb3DQEBAQUAA4GtADCBqQKBoQCpbI+KVoUiojOVq4tCy6gcPKXLdLx7qq1kaAe2nZhAcl/wu6F+\
        WO8ZROlYx6crCf6gOKjFo0D+wrBoS4CyKc/fFQG1xaOwvL1GMjetZYY1OqQYPU0gxeHD1rnQUUFJl64M58gruPfu\
        Y3xcJBsmHs3+m/KXjZf3FCR6eDzNB4dpT7oUQ/td4eE9/ZdOP61nF6URXtnT0Qi+OuoQw32+ewVzAgMBAAE=";
    const PSS_SHA256: &str = "\
        oUdLp6IWKOYpTbPkKxsXy6KEIMkSt9nP3y/Hv7H95EqS8tMbW0tYYTUb5OgPer7eeUIDbjJH+tRlI6KyEXzvFrxE\
        feIK2io4mXU/U7maZ6N+V2Turl8yFbz34XrAwZSmGXAMVU2LNg+bTJfL65gvnq0VdpT0yOB+2OeO6UVUtqP99Qhz\
        KGat0SZne7CAh1VH0VHGQDm/CroYXSUM1LyVYA==";
    const PSS_SHA512: &str = "\
        LUtffLnOL4htrLZ49mo7rHDOtyO0JNtgaaFM571eA3AO7I7AbcwLbDD+6E6m9xy9OuhGE3oMBKhLMaUkYmWC3pby\
        9nrJuTtVIMofwhfqyH4WZj1whw54aemFOZGJUcXfYu7yURcpWBvFX+ubxMjPBQ8ftM/87zbuQrGWgaW/x3yJVB1X\
        zKLhNx4AfmlPWxtbpKeNuvuEIx3fM/4MWC3v8g==";
    const P384_KEY: &str = "\
        MHYwEAYHKoZIzj0CAQYFK4EEACIDYgAEs/uYDvVp5+iFQfSD/JehD1TIYIhGL2HBe7xelISVx/ctNS1olpwD+48t\
        4nBr8eZoaWYUJ9O9IKQcdsAnDcLqZCptI1UROhuKLFOYWDE68zUOiVMg6hPkMtzpU0VhSc1q";
    const P384_SHA512: &str = "\
        MGYCMQCq3Eito7NLHGeQ/YtdKAxIq+rtAdlZf8r0E5mYZu++N7dufjnAkttMrwcwEzcb9/ICMQDSvJbODPrHC107\
        GF8WzbhHsfkpHR2rHL+jmRxHfX7MhzUwxy3ECWJwxD2FdIxnOx4=";

    fn holds(key: &str, algorithm: (Hash, Padding), message: &[u8], signature: &str) -> bool {
        let [key, signature] = [key, signature].map(|text| BASE64_STANDARD.decode(text).unwrap());
        is_signed(&key, algorithm, &[message], &signature)
    }

    #[test]
    fn pss_holds_only_for_its_message_and_padding() {
        for (hash, signature) in [(Hash::Sha256, PSS_SHA256), (Hash::Sha512, PSS_SHA512)] {
            assert!(holds(RSA_KEY, (hash, Padding::Pss), b"signed data", signature));
            assert!(!holds(RSA_KEY, (hash, Padding::Pss), b"signed date", signature));
            assert!(!holds(RSA_KEY, (hash, Padding::Pkcs1), b"signed data", signature));
        }
    }

    #[test]
    fn p384_holds_only_for_its_message() {
        let algorithm = (Hash::Sha512, Padding::Pkcs1);
        assert!(holds(P384_KEY, algorithm, b"signed data", P384_SHA512));
        assert!(!holds(P384_KEY, algorithm, b"signed date", P384_SHA512));
    }
}
