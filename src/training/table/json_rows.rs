//! JSON Lines: one object a row. A `features` list names the features that the row has, and the
//! other fields then only describe it. Without such a list, every field is a column.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::Fault;
use super::cells::{Cells, Column, same_name};
use crate::limits;

/// Reads one object from each line that is not empty.
pub fn read(text: &str) -> Result<Cells, Fault> {
    let mut cells = Cells::default();
    let mut fields = Named::default();
    let mut features = Named::default();
    for (line, json) in (1..).zip(text.lines()).filter(|(_, json)| !json.trim().is_empty()) {
        let object: Map<String, Value> = serde_json::from_str(json)
            .map_err(|error| Fault::Json { line, cause: error.to_string() })?;
        let row = cells.lines.len();
        cells.lines.push(line);
        let mut seen = Vec::new();
        for (key, value) in &object {
            let cell = match value {
                Value::Array(names) if same_name(key, "features") => {
                    cells.lists_features = true;
                    for name in names.iter().filter_map(Value::as_str) {
                        let at = features.position(name)?;
                        features.columns[at].push(row, "1");
                    }
                    continue;
                }
                Value::Array(_) | Value::Object(_) => continue,
                Value::String(text) => text.clone(),
                scalar => scalar.to_string(),
            };
            let known = fields.columns.len();
            let at = fields.position(&key.to_lowercase())?;
            if at == known {
                (0..row).for_each(|earlier| fields.columns[at].push(earlier, ""));
            }
            fields.columns[at].push(row, &cell);
            seen.push(at);
        }
        // A field that a row lacks is unknown, which a cell left unset would not say.
        seen.sort_unstable();
        for (at, column) in fields.columns.iter_mut().enumerate() {
            if seen.binary_search(&at).is_err() {
                column.push(row, "");
            }
        }
        limits::TABLE_SIZE.check((fields.columns.len() * row) as u64)?;
    }
    fields.columns.iter_mut().for_each(|field| field.is_metadata = cells.lists_features);
    cells.columns = fields.columns;
    cells.columns.append(&mut features.columns);
    Ok(cells)
}

/// Columns that come into being as rows name them.
#[derive(Default)]
struct Named {
    columns: Vec<Column>,
    positions: HashMap<String, usize>,
}

impl Named {
    fn position(&mut self, name: &str) -> Result<usize, Fault> {
        if let Some(&position) = self.positions.get(name) {
            return Ok(position);
        }
        limits::TABLE_COLUMNS.check(self.columns.len() as u64 + 1)?;
        self.positions.insert(name.to_owned(), self.columns.len());
        self.columns.push(Column::new(name));
        Ok(self.columns.len() - 1)
    }
}
