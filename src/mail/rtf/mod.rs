//! Reads the text of RTF, and recovers the HTML or plain text that Outlook wrapped in it (MS-OXRTFEX).
//!
//! What was written as RTF becomes HTML too, so that the targets of its links survive.

mod tokens;

use encoding_rs::{Encoding, WINDOWS_1252};
use foldhash::HashMap;

pub(crate) use self::tokens::{Token, Tokens};
use super::charset::of_code_page;

/// Groups nested deeper than this share one state.
const DEEPEST_GROUP: usize = 256;

pub(crate) enum Body {
    Html(String),
    Plain(String),
}

/// What the RTF was made from.
#[derive(Clone, Copy, PartialEq, Default)]
enum Source {
    Html,
    Plain,
    #[default]
    Rtf,
}

/// Where a group's text goes.
#[derive(Clone, Copy, PartialEq, Default)]
enum Destination {
    #[default]
    Body,
    /// Original markup, kept even where RTF's own text is suppressed.
    HtmlTag,
    FontTable,
    /// What a field does, such as `HYPERLINK "target"`.
    Instruction,
    Ignored,
}

#[derive(Clone, Copy, Default)]
struct Group {
    destination: Destination,
    /// Inside `\htmlrtf`: text that only RTF readers should show.
    suppressed: bool,
    font: i32,
    /// How many characters follow `\u` for readers that lack Unicode.
    fallback_len: usize,
    /// The group opened a link, which ends with it.
    closes_link: bool,
}

#[derive(Default)]
struct Converter {
    source: Source,
    group: Group,
    outer: Vec<Group>,
    untracked_depth: usize,
    code_page: Option<&'static Encoding>,
    fonts: HashMap<i32, &'static Encoding>,
    /// Text not yet decoded, since one character may take several escapes.
    bytes: Vec<u8>,
    high_surrogate: Option<u16>,
    fallback_left: usize,
    instruction: String,
    out: String,
}

pub(crate) fn convert(rtf: &[u8]) -> Body {
    let mut converter = Converter::default();
    converter.group.fallback_len = 1;
    let mut tokens = Tokens(rtf);
    while let Some(token) = tokens.next() {
        match token {
            Token::Open => converter.open_group(),
            Token::Close => converter.close_group(),
            Token::Word(word, number) => {
                converter.flush();
                converter.word(word, number);
            }
            Token::Symbol(symbol) => converter.symbol(symbol, tokens.0),
            Token::Byte(byte) => converter.text(&[byte]),
            Token::Text(text) => converter.text(text),
            Token::Binary(_) => {}
        }
    }
    converter.flush();
    match converter.source {
        Source::Plain => Body::Plain(converter.out),
        Source::Html | Source::Rtf => Body::Html(converter.out),
    }
}

impl Converter {
    fn open_group(&mut self) {
        if self.outer.len() < DEEPEST_GROUP {
            self.outer.push(self.group);
            self.group.closes_link = false;
        } else {
            self.untracked_depth += 1;
        }
    }

    fn close_group(&mut self) {
        self.flush();
        self.fallback_left = 0;
        if self.group.closes_link {
            self.out.push_str("</a>");
            self.group.closes_link = false;
        }
        match self.untracked_depth.checked_sub(1) {
            Some(depth) => self.untracked_depth = depth,
            None => self.group = self.outer.pop().unwrap_or(self.group),
        }
    }

    fn symbol(&mut self, symbol: u8, rest: &[u8]) {
        match symbol {
            b'\\' | b'{' | b'}' => self.text(&[symbol]),
            b'~' => self.character('\u{a0}'),
            b'_' => self.text(b"-"),
            b'\r' | b'\n' => self.line_break(),
            // Marks a group that a reader may skip. These hold markup, a field or a text box.
            b'*' if !["\\htmltag", "\\fldinst", "\\shpinst"]
                .iter()
                .any(|word| rest.trim_ascii_start().starts_with(word.as_bytes())) =>
            {
                self.flush();
                self.group.destination = Destination::Ignored;
            }
            _ => {}
        }
    }

    fn word(&mut self, word: &[u8], number: Option<i32>) {
        if self.group.destination == Destination::Ignored {
            return;
        }
        match (word, number) {
            (b"fromhtml", _) => self.source = Source::Html,
            (b"fromtext", _) => self.source = Source::Plain,
            (b"ansicpg", Some(page)) => self.code_page = of_code_page(page as u64),
            (b"htmlrtf", _) => self.group.suppressed = number != Some(0),
            (b"htmltag", _) => self.group.destination = Destination::HtmlTag,
            (b"fonttbl", _) => self.group.destination = Destination::FontTable,
            (b"fldinst", _) => {
                self.instruction.clear();
                self.group.destination = Destination::Instruction;
            }
            (b"fldrslt", _) => self.open_link(),
            (
                b"colortbl" | b"stylesheet" | b"info" | b"pict" | b"pntext" | b"sp" | b"objdata",
                _,
            ) => {
                self.group.destination = Destination::Ignored;
            }
            (b"f", Some(font)) => self.group.font = font,
            (b"fcharset", Some(charset)) => {
                self.fonts.extend(charset_encoding(charset).map(|found| (self.group.font, found)));
            }
            (b"uc", Some(len)) => self.group.fallback_len = len.max(0) as usize,
            (b"u", Some(unit)) => self.utf16_unit(unit as u16),
            (b"par" | b"line" | b"row", _) => self.line_break(),
            (b"tab" | b"cell", _) => self.character('\t'),
            (b"lquote", _) => self.character('‘'),
            (b"rquote", _) => self.character('’'),
            (b"ldblquote", _) => self.character('“'),
            (b"rdblquote", _) => self.character('”'),
            (b"bullet", _) => self.character('•'),
            (b"endash", _) => self.character('–'),
            (b"emdash", _) => self.character('—'),
            _ => {}
        }
    }

    fn open_link(&mut self) {
        let instruction = std::mem::take(&mut self.instruction);
        let Some(target) = instruction.trim().strip_prefix("HYPERLINK") else { return };
        if self.source == Source::Rtf {
            let target = target.split('"').nth(1).unwrap_or(target).trim();
            self.out.extend(["<a href=\"", &target.replace('&', "&amp;"), "\">"]);
            self.group.closes_link = true;
        }
    }

    fn is_shown(&self) -> bool {
        match self.group.destination {
            Destination::Body | Destination::Instruction => !self.group.suppressed,
            Destination::HtmlTag => true,
            Destination::FontTable | Destination::Ignored => false,
        }
    }

    fn text(&mut self, text: &[u8]) {
        let skipped = self.fallback_left.min(text.len());
        self.fallback_left -= skipped;
        if self.is_shown() {
            self.bytes.extend_from_slice(&text[skipped..]);
        }
    }

    fn utf16_unit(&mut self, unit: u16) {
        self.fallback_left = self.group.fallback_len;
        if (0xD800..0xDC00).contains(&unit) {
            self.high_surrogate = Some(unit);
        } else {
            let units = self.high_surrogate.take().into_iter().chain([unit]);
            char::decode_utf16(units).flatten().for_each(|character| self.character(character));
        }
    }

    fn character(&mut self, character: char) {
        self.flush();
        self.write(character.encode_utf8(&mut [0; 4]));
    }

    fn line_break(&mut self) {
        self.flush();
        if self.is_shown() {
            self.out.push_str(if self.source == Source::Rtf { "<br>\r\n" } else { "\r\n" });
        }
    }

    fn flush(&mut self) {
        if self.bytes.is_empty() {
            return;
        }
        let mut bytes = std::mem::take(&mut self.bytes);
        let font = self.fonts.get(&self.group.font).copied();
        let font = font.filter(|_| self.group.destination != Destination::HtmlTag);
        let encoding = font.or(self.code_page).unwrap_or(WINDOWS_1252);
        self.write(&encoding.decode_without_bom_handling(&bytes).0);
        bytes.clear();
        self.bytes = bytes;
    }

    fn write(&mut self, text: &str) {
        match (self.group.destination, self.source) {
            _ if !self.is_shown() => {}
            (Destination::Instruction, _) => self.instruction.push_str(text),
            (Destination::Body, Source::Rtf) => {
                self.out.push_str(&text.replace('&', "&amp;").replace('<', "&lt;"));
            }
            _ => self.out.push_str(text),
        }
    }
}

/// The encoding that a font's `\fcharset` names.
fn charset_encoding(charset: i32) -> Option<&'static Encoding> {
    of_code_page(match charset {
        0 => 1252,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
