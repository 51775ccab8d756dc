//! What a table says about each row apart from its features: class, source, group and date.

use std::collections::BTreeSet;
use std::path::Path;

use super::cells::{Cells, is_missing, value_key};
use super::numbers::DecimalMark;
use super::{Fault, Layout, some_of};
use crate::training::Example;

pub fn examples(
    cells: &Cells,
    layout: &Layout,
    mark: DecimalMark,
    path: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<Example>, Fault> {
    let texts = |wanted: &str| Ok(cells.columns[cells.find(wanted)?].texts(cells.lines.len()));
    let optional =
        |wanted: &Option<String>| -> Result<_, Fault> { wanted.as_deref().map(texts).transpose() };
    let labels = texts(&layout.label)?;
    let (groups, sources, dates) =
        (optional(&layout.group)?, optional(&layout.source)?, optional(&layout.date)?);

    let class_of = |text: &str| mark.read(text).map_or_else(|| value_key(text), |n| n.to_string());
    let positives: Vec<String> = layout.positive.iter().map(|text| class_of(text.trim())).collect();
    let file = path.display().to_string();
    let mut negatives = BTreeSet::new();
    let mut examples = Vec::with_capacity(labels.len());
    for (row, (label, &line)) in labels.iter().zip(&cells.lines).enumerate() {
        let class = class_of(label);
        let positive = positives.contains(&class);
        if !positive {
            if ["", "?"].contains(label) {
                return Err(Fault::NoLabel { line });
            }
            negatives.insert(class);
        }
        let known = |column: &Option<Vec<&str>>| {
            Some(column.as_ref()?[row]).filter(|text| !is_missing(text)).map(str::to_owned)
        };
        let date = known(&dates).map(|value| day(&value).ok_or(Fault::NotADate { line, value }));
        examples.push(Example {
            positive,
            source: known(&sources).unwrap_or_else(|| file.clone()),
            group: known(&groups),
            date: date.transpose()?,
        });
    }
    if negatives.len() > 1 || !examples.iter().any(|example| example.positive) {
        notes.push(format!("the negative class is {}", some_of(negatives)));
    }
    Ok(examples)
}

/// Reads a year, a month or a day, written year first, and drops any time that follows.
pub fn day(text: &str) -> Option<jiff::civil::Date> {
    let date = text.split([' ', 'T']).next()?;
    let mut parts = date.split(['-', '/', '.']);
    let year = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
    let mut or_first = || parts.next().map_or(Some(1), |part| part.parse().ok());
    jiff::civil::Date::new(year, or_first()?, or_first()?).ok()
}
