//! From cells to labels and numeric features. Nothing here learns from the values, so encoding a
//! table before it is split tells a model nothing about its test rows.

use std::collections::BTreeMap;
use std::path::Path;

use super::cells::{Cells, Column, is_missing, value_key};
use super::numbers::DecimalMark;
use super::{Fault, Layout, choice, labels};
use crate::limits::{self, ABSENT_CELLS};
use crate::training::Example;

/// A text column with more values than this names its rows and does not describe them.
const MOST_CATEGORIES: usize = 100;

/// A feature's name, and its value in each row where that is not 0.
pub struct Feature {
    pub name: String,
    pub values: Vec<(u32, f32)>,
}

/// One table as numbers.
pub struct Encoded {
    pub examples: Vec<Example>,
    pub features: Vec<Feature>,
    pub lists_features: bool,
    /// What the user should know about how the table was read.
    pub notes: Vec<String>,
}

/// Interprets the cells as `layout` says.
pub fn encode(cells: &Cells, layout: &Layout, path: &Path) -> Result<Encoded, Fault> {
    let mark = DecimalMark::of(cells.columns.iter().flat_map(|c| &c.values).map(String::as_str));
    let mut notes = Vec::new();
    let examples = labels::examples(cells, layout, mark, path, &mut notes)?;
    let mut features = Vec::new();
    let columns = choice::feature_columns(cells, layout)?;
    let absent = |column: &&Column| match column.absent(examples.len()) {
        absent if absent > 0 && !holds_flags(column, mark) => absent as u64,
        _ => 0,
    };
    ABSENT_CELLS.check(columns.iter().map(absent).sum())?;
    for column in columns {
        match numbers(column, mark, &cells.lines)? {
            Some(numeric) => features.extend(numeric),
            None => features.extend(categories(column, &examples, &mut notes)),
        }
        limits::TABLE_COLUMNS.check(features.len() as u64)?;
    }
    notes.iter_mut().for_each(|note| note.insert_str(0, &format!("{}: ", path.display())));
    Ok(Encoded { examples, features, lists_features: cells.lists_features, notes })
}

/// Whether every cell that is known is 0 or 1.
fn holds_flags(column: &Column, mark: DecimalMark) -> bool {
    column.values.iter().all(|text| is_missing(text) || matches!(mark.read(text), Some(0.0 | 1.0)))
}

/// The features of a column of numbers, or nothing if it holds text.
///
/// A missing cell counts as 0. Unless the column is of 0 and 1, a second feature marks such cells.
fn numbers(
    column: &Column,
    mark: DecimalMark,
    lines: &[u64],
) -> Result<Option<Vec<Feature>>, Fault> {
    let numbers: Vec<Option<f32>> = column.values.iter().map(|text| mark.read(text)).collect();
    let (mut values, mut texts, mut missing) = (Vec::new(), Vec::new(), column.absent(lines.len()));
    for &(row, value) in &column.filled {
        match numbers[value as usize] {
            Some(0.0) => {}
            Some(number) => values.push((row, number)),
            None if is_missing(&column.values[value as usize]) => missing += 1,
            None => texts.push((row, value)),
        }
    }
    if let Some(&(row, value)) = texts.first() {
        // One slip in a column of numbers must not turn it into categories.
        return if texts.len() * 10 > lines.len() - missing {
            Ok(None)
        } else {
            let value = column.values[value as usize].clone();
            Err(Fault::NotANumber { line: lines[row as usize], column: column.name.clone(), value })
        };
    }
    let mut features = vec![Feature { name: column.name.clone(), values }];
    if missing > 0 && !holds_flags(column, mark) {
        let rows = (0..).zip(column.texts(lines.len())).filter(|(_, text)| is_missing(text));
        let values = rows.map(|(row, _)| (row, 1.0)).collect();
        features.push(Feature { name: format!("{} is missing", column.name), values });
    }
    Ok(Some(features))
}

/// One feature for each value of a text column.
fn categories(column: &Column, examples: &[Example], notes: &mut Vec<String>) -> Vec<Feature> {
    let mut rows = BTreeMap::<String, Vec<(u32, f32)>>::new();
    for (row, text) in (0..).zip(column.texts(examples.len())) {
        let category = if is_missing(text) { "?".to_owned() } else { value_key(text) };
        rows.entry(category).or_default().push((row, 1.0));
    }
    let name = &column.name;
    if rows.len() > MOST_CATEGORIES.min(examples.len() / 2) {
        notes.push(format!(
            "column {name:?} is left out: its {} values look like identifiers",
            rows.len()
        ));
        return Vec::new();
    }
    let class = |&(row, _): &(u32, f32)| examples[row as usize].positive;
    if rows.len() > 1
        && rows.values().all(|rows| rows.iter().all(|row| class(row) == class(&rows[0])))
    {
        notes.push(format!("column {name:?} gives the label away; --ignore leaves it out"));
    }
    let feature = |(category, values)| Feature { name: format!("{name}={category}"), values };
    rows.into_iter().map(feature).collect()
}
