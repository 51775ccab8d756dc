//! Transfer encodings and RFC 2047 words, decoded as leniently as mail programs do.

use std::borrow::Cow;
use std::sync::LazyLock;

use ::charset::Charset;
use base64::Engine;
use base64::engine::general_purpose::PAD_INDIFFERENT;
use memchr::{memchr, memchr_iter};

use super::charset;
use crate::lanes;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static BASE64: LazyLock<base64::engine::Simd> = LazyLock::new(|| {
    base64::engine::Simd::standard(PAD_INDIFFERENT.with_decode_allow_trailing_bits(true))
});
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static BASE64: LazyLock<base64::engine::GeneralPurpose> = LazyLock::new(|| {
    let config = PAD_INDIFFERENT.with_decode_allow_trailing_bits(true);
    base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, config)
});

/// The longest footer that a mailing list is expected to append to a base64 body.
const FOOTER_LINES: usize = 30;

/// Decoded bytes, and whether the encoding was damaged.
pub(crate) struct Decoded {
    pub bytes: Vec<u8>,
    pub is_damaged: bool,
}

/// Skips foreign characters, goes on after padding, and leaves out a list's footer.
pub(crate) fn base64(encoded: &[u8]) -> Decoded {
    let mut symbols = Vec::with_capacity(encoded.len());
    let mut start = 0;
    for end in memchr_iter(b'\n', encoded).chain([encoded.len()]) {
        symbols.extend_from_slice(encoded[start..end].trim_ascii());
        start = end;
    }
    if let Ok(bytes) = BASE64.decode(&symbols) {
        return Decoded { bytes, is_damaged: false };
    }

    let mut bytes = Vec::new();
    symbols.clear();
    for &byte in without_footer(encoded).iter().chain(b"=") {
        if byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/' {
            symbols.push(byte);
        } else if byte == b'=' && symbols.len() % 4 >= 2 {
            bytes.extend(BASE64.decode(&symbols).unwrap_or_default());
            symbols.clear();
        }
    }
    bytes.extend(BASE64.decode(&symbols[..symbols.len() / 4 * 4]).unwrap_or_default());
    Decoded { bytes, is_damaged: true }
}

fn without_footer(encoded: &[u8]) -> &[u8] {
    let mut kept = encoded;
    for at in memchr_iter(b'\n', encoded).rev().take(FOOTER_LINES) {
        let (before, rest) = (&encoded[..at], &encoded[at + 1..]);
        let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii();
        let data_ended = matches!(before.strip_suffix(b"\r").unwrap_or(before), [.., b'=' | b'\n']);
        let is_rule = line.starts_with(b"--") || line.starts_with(b"__");
        if is_rule || (data_ended && line.contains(&b' ')) {
            kept = before;
        }
    }
    kept
}

/// Keeps a bad escape as text.
pub(crate) fn quoted_printable(encoded: &[u8]) -> Decoded {
    /// Copying a whole line each time is quicker than copying just what is needed.
    const LINE: usize = 80;

    let mut bytes = Vec::with_capacity(encoded.len() + LINE);
    let (mut start, mut is_damaged) = (0, false);
    for end in lanes::ends(encoded, |block| block.simd_eq(b'=')) {
        let length = bytes.len() + (end - start);
        match encoded[start..].first_chunk::<LINE>().filter(|_| end - start <= LINE) {
            Some(line) => bytes.extend_from_slice(line),
            None => bytes.extend_from_slice(&encoded[start..end]),
        }
        bytes.truncate(length);
        let Some(rest) = encoded.get(end + 1..) else { break };
        let [first, second] = lanes::chunk(rest, 0);
        let (high, low) = (HEX_DIGITS[usize::from(first)], HEX_DIGITS[usize::from(second)]);
        let is_escape = (high | low) < 16;
        // An escape and a soft line break take one path, since which comes next cannot be predicted.
        if is_escape | (first == b'\n') {
            bytes.push(high << 4 | low);
            bytes.truncate(length + usize::from(is_escape));
            start = end + 2 + usize::from(is_escape);
            continue;
        }
        start = match rest.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) {
            Some(at) if rest[at] == b'\n' => end + at + 2,
            Some(_) => {
                is_damaged = true;
                end
            }
            None => break,
        };
    }
    Decoded { bytes, is_damaged }
}

/// Each byte's value as a hexadecimal digit, or 255.
const HEX_DIGITS: [u8; 256] = {
    let (mut table, mut byte) = ([u8::MAX; 256], 0);
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
};

/// Decodes the lines between `begin` and `end`.
pub(super) fn uuencoded(encoded: &[u8]) -> Vec<u8> {
    let value = |symbol: u8| u32::from(symbol.wrapping_sub(b' ') & 63);
    let mut bytes = Vec::new();
    let lines = encoded.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    for line in lines.skip_while(|line| !line.starts_with(b"begin ")).skip(1) {
        let [length @ b'!'..=b'_', symbols @ ..] = line else { break };
        let length = value(*length) as usize;
        if symbols.len() < length / 2 {
            break;
        }
        let end = bytes.len() + length;
        for group in symbols.chunks(4) {
            let bits =
                (0..4).fold(0, |bits, at| bits << 6 | group.get(at).map_or(0, |it| value(*it)));
            bytes.extend_from_slice(&bits.to_be_bytes()[1..]);
        }
        // Trailing spaces, which stand for zeros, are often lost on the way.
        bytes.resize(end, 0);
    }
    bytes
}

/// A header value on one line.
pub(crate) fn unfold(value: &[u8]) -> Cow<'_, str> {
    unfold_in("", value)
}

/// The same for a message in this charset. Headers are UTF-8 (RFC 6532), but older programs write
/// them like the body.
pub(super) fn unfold_in<'a>(label: &str, value: &'a [u8]) -> Cow<'a, str> {
    let text = charset::as_utf8(value).map_or_else(|| charset::decode(label, value), Cow::Borrowed);
    if memchr(b'\n', value).is_none() {
        return text;
    }
    let mut line = String::with_capacity(text.len());
    for piece in lanes::split(text.strip_suffix('\n').unwrap_or(&text), b'\n') {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(piece.trim_ascii());
    }
    Cow::Owned(line)
}

/// Decodes RFC 2047 words. Neighbours in one charset are joined first, as they may split a character.
pub(super) fn decode_words(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = memchr(b'=', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        let Some(mut word) = EncodedWord::parse(&rest[at..]) else {
            text.push('=');
            rest = &rest[at + 1..];
            continue;
        };
        while let Some(next) = EncodedWord::parse(word.rest.trim_ascii_start()) {
            // ISO-2022-JP forbids two escapes in a row, so a word that has shifted back stands alone.
            // The end of a word in UTF-7 is a shift back too.
            let is_closed = word.bytes.ends_with(b"\x1b(B") || word.charset == ::charset::UTF_7;
            if next.charset == word.charset && !is_closed {
                word.bytes.extend(next.bytes);
                word.rest = next.rest;
            } else {
                text.push_str(&word.charset.decode(&word.bytes).0);
                word = next;
            }
        }
        text.push_str(&word.charset.decode(&word.bytes).0);
        rest = word.rest;
    }
    text + rest
}

struct EncodedWord<'a> {
    charset: Charset,
    bytes: Vec<u8>,
    rest: &'a str,
}

impl<'a> EncodedWord<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut pieces = text.strip_prefix("=?")?.splitn(4, '?');
        let (label, method, encoded) = (pieces.next()?, pieces.next()?, pieces.next()?);
        let rest = pieces.next()?.strip_prefix('=')?;
        let bytes = match method {
            "B" | "b" => base64(encoded.as_bytes()).bytes,
            "Q" | "q" => quoted_printable(encoded.replace('_', "=20").as_bytes()).bytes,
            _ => return None,
        };
        // RFC 2231 lets a language follow the charset.
        Some(Self { charset: charset::named(label.split('*').next()?), bytes, rest })
    }
}
