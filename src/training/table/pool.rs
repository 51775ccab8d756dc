//! Joins tables by the meaning of their columns.

use std::collections::BTreeMap;

use super::Fault;
use super::cells::distinct_keys;
use super::encode::{Encoded, Feature};
use crate::features::AppFeature;
use crate::learn::{Matrix, RowBuf};
use crate::training::{Example, FeatureTable};

/// The tables read so far.
#[derive(Default)]
pub struct Pool {
    examples: Vec<Example>,
    columns: BTreeMap<String, Pooled>,
    /// The tables that have a fixed set of columns. A column that one of them lacks was not
    /// measured there, and to fill it with zeros would teach a model which table a row came from.
    fixed_tables: usize,
    notes: Vec<String>,
}

struct Pooled {
    name: String,
    first_seen: usize,
    values: Vec<(u32, f32)>,
    /// In how many of the fixed tables, counted from the first, the column is.
    fixed_tables: usize,
}

impl Pool {
    pub fn add(&mut self, mut table: Encoded) -> Result<(), Fault> {
        let names: Vec<&str> = table.features.iter().map(|feature| feature.name.as_str()).collect();
        let meanings = AppFeature::of_columns(&names);
        let keys = distinct_keys(names.iter().copied());
        let first_row = self.examples.len() as u32;
        let fixed = usize::from(!table.lists_features);
        let columns = table.features.into_iter().zip(meanings).zip(keys);
        for ((Feature { name, values }, meaning), key) in columns {
            // Columns with one meaning, such as the overloads of a method, become one column.
            let meaning = meaning.filter(|_| values.iter().all(|&(_, value)| value == 1.0));
            let key = meaning.as_ref().map_or(key, AppFeature::to_string);
            let name = if meaning.is_some() { key.clone() } else { name };
            let first_seen = self.columns.len();
            let new = Pooled { name, first_seen, values: Vec::new(), fixed_tables: 0 };
            let column = self.columns.entry(key).or_insert(new);
            if meaning.is_none() && column.values.last().is_some_and(|&(row, _)| row >= first_row) {
                return Err(Fault::RepeatedColumn(column.name.clone()));
            }
            column.values.extend(values.into_iter().map(|(row, value)| (first_row + row, value)));
            if column.fixed_tables == self.fixed_tables {
                column.fixed_tables += fixed;
            }
        }
        self.fixed_tables += fixed;
        self.examples.append(&mut table.examples);
        self.notes.append(&mut table.notes);
        let shared = self.columns.values().any(|column| column.fixed_tables == self.fixed_tables);
        if shared { Ok(()) } else { Err(Fault::NoFeatures) }
    }

    pub fn into_table(self, detects_benign: bool) -> FeatureTable {
        let mut columns: Vec<Pooled> = self.columns.into_values().collect();
        columns.retain(|column| column.fixed_tables == self.fixed_tables);
        columns.sort_by_key(|column| column.first_seen);
        let mut rows = vec![Vec::new(); self.examples.len()];
        for (at, column) in (0..).zip(&columns) {
            column.values.iter().for_each(|&(row, value)| rows[row as usize].push((at, value)));
        }
        FeatureTable {
            matrix: Matrix::numeric(columns.len(), rows.into_iter().map(RowBuf::sparse)),
            names: columns.into_iter().map(|column| column.name).collect(),
            examples: self.examples,
            notes: self.notes,
            detects_benign,
        }
    }
}
