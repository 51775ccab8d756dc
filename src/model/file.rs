//! The model file: a fixed header, the card as JSON, and the fitted model, deflated.
//!
//! | Bytes | Content |
//! |---|---|
//! | 8 | `CRIBBLE\x1a` |
//! | 4 | Format version |
//! | 4 | CRC-32 of everything that follows |
//! | 4 | Length of the card |
//! | | The card |
//! | | The body in postcard's encoding, deflated |
//!
//! Numbers are little-endian. [`StoredBody`] lays out the body.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::error::{FormatError, damaged};
use super::stored::StoredBody;
use super::{Body, Card, FORMAT};
use crate::limits;

const MAGIC: &[u8; 8] = b"CRIBBLE\x1a";

/// A model file whose checksum is right, in its two parts.
pub struct Parts<'a> {
    card: &'a [u8],
    body: &'a [u8],
}

impl<'a> Parts<'a> {
    pub fn of(file: &'a [u8]) -> Result<Self, FormatError> {
        let mut rest = file.strip_prefix(MAGIC).ok_or(FormatError::NotAModel)?;
        let version = number(&mut rest)?;
        if version > FORMAT {
            return Err(FormatError::Newer(version));
        }
        if number(&mut rest)? != crc32fast::hash(rest) || version == 0 {
            return Err(damaged("its checksum does not match"));
        }
        let length = number(&mut rest)? as usize;
        let (card, body) = rest.split_at_checked(length).ok_or_else(|| damaged("it is cut off"))?;
        Ok(Self { card, body })
    }

    pub fn card(&self) -> Result<Card, FormatError> {
        serde_json::from_slice(self.card).map_err(damaged)
    }

    pub fn body(&self) -> Result<Body, FormatError> {
        let mut bytes = Vec::new();
        let mut inflated = DeflateDecoder::new(self.body).take(limits::MODEL_SIZE.most + 1);
        inflated.read_to_end(&mut bytes).map_err(damaged)?;
        limits::MODEL_SIZE.check(bytes.len() as u64).map_err(damaged)?;
        postcard::from_bytes::<StoredBody>(&bytes).map(Body::from).map_err(|error| match error {
            // Postcard drops the message of a check that fails.
            postcard::Error::SerdeDeCustom => damaged("a list is too long, or a name unknown"),
            other => damaged(other),
        })
    }
}

/// The bytes of a model file. Equal models give equal bytes.
pub fn encode(card: &Card, body: &Body) -> io::Result<Vec<u8>> {
    let card = serde_json::to_vec(card)?;
    let body = postcard::to_stdvec(&StoredBody::from(body.clone())).map_err(io::Error::other)?;
    limits::MODEL_SIZE.check(body.len() as u64)?;
    let start = [&(card.len() as u32).to_le_bytes()[..], &card].concat();
    let mut deflater = DeflateEncoder::new(start, Compression::best());
    deflater.write_all(&body)?;
    let checked = deflater.finish()?;
    let checksum = crc32fast::hash(&checked);
    Ok([&MAGIC[..], &FORMAT.to_le_bytes(), &checksum.to_le_bytes(), &checked].concat())
}

fn number(bytes: &mut &[u8]) -> Result<u32, FormatError> {
    let (number, rest) = bytes.split_first_chunk().ok_or_else(|| damaged("it is cut off"))?;
    *bytes = rest;
    Ok(u32::from_le_bytes(*number))
}
