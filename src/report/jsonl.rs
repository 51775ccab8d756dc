//! The record as JSON lines.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::Renderer;
use super::text::{has_hidden, is_hidden};
use crate::record::{Record, SCHEMA, Summary};

pub struct Jsonl<W> {
    out: W,
    line: Vec<u8>,
}

#[derive(Serialize)]
struct Line<'a, T> {
    schema: u32,
    r#type: &'static str,
    #[serde(flatten)]
    body: &'a T,
}

impl<W: Write> Jsonl<W> {
    pub fn new(out: W) -> Self {
        Self { out, line: Vec::new() }
    }

    fn write(&mut self, r#type: &'static str, body: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        json_line(&mut self.line, &Line { schema: SCHEMA, r#type, body })?;
        self.out.write_all(&self.line)
    }
}

impl<W: Write> Renderer for Jsonl<W> {
    fn item(&mut self, record: &Record) -> io::Result<()> {
        self.write("item", record)
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.write("summary", summary)?;
        self.out.flush()
    }
}

/// Appends one line of JSON that is safe to show in a terminal.
pub fn json_line(line: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *line, EscapeHidden))?;
    line.push(b'\n');
    Ok(())
}

/// Escapes the hidden characters that JSON allows raw. A parser gets the same text back, and a
/// terminal that shows the line cannot be steered by it.
struct EscapeHidden;

impl Formatter for EscapeHidden {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        if has_hidden(text) {
            while let Some((at, c)) = text.char_indices().find(|&(_, c)| is_hidden(c)) {
                out.write_all(&text.as_bytes()[..at])?;
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}")?;
                }
                text = &text[at + c.len_utf8()..];
            }
        }
        out.write_all(text.as_bytes())
    }
}
