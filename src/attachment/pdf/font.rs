//! What letters a font's codes stand for, and how wide they are. Font programs are not opened.

use encoding_rs::Encoding;
use foldhash::HashMap;
use hayro_cmap::{BfString, CMap};
use hayro_syntax::object::dict::keys::{
    BASE_ENCODING, BASE_FONT, DESCENDANT_FONTS, DIFFERENCES, DW, ENCODING, FIRST_CHAR, FONT_MATRIX,
    SUBTYPE, TO_UNICODE, W, WIDTHS,
};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};

use super::stream;
use crate::container::Budget;
use crate::limits::{LimitExceeded, PDF_CONTENT};

/// In ems, for a font that gives no widths.
const USUAL_WIDTH: f64 = 0.5;

/// Parts of the names of Adobe's predefined character maps, with the encodings that they are.
const CHARACTER_SETS: [(&str, &Encoding); 9] = [
    ("UCS2", encoding_rs::UTF_16BE),
    ("UTF16", encoding_rs::UTF_16BE),
    ("UTF8", encoding_rs::UTF_8),
    ("RKSJ", encoding_rs::SHIFT_JIS),
    ("GB", encoding_rs::GB18030),
    ("B5", encoding_rs::BIG5),
    ("KSC", encoding_rs::EUC_KR),
    ("EUC-H", encoding_rs::EUC_JP),
    ("EUC-V", encoding_rs::EUC_JP),
];

/// One code of a string.
pub(super) struct Glyph<'a> {
    /// Empty if the font does not tell.
    pub letters: &'a str,
    /// In ems.
    pub width: f64,
    /// Whether word spacing applies.
    pub is_space: bool,
}

#[derive(Default)]
pub(super) struct Font {
    kind: Kind,
    to_unicode: Option<CMap>,
    /// The first code, the last and their width, in order.
    widths: Vec<(u32, u32, f64)>,
    other_width: Option<f64>,
    /// The letters and width of each code that has been shown.
    known: HashMap<u32, (Box<str>, f64)>,
}

enum Kind {
    /// One byte to a glyph.
    Simple { base: pdf_encoding::Encoding, differences: HashMap<u8, String> },
    /// Two bytes to a glyph.
    Composite,
    /// The string is text in a well-known encoding.
    Encoded(&'static Encoding),
}

impl Default for Kind {
    fn default() -> Self {
        let base = pdf_encoding::Encoding::WinAnsiEncoding;
        Self::Simple { base, differences: HashMap::default() }
    }
}

impl Font {
    pub fn new(dict: &Dict, budget: &Budget) -> Result<Self, LimitExceeded> {
        let mut font = Self::default();
        if let Some(map) = dict.get::<Stream>(TO_UNICODE) {
            let map = stream::data(&map, budget)?.unwrap_or_default();
            // A map takes several times its size in memory.
            budget.spend(PDF_CONTENT, 4 * map.len() as u64)?;
            font.to_unicode = CMap::parse(&map, |_| None);
        }
        if dict.get::<Name>(SUBTYPE).as_deref() == Some(b"Type0") {
            font.read_composite(dict, budget)?;
        } else {
            font.read_simple(dict);
        }
        budget.spend(PDF_CONTENT, (dict.data().len() + 8 * font.widths.len()) as u64)?;
        Ok(font)
    }

    fn read_simple(&mut self, dict: &Dict) {
        let name = dict.get::<Name>(BASE_FONT);
        let is_named = |part| name.as_ref().is_some_and(|name| name.as_str().contains(part));
        let details = dict.get::<Dict>(ENCODING).unwrap_or_default();
        let base = match dict.get::<Name>(ENCODING).or(details.get(BASE_ENCODING)).as_deref() {
            Some(b"MacRomanEncoding") => pdf_encoding::Encoding::MacRomanEncoding,
            Some(b"WinAnsiEncoding") => pdf_encoding::Encoding::WinAnsiEncoding,
            _ if is_named("Symbol") => pdf_encoding::Encoding::AdobeSymbol,
            _ if is_named("Dingbats") => pdf_encoding::Encoding::AdobeZdingbat,
            _ if dict.get::<Name>(SUBTYPE).as_deref() == Some(b"Type1") => {
                pdf_encoding::Encoding::AdobeStandard
            }
            _ => pdf_encoding::Encoding::WinAnsiEncoding,
        };
        let (mut differences, mut code) = (HashMap::default(), 0_u8);
        for entry in details.get::<Array>(DIFFERENCES).unwrap_or_default().iter().take(512) {
            match entry {
                Object::Name(glyph) => {
                    differences.extend(letters_of_glyph(glyph.as_str()).map(|it| (code, it)));
                    code = code.wrapping_add(1);
                }
                other => code = other.into_u8().unwrap_or(code),
            }
        }
        self.kind = Kind::Simple { base, differences };

        let unit = dict.get::<[f64; 6]>(FONT_MATRIX).map_or(0.001, |matrix| matrix[0]);
        let codes = u32::from(dict.get::<u8>(FIRST_CHAR).unwrap_or(0))..256;
        let widths = codes.zip(dict.get::<Array>(WIDTHS).unwrap_or_default().iter::<f64>());
        self.widths = widths.map(|(code, width)| (code, code, width * unit)).collect();
        self.other_width = is_named("Courier").then_some(0.6);
    }

    fn read_composite(&mut self, dict: &Dict, budget: &Budget) -> Result<(), LimitExceeded> {
        let map = dict.get::<Name>(ENCODING);
        let set =
            map.and_then(|map| CHARACTER_SETS.iter().find(|set| map.as_str().contains(set.0)));
        self.kind = set.map_or(Kind::Composite, |set| Kind::Encoded(set.1));

        let descendants = dict.get::<Array>(DESCENDANT_FONTS).unwrap_or_default();
        let glyphs = descendants.iter::<Dict>().next().unwrap_or_default();
        self.other_width = Some(glyphs.get::<f64>(DW).unwrap_or(1000.0) / 1000.0);
        let widths = glyphs.get::<Array>(W).unwrap_or_default();
        budget.spend(PDF_CONTENT, widths.data().len() as u64)?;
        let mut entries = widths.iter::<Object>();
        while let Some(first) = entries.next().and_then(Object::into_u16).map(u32::from)
            && self.widths.len() <= usize::from(u16::MAX)
        {
            match entries.next() {
                Some(Object::Array(each)) => {
                    let each = (first..=u16::MAX.into()).zip(each.iter::<f64>());
                    self.widths.extend(each.map(|(code, width)| (code, code, width / 1000.0)));
                }
                Some(Object::Number(last)) => {
                    let width = entries.next().and_then(Object::into_f32).unwrap_or_default();
                    self.widths.push((first, last.as_i64() as u32, f64::from(width) / 1000.0));
                }
                _ => break,
            }
        }
        self.widths.sort_by_key(|range| range.0);
        Ok(())
    }

    pub fn each_glyph(&mut self, string: &[u8], mut show: impl FnMut(Glyph)) {
        let size = match self.kind {
            Kind::Simple { .. } => 1,
            Kind::Composite => 2,
            Kind::Encoded(encoding) => {
                for letter in encoding.decode_without_bom_handling(string).0.chars() {
                    let width = if letter.is_ascii() { USUAL_WIDTH } else { 1.0 };
                    show(Glyph {
                        letters: letter.encode_utf8(&mut [0; 4]),
                        width,
                        is_space: false,
                    });
                }
                return;
            }
        };
        for bytes in string.chunks_exact(size) {
            let code = bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
            let (letters, width) = match self.known.get(&code) {
                Some(known) => known,
                None => {
                    let glyph = (self.letters(code).unwrap_or_default().into(), self.width(code));
                    &*self.known.entry(code).or_insert(glyph)
                }
            };
            show(Glyph { letters, width: *width, is_space: bytes == b" " });
        }
    }

    fn letters(&self, code: u32) -> Option<String> {
        let mapped = self.to_unicode.as_ref().and_then(|map| map.lookup_bf_string(code));
        let letters = match (mapped, &self.kind) {
            (Some(BfString::Char(letter)), _) if letter != '\0' => letter.to_string(),
            (Some(BfString::String(letters)), _) => letters,
            (_, Kind::Simple { base, differences }) => match differences.get(&(code as u8)) {
                Some(letters) => letters.clone(),
                None => tex_ligature(code)
                    .map(str::to_owned)
                    .or_else(|| Some(base.forward_map()?.get(code as u8)?.to_string()))?,
            },
            _ => return None,
        };
        Some(letters.chars().take(LONGEST_LIGATURE).map(plain_letter).collect())
    }

    fn width(&self, code: u32) -> f64 {
        let before = &self.widths[..self.widths.partition_point(|range| range.0 <= code)];
        let listed = before.last().filter(|range| code <= range.1).map(|range| range.2);
        listed.or(self.other_width).unwrap_or(USUAL_WIDTH)
    }
}

/// In letters. An Arabic one has 18.
const LONGEST_LIGATURE: usize = 32;

/// Encoding tables give a space and a hyphen their rarer meanings.
fn plain_letter(letter: char) -> char {
    match letter {
        '\u{a0}' => ' ',
        '\u{ad}' => '-',
        _ => letter,
    }
}

/// TeX's fonts name their glyphs only inside the font program, and no encoding uses these codes.
fn tex_ligature(code: u32) -> Option<&'static str> {
    ["ff", "fi", "fl", "ffi", "ffl"].get(code.checked_sub(11)? as usize).copied()
}

/// By the rules of the Adobe Glyph List, under which `f_i.alt` is "fi".
fn letters_of_glyph(name: &str) -> Option<String> {
    let letters = |part: &str| {
        let listed = pdf_encoding::glyphname_to_unicode(part).map(str::to_owned);
        listed.or_else(|| {
            let digits = part.strip_prefix("uni").or_else(|| part.strip_prefix('u'))?;
            Some(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?.to_string())
        })
    };
    name.split('.').next()?.split('_').take(LONGEST_LIGATURE).map(letters).collect()
}
