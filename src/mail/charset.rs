//! Bytes to text, by the label that the mail declares. Nothing is guessed.

use std::borrow::Cow;

use charset::{Charset, UTF_7};
use encoding_rs::{Encoding, UTF_8};

/// The charset with this label. An unknown one is read as UTF-8, which keeps all ASCII text.
pub(crate) fn named(label: &str) -> Charset {
    let label = label.trim_ascii().to_ascii_lowercase();
    let windows = || label.strip_prefix("cp")?.parse().ok().and_then(of_code_page);
    match label.as_str() {
        label if is_default(label) => Charset::for_encoding(UTF_8),
        // The name of RFC 1642, which Exchange's bounces use.
        "unicode-1-1-utf-7" | "csunicode11utf7" => UTF_7,
        label => Charset::for_label(label.as_bytes())
            .unwrap_or_else(|| Charset::for_encoding(windows().unwrap_or(UTF_8))),
    }
}

/// Whether the label says no more than MIME's default, ASCII, of which UTF-8 is a superset.
pub(super) fn is_default(label: &str) -> bool {
    ["", "us-ascii", "ascii", "ansi_x3.4-1968"].iter().any(|it| label.eq_ignore_ascii_case(it))
}

/// The 8-bit encoding that a Windows code page number names.
pub(crate) fn of_code_page(number: u64) -> Option<&'static Encoding> {
    codepage::to_encoding(number.try_into().ok()?).filter(|it| it.output_encoding() == *it)
}

/// The text, with U+FFFD for what cannot be decoded. A byte order mark overrules the label.
pub(crate) fn decode<'a>(label: &str, bytes: &'a [u8]) -> Cow<'a, str> {
    named(label).decode(bytes).0
}

/// Whether so much of a text could not be decoded that its words are lost. A stray byte is common.
pub(crate) fn is_garbled(text: &str) -> bool {
    let lost = memchr::memmem::find_iter(text.as_bytes(), "\u{fffd}").count();
    lost > 0 && lost * 4 >= text.chars().filter(|it| !it.is_whitespace()).count()
}
