//! Signature schemes v2, v3 and v3.1, kept in the APK Signing Block before the ZIP directory.
//!
//! Specification: <https://source.android.com/docs/security/features/apksigning/v2> and `/v3`.

use std::collections::BTreeMap;
use std::io::Read;

use bytes::Bytes;

use super::Scheme;
use super::certificate::Certificate;
use super::crypto::{Hash, Padding, is_signed};
use super::lockstep::Hasher;
use crate::apk::archive::Archive;
use crate::limits::{Limit, LimitExceeded};
use crate::little_endian::LittleEndian;

const MAGIC: &[u8] = b"APK Sig Block 42";
const FOOTER_BYTES: u64 = 24;
const CHUNK_BYTES: u64 = 1 << 20;
/// Small enough to stay in the cache for the second digest.
const READ_BYTES: usize = 64 << 10;
/// In a v2 signer: the number of a newer scheme that also signed, so that it cannot be stripped.
const STRIPPING_PROTECTION: u32 = 0xbeef_f00d;

/// An APK Signing Block that holds a signature.
#[derive(Debug)]
pub(super) struct Block {
    offset: u64,
    /// The first value under each scheme's id; Android never looks at a second.
    schemes: BTreeMap<Scheme, Bytes>,
}

impl Block {
    pub fn find(archive: &Archive, limit: Limit) -> Result<Option<Self>, LimitExceeded> {
        let Some((offset, size)) = Self::locate(archive) else { return Ok(None) };
        limit.check(size)?;
        Ok(Self::read(archive, offset, size))
    }

    /// Where the block starts, and the size that its footer gives.
    fn locate(archive: &Archive) -> Option<(u64, u64)> {
        let end = archive.directory_offset;
        let footer = archive.blob.read(end.checked_sub(FOOTER_BYTES)?, FOOTER_BYTES).ok()?;
        let size = footer.u64_at(0).filter(|_| footer.ends_with(MAGIC))?;
        Some((end.checked_sub(size)?.checked_sub(8)?, size))
    }

    fn read(archive: &Archive, offset: u64, size: u64) -> Option<Self> {
        let block = archive.blob.read(offset, (size + 8).checked_sub(FOOTER_BYTES)?).ok()?;
        let mut pairs = block.get(8..).filter(|_| block.u64_at(0) == Some(size))?;
        let mut schemes = BTreeMap::new();
        while let Some(pair) = pairs.u64_at(0).and_then(|len| pairs.span(8, len.try_into().ok()?)) {
            pairs = &pairs[8 + pair.len()..];
            let scheme = match pair.u32_at(0) {
                Some(0x7109_871a) => Scheme::V2,
                Some(0xf053_68c0) => Scheme::V3,
                Some(0x1b93_ad61) => Scheme::V31,
                _ => continue,
            };
            schemes.entry(scheme).or_insert_with(|| block.slice_ref(&pair[4..]));
        }
        (!schemes.is_empty()).then_some(Self { offset, schemes })
    }

    /// The signers of every scheme; `None` stands for one that is malformed.
    fn signers(&self) -> impl Iterator<Item = Option<Signer<'_>>> {
        self.schemes.iter().flat_map(|(&scheme, value)| {
            let list = items(value).next().unwrap_or_default();
            let signers = items(list).map(move |signer| Signer::new(scheme, signer));
            let none_at_all = list.is_empty().then_some(None);
            signers.take(super::MOST_SIGNERS).chain(none_at_all)
        })
    }

    pub fn certificates(&self) -> impl Iterator<Item = (Scheme, Certificate<'_>)> {
        self.signers().flatten().map(|signer| (signer.scheme, signer.certificate))
    }

    /// Whether each signer uses an algorithm that can be checked here.
    pub fn has_known_algorithms(&self) -> bool {
        let is_known = |(id, _)| algorithm(id).is_some();
        self.signers().flatten().all(|signer| by_algorithm(signer.signatures).any(is_known))
    }

    /// The certificates of all signers, if every one of them signed exactly this file.
    pub fn verify(
        &self,
        archive: &Archive,
        sha256: &mut Option<String>,
    ) -> Option<Vec<Certificate<'_>>> {
        let mut digests = BTreeMap::new();
        let mut certificates = Vec::new();
        for signer in self.signers() {
            let signer = signer?;
            let (hash, expected) = signer.signed_digest()?;
            let actual =
                digests.entry(hash).or_insert_with(|| self.content_digest(archive, hash, sha256));
            let is_stripped = signer.promises_v3() && !self.schemes.contains_key(&Scheme::V3);
            (actual.as_deref()? == expected && !is_stripped).then_some(())?;
            certificates.push(signer.certificate);
        }
        Some(certificates)
    }

    /// The digest of everything but the block: a digest of the digests of each MiB.
    /// The same read gives the file's own `sha256`, if that is not yet known.
    fn content_digest(
        &self,
        archive: &Archive,
        hash: Hash,
        sha256: &mut Option<String>,
    ) -> Option<Box<[u8]>> {
        let Archive { blob, directory_offset, end_record_offset, .. } = archive;
        let mut file = sha256.is_none().then(|| Hasher::new(Hash::Sha256));
        let (mut reader, mut buffer) = (blob.reader(), vec![0; READ_BYTES]);
        let mut read = |mut len: u64, mut chunk: Option<&mut Hasher>| {
            while len > 0 {
                let piece = &mut buffer[..len.min(READ_BYTES as u64) as usize];
                reader.read_exact(piece).ok()?;
                match (file.as_mut(), chunk.as_deref_mut()) {
                    (Some(file), Some(chunk)) => file.update_beside(chunk, piece),
                    (Some(only), None) | (None, Some(only)) => only.update(piece),
                    (None, None) => {}
                }
                len -= piece.len() as u64;
            }
            Some(())
        };
        let start_chunk = |len: u64| {
            let mut hasher = Hasher::new(hash);
            hasher.update(&[0xa5]);
            hasher.update(&(len as u32).to_le_bytes());
            hasher
        };

        let mut digests = Vec::new();
        let directory_len = end_record_offset.checked_sub(*directory_offset)?;
        for (len, unsigned) in [(self.offset, directory_offset - self.offset), (directory_len, 0)] {
            for start in (0..len).step_by(CHUNK_BYTES as usize) {
                let len = CHUNK_BYTES.min(len - start);
                let mut chunk = start_chunk(len);
                read(len, Some(&mut chunk))?;
                digests.push(chunk.finalize());
            }
            read(unsigned, None)?;
        }
        let mut end_record = Vec::new();
        reader.read_to_end(&mut end_record).ok()?;
        file.iter_mut().for_each(|file| file.update(&end_record));
        // The signer saw the directory where the block now stands.
        let signed_offset = u32::try_from(self.offset).ok()?.to_le_bytes();
        end_record.get_mut(16..20)?.copy_from_slice(&signed_offset);
        let mut chunk = start_chunk(end_record.len() as u64);
        chunk.update(&end_record);
        digests.push(chunk.finalize());

        if let Some(file) = file {
            *sha256 = Some(hex::encode(file.finalize()));
        }
        Some(hash.of(&[&[0x5a], &(digests.len() as u32).to_le_bytes(), &digests.concat()]))
    }
}

struct Signer<'a> {
    scheme: Scheme,
    signed_data: &'a [u8],
    signatures: &'a [u8],
    public_key: &'a [u8],
    /// The first certificate; any others only vouch for it.
    certificate: Certificate<'a>,
}

impl<'a> Signer<'a> {
    fn new(scheme: Scheme, bytes: &'a [u8]) -> Option<Self> {
        let signed_data = items(bytes).next()?;
        let sdk_range_bytes = if scheme == Scheme::V2 { 0 } else { 8 };
        let mut rest = items(bytes.get(4 + signed_data.len() + sdk_range_bytes..)?);
        let certificate = Certificate::new(items(items(signed_data).nth(1)?).next()?)?;
        Some(Self {
            scheme,
            signed_data,
            signatures: rest.next()?,
            public_key: rest.next()?,
            certificate,
        })
    }

    /// The content digest that the strongest signature vouches for, if that signature holds.
    fn signed_digest(&self) -> Option<(Hash, &'a [u8])> {
        let digests = items(self.signed_data).next()?;
        let ids = |list| by_algorithm(list).map(|(id, _)| id);
        let known = by_algorithm(self.signatures)
            .filter_map(|(id, value)| Some((id, algorithm(id)?, value)));
        let (id, algorithm, signature) = known.max_by_key(|(_, (hash, _), _)| *hash)?;
        let holds = self.public_key == self.certificate.public_key
            && ids(self.signatures).eq(ids(digests))
            && is_signed(self.public_key, algorithm, &[self.signed_data], signature);
        let (_, digest) = by_algorithm(digests).find(|&(other, _)| holds && other == id)?;
        Some((algorithm.0, digest))
    }

    fn promises_v3(&self) -> bool {
        let attributes = items(self.signed_data).nth(2).filter(|_| self.scheme == Scheme::V2);
        items(attributes.unwrap_or_default())
            .any(|item| item.u32_at(0) == Some(STRIPPING_PROTECTION) && item.u32_at(4) == Some(3))
    }
}

/// The fs-verity variants are left out: signers always add one of these beside them.
fn algorithm(id: u32) -> Option<(Hash, Padding)> {
    match id {
        0x0101 => Some((Hash::Sha256, Padding::Pss)),
        0x0102 => Some((Hash::Sha512, Padding::Pss)),
        0x0103 | 0x0201 | 0x0301 => Some((Hash::Sha256, Padding::Pkcs1)),
        0x0104 | 0x0202 => Some((Hash::Sha512, Padding::Pkcs1)),
        _ => None,
    }
}

/// A run of values, each behind its 32-bit length.
fn items(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let item = bytes.span(4, bytes.size_at(0)?)?;
        bytes = &bytes[4 + item.len()..];
        Some(item)
    })
}

/// A list of digests or signatures, each with the id of its algorithm.
fn by_algorithm(list: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    items(list).filter_map(|item| Some((item.u32_at(0)?, items(item.get(4..)?).next()?)))
}
