//! Calendar invitations (RFC 5545), whose events a mail program shows like a body, and
//! vCards, which are written the same way.

use memchr::memmem;

use super::{Analysis, Failure, Input, markup};
use crate::mail::{charset, encoding};

const QUOTED_PRINTABLE: &str = "QUOTED-PRINTABLE";

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    // Lines are folded at any byte, even inside a character.
    let mut unfolded = Vec::with_capacity(file.bytes.len());
    let has_bom = encoding_rs::Encoding::for_bom(file.bytes).is_some();
    let decoded = has_bom.then(|| charset::decode("", file.bytes));
    let bytes = decoded.as_deref().map_or(&file.bytes[..], str::as_bytes);
    let mut is_quoted = false;
    for line in bytes.split(|it| matches!(it, b'\r' | b'\n')).filter(|line| !line.is_empty()) {
        match line {
            [b' ' | b'\t', rest @ ..] => unfolded.extend_from_slice(rest),
            // Quoted-printable, which the first versions of both formats use, folds by itself.
            _ if is_quoted && unfolded.pop_if(|last| *last == b'=').is_some() => {
                unfolded.extend_from_slice(line);
            }
            _ => {
                is_quoted = memmem::find(line, QUOTED_PRINTABLE.as_bytes()).is_some();
                unfolded.extend(b"\n".iter().chain(line));
            }
        }
    }
    let label = if has_bom { "" } else { file.charset };
    for property in charset::decode(label, &unfolded).lines().filter_map(Property::parse) {
        property.add_to(found);
    }
    Ok(())
}

/// `NAME;PARAMETER=value:content`
struct Property<'a> {
    name: String,
    parameters: &'a str,
    value: &'a str,
}

impl<'a> Property<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut in_quotes = false;
        let (head, value) = line.split_once(|character| {
            in_quotes ^= character == '"';
            character == ':' && !in_quotes
        })?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        // A vCard may put a group before the name, as in `item1.URL`.
        let name = name.rsplit('.').next()?;
        Some(Self { name: name.to_ascii_uppercase(), parameters, value })
    }

    /// The value of the first parameter whose name ends in `suffix`, so that vendors' forms count.
    fn parameter(&self, suffix: &str) -> Option<&'a str> {
        let mut pairs = self.parameters.split(';').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(name, _)| name.to_ascii_uppercase().ends_with(suffix))?;
        Some(value.trim_matches('"'))
    }

    fn text(&self) -> String {
        if !self.parameters.contains(QUOTED_PRINTABLE) {
            return unescape(self.value);
        }
        let bytes = encoding::quoted_printable(self.value.as_bytes()).bytes;
        unescape(&charset::decode(self.parameter("CHARSET").unwrap_or_default(), &bytes))
    }

    fn add_to(&self, found: &mut Analysis) {
        let is_base64 = self.parameter("ENCODING").is_some_and(|it| it.starts_with(['B', 'b']));
        match self.name.as_str() {
            "ATTACH" | "IMAGE" if is_base64 => {
                let name = self.parameter("FILENAME").unwrap_or("attachment");
                found.add_file(name, encoding::base64(self.value.as_bytes()).bytes);
            }
            "PHOTO" | "LOGO" if is_base64 => {
                found.add_part("photo", encoding::base64(self.value.as_bytes()).bytes);
            }
            "ATTACH"
            | "URL"
            | "CONFERENCE"
            | "X-GOOGLE-CONFERENCE"
            | "X-MICROSOFT-SKYPETEAMSMEETINGURL" => {
                found.add_link(&self.text(), "", "");
            }
            "ORGANIZER" => found.add_text(self.parameter("CN").unwrap_or_default(), ""),
            "SUMMARY" | "DESCRIPTION" | "LOCATION" | "COMMENT" | "CONTACT" | "X-ALT-DESC"
            | "FN" | "ORG" | "TITLE" | "TEL" | "NOTE" => {
                let text = self.text();
                // Google writes markup into the plain description.
                if self.name == "X-ALT-DESC" || text.contains("</") {
                    markup::read(&text, found);
                } else {
                    found.add_text(&text, "");
                }
                if charset::is_garbled(&text) {
                    found.leave_unread("", "its text is not UTF-8");
                }
            }
            _ => {}
        }
    }
}

fn unescape(value: &str) -> String {
    let (mut text, mut characters) = (String::with_capacity(value.len()), value.chars());
    while let Some(character) = characters.next() {
        text.extend(match character {
            '\\' => characters.next().map(|it| if matches!(it, 'n' | 'N') { '\n' } else { it }),
            _ => Some(character),
        });
    }
    text
}
