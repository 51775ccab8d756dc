//! The record as JSON lines.

use std::io::{self, Write};

use serde::Serialize;

use super::Renderer;
use super::text::is_hidden;
use crate::lanes;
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
///
/// It escapes the hidden characters that JSON allows raw, so a parser gets the same text back.
pub fn json_line(line: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    let start = line.len();
    serde_json::to_writer(&mut *line, value)?;
    if hidden_places(&line[start..]).next().is_some() {
        let (raw, mut copied) = (line.split_off(start), 0);
        for (at, hidden) in hidden_places(&raw) {
            line.extend_from_slice(&raw[copied..at]);
            for unit in hidden.encode_utf16(&mut [0; 2]) {
                write!(line, "\\u{unit:04x}")?;
            }
            copied = at + hidden.len_utf8();
        }
        line.extend_from_slice(&raw[copied..]);
    }
    line.push(b'\n');
    Ok(())
}

/// JSON has already escaped the control characters below the space.
fn hidden_places(json: &[u8]) -> impl Iterator<Item = (usize, char)> {
    let starts = lanes::ends(json, |block| block.simd_eq(0x7f) | lanes::within(block, 0xc0, 0xff));
    starts.filter_map(|at| {
        let character =
            json[at..json.len().min(at + 4)].utf8_chunks().next()?.valid().chars().next();
        Some((at, character.filter(|&it| is_hidden(it))?))
    })
}
