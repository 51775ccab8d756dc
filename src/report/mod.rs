//! Renders records for people and for other programs.
//!
//! Every renderer streams, so that memory does not grow with the scan, and treats all text in a
//! record as hostile.

mod jsonl;
mod style;
mod table;
pub mod text;
mod wording;

use std::io::{self, Write};
use std::path::Path;

use crate::record::{Record, Summary};

/// A form of output.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Flagged and unread items with their main reason, then a summary
    #[default]
    Table,
    /// One JSON line for each item, then a summary line
    Jsonl,
}

impl Format {
    /// The format that a file's extension stands for, in any letter case.
    pub fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "txt" => Some(Self::Table),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            _ => None,
        }
    }
}

/// Choices for the formats that are read in a terminal.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// List benign items too.
    pub all: bool,
    /// Use ANSI colours.
    pub colour: bool,
    /// The columns to fit. Without it nothing is shortened.
    pub width: Option<usize>,
}

/// Takes records one at a time, then the summary.
pub trait Renderer {
    /// Writes one record.
    fn item(&mut self, record: &Record) -> io::Result<()>;

    /// Ends the output and flushes it.
    fn finish(&mut self, summary: &Summary) -> io::Result<()>;
}

/// A renderer that writes `format` to `out`. It makes many small writes, so buffer `out`.
pub fn renderer<'a>(
    format: Format,
    out: Box<dyn Write + 'a>,
    options: Options,
) -> Box<dyn Renderer + 'a> {
    match format {
        Format::Table => Box::new(table::Table::new(out, options)),
        Format::Jsonl => Box::new(jsonl::Jsonl::new(out)),
    }
}
