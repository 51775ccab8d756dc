//! Which columns of a table are features.

use std::collections::BTreeSet;

use regex::RegexBuilder;

use super::cells::{Cells, Column};
use super::{Fault, Layout};
use crate::features::AppFeature;

pub fn feature_columns<'a>(cells: &'a Cells, layout: &Layout) -> Result<Vec<&'a Column>, Fault> {
    let mut used: BTreeSet<usize> = if layout.columns.is_empty() {
        (0..cells.columns.len()).filter(|&at| !cells.columns[at].is_metadata).collect()
    } else {
        matching(cells, &layout.columns)?
    };
    let roles = [&layout.group, &layout.source, &layout.date].into_iter().flatten();
    for role in roles.chain([&layout.label]) {
        used.remove(&cells.find(role)?);
    }
    Ok(used.difference(&matching(cells, &layout.ignore)?).map(|&at| &cells.columns[at]).collect())
}

/// The columns that any of `patterns` stands for. Each must stand for some.
fn matching(cells: &Cells, patterns: &[String]) -> Result<BTreeSet<usize>, Fault> {
    let names: Vec<&str> = cells.columns.iter().map(|column| column.name.as_str()).collect();
    let meanings = AppFeature::of_columns(&names);
    let mut found = BTreeSet::new();
    for pattern in patterns {
        if let Ok(column) = cells.find(pattern) {
            found.insert(column);
            continue;
        }
        let glob = format!("^{}$", regex::escape(pattern.trim()).replace(r"\*", ".*"));
        let glob = RegexBuilder::new(&glob).case_insensitive(true).build();
        let glob = glob.map_err(|_| cells.lacks(pattern))?;
        let matches = |&at: &usize| match (pattern.as_str(), &meanings[at]) {
            ("permissions", Some(AppFeature::Permission(_)))
            | ("intents", Some(AppFeature::Intent(_)))
            | ("apis", Some(AppFeature::Api(_))) => true,
            _ => glob.is_match(names[at]),
        };
        let columns: Vec<usize> = (0..names.len()).filter(matches).collect();
        if columns.is_empty() {
            return Err(cells.lacks(pattern));
        }
        found.extend(columns);
    }
    Ok(found)
}
