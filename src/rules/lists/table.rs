//! Delimited text whose header names a column of indicators.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::columns::Columns;
use super::entry::{Entry, Kind};
use super::reading::{Omission, Reading, is_comment, lines};
use crate::rules::error::RuleError;

pub const DELIMITERS: [u8; 4] = [b'\t', b',', b';', b'|'];
/// How far down a header is looked for, below a title or a feed's terms of use.
const HEADER_REACH: usize = 60;

pub struct Header {
    line: usize,
    /// Where the text after it starts.
    end: usize,
    delimiter: u8,
    names: Vec<String>,
    columns: Columns,
}

impl Header {
    /// The header may stand in a comment, as in the feeds of abuse.ch.
    pub fn find(text: &str) -> Option<Self> {
        let top: Vec<_> = lines(text).take(2 * HEADER_REACH).collect();
        let is_data = |line: &&str| !is_comment(line) && line.contains(char::is_alphanumeric);
        for (place, &(number, line)) in top.iter().enumerate().take(HEADER_REACH) {
            for delimiter in DELIMITERS {
                let names = cells(line.trim_start_matches(['#', ' ']), delimiter);
                let is_entry = |cell: &String| Entry::parse(cell, Kind::Any).is_some();
                if names.len() < 2 || names.iter().any(is_entry) {
                    continue;
                }
                let below = top[place + 1..].iter().map(|&(_, line)| line).filter(is_data);
                let sample: Vec<_> = below.map(|line| cells(line, delimiter)).collect();
                let fits = match is_comment(line) {
                    true => sample.first().is_some_and(|row| row.len() == names.len()),
                    false => sample.iter().any(|row| row.len() > 1),
                };
                // A title, or a row that groups the columns, may look like a header too.
                let is_above_header = || {
                    sample.split_first().is_some_and(|(next, rest)| {
                        !next.iter().any(is_entry) && Columns::of(next, rest).is_some()
                    })
                };
                if let Some(columns) =
                    Columns::of(&names, &sample).filter(|_| fits && !is_above_header())
                {
                    let end = line.as_ptr().addr() - text.as_ptr().addr() + line.len();
                    return Some(Self { line: number, end, delimiter, names, columns });
                }
            }
            // Below an entry, nothing is a header.
            if !is_comment(line) && Entry::parse(line, Kind::Any).is_some() {
                break;
            }
        }
        None
    }
}

pub fn read(text: &str, header: &Header, reading: &mut Reading) -> Result<(), RuleError> {
    for (number, line) in lines(text).take(header.line - 1) {
        if !is_comment(line) && line.contains(char::is_alphanumeric) {
            reading.line = Some(number);
            reading.leave_out(Omission::Title, line);
        }
    }
    let body = tight(&text[header.end..]);
    let mut reader = builder(header.delimiter).from_reader(body.as_bytes());
    let (mut record, mut line, mut counted) = (StringRecord::new(), header.line, 0);
    while reader.read_record(&mut record).map_err(|error| reading.syntax_error(line, error))? {
        let end = reader.position().byte() as usize;
        let written = body[counted..end].trim_start_matches(['\r', '\n']);
        line += line_ends(&body, counted..end - written.len());
        reading.line = Some(line);
        line += line_ends(&body, end - written.len()..end);
        counted = end;
        // An open quote takes every later row into one cell.
        if written.trim_end().contains(['\r', '\n']) && written.matches('"').count() % 2 == 1 {
            return Err(
                reading.syntax_error(reading.line.unwrap_or(line), "a quote is never closed")
            );
        }
        let cells: Vec<&str> = record.iter().collect();
        // A cell may start with `#` too.
        let is_comment =
            is_comment(written) && (written.starts_with("# ") || cells.len() != header.names.len());
        if !is_comment && cells != header.names && cells.iter().any(|cell| !cell.is_empty()) {
            header.columns.read(None, &cells, written.trim_end(), reading)?;
        }
    }
    Ok(())
}

/// How many lines end within a range of the text.
fn line_ends(text: &str, range: std::ops::Range<usize>) -> usize {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\r', b'\n', &bytes[range.clone()]);
    ends.filter(|at| !bytes[range.start + at..].starts_with(b"\r\n")).count()
}

/// The cells of one line.
pub fn cells(line: &str, delimiter: u8) -> Vec<String> {
    if !line.contains('"') {
        return line.split(char::from(delimiter)).map(|cell| cell.trim().to_owned()).collect();
    }
    let line = tight(line);
    let record = builder(delimiter).from_reader(line.as_bytes()).into_records().next();
    record.and_then(Result::ok).iter().flatten().map(str::to_owned).collect()
}

fn builder(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    builder
}

/// abuse.ch puts a space before each opening quote, which would make the quote plain text.
fn tight(text: &str) -> Cow<'_, str> {
    if text.contains("\", \"") { text.replace("\", \"", "\",\"").into() } else { text.into() }
}
