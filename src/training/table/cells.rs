//! The text of a table's cells, by column. Most cells of a feature table are `0` or absent, and
//! those take no memory.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Fault, some_of};

/// A table whose cells have not been interpreted yet.
#[derive(Default)]
pub struct Cells {
    pub columns: Vec<Column>,
    /// The line of the file on which each row starts.
    pub lines: Vec<u64>,
    /// Rows list the features they have, so a feature without a column is known to be absent.
    pub lists_features: bool,
}

/// One column.
pub struct Column {
    pub name: String,
    /// Describes the row, as a hash or a date beside a list of features does.
    pub is_metadata: bool,
    /// The distinct cells. The first is that of every row that `filled` leaves out, if there is one.
    pub values: Vec<String>,
    /// Row and position in `values` of each other cell, in row order.
    pub filled: Vec<(u32, u32)>,
    positions: HashMap<String, u32>,
}

impl Column {
    /// A column whose cells are `usual` until they are set.
    pub fn new(name: &str, usual: &str) -> Self {
        Self {
            name: name.trim().to_owned(),
            is_metadata: false,
            values: vec![usual.to_owned()],
            filled: Vec::new(),
            positions: HashMap::default(),
        }
    }

    /// Sets the cell of a row that follows all rows set so far.
    pub fn push(&mut self, row: usize, cell: &str) {
        let cell = cell.trim();
        if cell == self.values[0]
            || self.filled.last().is_some_and(|&(last, _)| last as usize == row)
        {
            return;
        }
        let position = self.positions.get(cell).copied().unwrap_or_else(|| {
            let position = self.values.len() as u32;
            self.values.push(cell.to_owned());
            self.positions.insert(cell.to_owned(), position);
            position
        });
        self.filled.push((row as u32, position));
    }

    /// How many of `rows` rows are unknown without saying so, as a JSON object that lacks a field is.
    pub fn absent(&self, rows: usize) -> usize {
        if is_missing(&self.values[0]) { rows - self.filled.len() } else { 0 }
    }

    /// The cell of every row.
    pub fn texts(&self, rows: usize) -> Vec<&str> {
        let mut texts = vec![self.values[0].as_str(); rows];
        for &(row, value) in &self.filled {
            texts[row as usize] = &self.values[value as usize];
        }
        texts
    }
}

impl Cells {
    /// The column that a user means by a name, a number, `first` or `last`.
    pub fn find(&self, wanted: &str) -> Result<usize, Fault> {
        let exact = self.columns.iter().position(|column| column.name == wanted.trim());
        let named =
            exact.or_else(|| self.columns.iter().position(|it| same_name(&it.name, wanted)));
        named.or_else(|| position(wanted, self.columns.len())).ok_or_else(|| self.lacks(wanted))
    }

    /// The error for a column that is not there.
    pub fn lacks(&self, wanted: &str) -> Fault {
        let known = some_of(self.columns.iter().map(|column| &column.name));
        Fault::NoSuchColumn { wanted: wanted.to_owned(), known }
    }
}

/// The column that a number, `first` or `last` stands for.
pub fn position(wanted: &str, width: usize) -> Option<usize> {
    let number = match wanted.to_ascii_lowercase().as_str() {
        "first" => 1,
        "last" => width,
        number => number.parse().ok()?,
    };
    (1..=width).contains(&number).then(|| number - 1)
}

/// Compares names as people do, with no regard to letter case or to the mark between words.
pub fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.trim().chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

/// The [`heading_key`] of each name. Names that stand side by side and differ only in letter case
/// are different things, and keep their spelling.
pub fn distinct_keys<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut uses = HashMap::<String, usize>::default();
    names.clone().for_each(|name| *uses.entry(heading_key(name)).or_default() += 1);
    let key = |name: &str| Some(heading_key(name)).filter(|key| uses[key] == 1);
    names.map(|name| key(name).unwrap_or_else(|| name.to_owned())).collect()
}

/// What the spellings of one heading share. Letter case counts in the name of a method alone:
/// `A` and `a` are two methods of an obfuscated class.
fn heading_key(name: &str) -> String {
    let member = name.rsplit("::").next().unwrap_or(name).trim();
    let is_qualified = member.matches(['.', '/']).count() > 1 && !member.contains(' ');
    let is_method = member.contains("->") || member.ends_with("()") || is_qualified;
    if is_method { name.to_owned() } else { name.to_lowercase() }
}

/// What the spellings of one class or category share: no letter case, Unicode form or full stop.
pub fn value_key(cell: &str) -> String {
    let key: String = if cell.is_ascii() { cell.to_owned() } else { cell.nfkc().collect() };
    let bare = key.strip_suffix('.').filter(|bare| !bare.is_empty()).unwrap_or(&key);
    bare.to_lowercase()
}

/// Whether a cell says that its value is not known.
pub fn is_missing(cell: &str) -> bool {
    let marks = ["", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"];
    marks.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}
