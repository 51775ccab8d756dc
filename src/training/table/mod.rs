//! Labelled tables as people save them: delimited text or JSON Lines, plain or gzipped.

mod cells;
mod choice;
mod delimited;
mod encode;
mod error;
mod json_rows;
mod labels;
mod layout;
mod numbers;
mod pool;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

pub(super) use self::cells::value_key;
use self::error::some_of;
pub use self::error::{Fault, TableError};
pub(super) use self::labels::day;
pub use self::layout::Layout;
use super::FeatureTable;
use crate::limits;

/// Reads tables into one dataset. Several tables are joined on the columns that all of them have.
pub fn read(tables: &[(PathBuf, Layout)]) -> Result<FeatureTable, TableError> {
    let mut pool = pool::Pool::default();
    for (path, layout) in tables {
        let encoded = cells(path, layout).and_then(|cells| encode::encode(&cells, layout, path));
        encoded
            .and_then(|table| pool.add(table))
            .map_err(|fault| TableError { path: path.clone(), fault })?;
    }
    Ok(pool.into_table(tables.iter().any(|(_, layout)| layout.detects_benign())))
}

fn cells(path: &Path, layout: &Layout) -> Result<cells::Cells, Fault> {
    let text = text(path)?;
    if text.trim_start().starts_with('{') {
        json_rows::read(&text)
    } else {
        delimited::read(&text, &layout.label)
    }
}

/// The text of a file, plain or gzipped.
pub(super) fn text(path: &Path) -> Result<String, Fault> {
    let text = encoding_rs::UTF_8.decode(&contents(path)?).0.into_owned();
    if text.contains('\0') { Err(Fault::NotText) } else { Ok(text) }
}

fn contents(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut file = BufReader::new(File::open(path)?);
    let gzipped = file.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    let reader: Box<dyn Read> =
        if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    reader.take(limits::TABLE_SIZE.most + 1).read_to_end(&mut bytes)?;
    limits::TABLE_SIZE.check(bytes.len() as u64)?;
    Ok(bytes)
}
