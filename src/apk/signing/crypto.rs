//! The digests and signature algorithms that Android accepts.

use std::io::{self, Read};

use dsa::signature::hazmat::PrehashVerifier;
use rsa::pkcs8::DecodePublicKey;
use sha2::digest::DynDigest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hash {
    Md5,
    Sha1,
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
            _ => None,
        }
    }

    fn hasher(self) -> Box<dyn DynDigest> {
        match self {
            Self::Md5 => Box::<md5::Md5>::default(),
            Self::Sha1 => Box::<sha1::Sha1>::default(),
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

/// Whether the holder of `key`, a `SubjectPublicKeyInfo`, signed the message.
pub(super) fn is_signed(
    key: &[u8],
    (hash, padding): (Hash, Padding),
    message: &[&[u8]],
    signature: &[u8],
) -> bool {
    /// An 8192-bit RSA key fits. Checking a larger DSA key could take minutes.
    const MOST_KEY_BYTES: usize = 1400;
    let digest = hash.of(message);
    if key.len() > MOST_KEY_BYTES {
        false
    } else if let Ok(key) = rsa::PublicKey::from_public_key_der(key) {
        rsa_verify(&key, (hash, padding), &digest, signature).is_ok()
    } else if let Ok(key) = p256::ecdsa::VerifyingKey::from_public_key_der(key) {
        p256::ecdsa::Signature::from_der(signature)
            .is_ok_and(|s| key.verify_prehash(&digest, &s).is_ok())
    } else if let Ok(key) = p384::ecdsa::VerifyingKey::from_public_key_der(key) {
        p384::ecdsa::Signature::from_der(signature)
            .is_ok_and(|s| key.verify_prehash(&digest, &s).is_ok())
    } else if let Ok(key) = dsa::VerifyingKey::from_public_key_der(key) {
        dsa::Signature::try_from(signature).is_ok_and(|s| key.verify_prehash(&digest, &s).is_ok())
    } else {
        false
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
        (Hash::Sha256, _) => key.pkcs1v15_verify_prehash::<sha2::Sha256>(digest, signature),
        (Hash::Sha384, _) => key.pkcs1v15_verify_prehash::<sha2::Sha384>(digest, signature),
        (Hash::Sha512, _) => key.pkcs1v15_verify_prehash::<sha2::Sha512>(digest, signature),
    }
}
