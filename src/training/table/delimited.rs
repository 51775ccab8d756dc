//! CSV and its relatives: finds the separator, the first row below any title, and the header.

use csv::{Reader, ReaderBuilder, StringRecord};
use foldhash::HashMap;

use super::Fault;
use super::cells::{Cells, Column, position, same_name};
use super::numbers::is_number;
use crate::limits;

/// The comma comes last because files with another separator use it inside numbers.
const SEPARATORS: [u8; 4] = *b"\t;|,";

/// The rows from which the separator and the header are judged.
const SAMPLE_ROWS: usize = 100;

/// Reads delimited text. `label` helps to tell a header from a row of data.
pub fn read(text: &str, label: &str) -> Result<Cells, Fault> {
    let samples = SEPARATORS.into_iter().rev().filter_map(|separator| Sample::of(text, separator));
    let sample = samples.max_by_key(|sample| sample.regular_rows).ok_or(Fault::NoRows)?;
    let (titles, rows) = sample.rows.split_at(sample.title_rows(label));
    let first = rows.first().ok_or(Fault::NoRows)?;
    // A separator at the end of every line makes no column.
    let width = rows.iter().map(used_width).max().unwrap_or(0).min(first.len());
    limits::TABLE_COLUMNS.check(width as u64)?;

    let has_header = is_header(rows, label, width);
    let column = |at: usize| match first[at].trim() {
        name if has_header && !name.is_empty() => Column::new(name, "0"),
        // Data frames write their row numbers first, under no name.
        _ => {
            let mut column = Column::new(&format!("column {}", at + 1), "0");
            column.is_metadata = has_header && at == 0;
            column
        }
    };
    let mut cells = Cells { columns: (0..width).map(column).collect(), ..Cells::default() };

    let mut reader = reader(text, sample.separator);
    let mut record = StringRecord::new();
    let mut to_skip = titles.len() + usize::from(has_header);
    while reader.read_record(&mut record)? {
        let used = used_width(&record);
        let line = record.position().map_or(0, csv::Position::line);
        if used == 0 {
            continue;
        } else if to_skip > 0 {
            to_skip -= 1;
            continue;
        } else if used > width || record.len() < width {
            return Err(Fault::Ragged { line, found: record.len(), expected: width });
        }
        let row = cells.lines.len();
        cells.lines.push(line);
        for (column, cell) in cells.columns.iter_mut().zip(&record).filter(|(_, cell)| *cell != "0")
        {
            column.push(row, cell);
        }
    }
    Ok(cells)
}

/// The first rows that are not empty, as one separator splits them.
struct Sample {
    separator: u8,
    rows: Vec<StringRecord>,
    /// The most common number of cells, and how many rows have it.
    width: usize,
    regular_rows: usize,
}

impl Sample {
    fn of(text: &str, separator: u8) -> Option<Self> {
        let records = reader(text, separator).into_records().map_while(Result::ok);
        let rows: Vec<_> = records.filter(|row| used_width(row) > 0).take(SAMPLE_ROWS).collect();
        let mut counts = HashMap::<usize, usize>::default();
        for row in rows.iter().filter(|row| row.len() > 1) {
            *counts.entry(row.len()).or_default() += 1;
        }
        let (regular_rows, width) = counts.into_iter().map(|(width, rows)| (rows, width)).max()?;
        Some(Self { separator, rows, width, regular_rows })
    }

    /// How many rows stand above the table. A title fills few cells.
    fn title_rows(&self, label: &str) -> usize {
        let filled = |row: &StringRecord| row.iter().filter(|cell| !cell.trim().is_empty()).count();
        let header = self.rows.iter().position(|row| filled(row) > 1 && names(row, label));
        header.unwrap_or_else(|| {
            self.rows.iter().take_while(|row| filled(row) * 2 <= self.width).count()
        })
    }
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The number of cells up to the last that is not empty.
fn used_width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

fn names(row: &StringRecord, label: &str) -> bool {
    position(label, usize::MAX).is_none() && row.iter().any(|cell| same_name(cell, label))
}

/// Whether the first of `rows` names the columns.
fn is_header(rows: &[StringRecord], label: &str, width: usize) -> bool {
    let ([first, below @ ..], Some(label)) = (rows, position(label, width)) else {
        return true;
    };
    let counts_columns =
        width > 2 && first.iter().zip(0..).all(|(cell, at)| cell.parse() == Ok(at));
    let class = first[label].trim();
    let recurs = below.iter().any(|row| row.get(label).is_some_and(|cell| same_name(cell, class)));
    let holds_numbers = first.iter().any(is_number);
    counts_columns || !(recurs || holds_numbers)
}
