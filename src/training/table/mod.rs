//! Labelled tables as people save them: delimited text or JSON Lines, plain or gzipped.

mod cells;
mod choice;
mod delimited;
mod encode;
mod json_rows;
mod labels;
mod numbers;
mod pool;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use serde::Deserialize;

use super::FeatureTable;
use crate::limits::{self, LimitExceeded};

/// What the columns of a table are for. A column is given by its name in any letter case, by its
/// number counted from 1, or as `first` or `last`.
#[derive(Debug, Clone, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Layout {
    /// The column that holds the class: a name, a number counted from 1, `first` or `last`
    #[arg(long, value_name = "COLUMN", default_value = "label")]
    pub label: String,
    /// The class to detect; every other value is negative
    #[arg(long, value_name = "VALUE", required = true)]
    pub positive: Vec<String>,
    /// Use only these columns: names, numbers, patterns with *, or permissions, intents or apis
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Leave out these columns, such as identifiers and columns that give the label away
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Rows with one value in this column, such as versions of a package, count as duplicates
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// The column that names each row's source [default: the file]
    #[arg(long, value_name = "COLUMN")]
    pub source: Option<String>,
    /// The column that dates each row, year first
    #[arg(long, value_name = "COLUMN")]
    pub date: Option<String>,
}

impl Layout {
    /// Whether the positive class is the harmless one, as in the CIL paper.
    fn detects_benign(&self) -> bool {
        let harmless = ["benign", "b", "goodware", "clean", "0", "false"];
        self.positive.iter().any(|class| harmless.contains(&class.to_lowercase().as_str()))
    }
}

/// A table could not be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct TableError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a table.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("not a text table; save it as CSV or JSON Lines")]
    NotText,
    #[error("no rows with columns separated by commas, semicolons, tabs or bars")]
    NoRows,
    #[error("line {line} is ragged: it has {found} cells and the table has {expected} columns")]
    Ragged { line: u64, found: usize, expected: usize },
    #[error("line {line} is not a JSON object: {cause}")]
    Json { line: u64, cause: String },
    #[error("no column {wanted:?}; the columns are {known}")]
    NoSuchColumn { wanted: String, known: String },
    #[error("two columns are named {0:?}")]
    RepeatedColumn(String),
    #[error("line {line} has no label")]
    NoLabel { line: u64 },
    #[error(
        "line {line}: {value:?} in column {column:?} is not a number, unlike most of that column; \
         correct it, or leave the column out with --ignore"
    )]
    NotANumber { line: u64, column: String, value: String },
    #[error("line {line}: {value:?} is not a date that begins with the year, such as 2024-03-01")]
    NotADate { line: u64, value: String },
    #[error("no feature column is left, or none that the other tables have too")]
    NoFeatures,
}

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
    let bytes = contents(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        Err(Fault::NotText)
    } else if text.trim_start().starts_with('{') {
        json_rows::read(&text)
    } else {
        delimited::read(&text, &layout.label)
    }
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

/// The first few of some names, for a message.
fn some_of<Name: AsRef<str>>(names: impl IntoIterator<Item = Name>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let quoted = |name: Name| format!("{:?}", name.as_ref().chars().take(60).collect::<String>());
    let shown = names.by_ref().take(SHOWN).map(quoted).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
