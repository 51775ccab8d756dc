//! Labelled manifests, one JSON object a line.

use std::path::Path;

use serde::Deserialize;

use crate::features::manifest::{Declared, EntryPoint};
use crate::training::TrainingError;
use crate::training::error::unusable;
use crate::training::table;

/// One app. Its other fields, such as SDK levels and the signer, would give its class away.
#[derive(Deserialize)]
pub struct Row {
    label: Label,
    /// Of malware. A sample without one is a family by itself.
    pub family: Option<String>,
    package: String,
    date: Option<String>,
    #[serde(alias = "features")]
    permissions: Vec<String>,
    #[serde(default)]
    components: Vec<Component>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Label {
    Benign,
    Malware,
}

#[derive(Deserialize)]
struct Component {
    name: String,
    #[serde(default)]
    actions: Vec<String>,
    #[serde(default)]
    categories: Vec<String>,
}

impl Row {
    pub fn is_malware(&self) -> bool {
        self.label == Label::Malware
    }

    /// Apps of one group are near copies, so they share one weight and one fold.
    pub fn group(&self) -> &str {
        self.family.as_ref().unwrap_or(&self.package)
    }

    pub fn year(&self) -> Option<u16> {
        self.date.as_ref()?.get(..4)?.parse().ok()
    }

    pub fn declared(&self) -> Declared<'_> {
        let components = self.components.iter().map(|component| EntryPoint {
            class: &component.name,
            actions: &component.actions,
            categories: &component.categories,
        });
        Declared::new(&self.permissions, components)
    }

    /// Completes class names as Android does.
    fn qualify_names(&mut self) {
        for Component { name, .. } in &mut self.components {
            match name.find('.') {
                Some(0) => *name = format!("{}{name}", self.package),
                None => *name = format!("{}.{name}", self.package),
                Some(_) => {}
            }
        }
    }
}

pub fn read(path: &Path) -> Result<Vec<Row>, TrainingError> {
    let text = table::text(path).map_err(|fault| unusable(path, fault))?;
    let lines = (1..).zip(text.lines()).filter(|(_, json)| !json.trim().is_empty());
    let row = |(line, json): (u64, &str)| {
        let mut row: Row = serde_json::from_str(json)
            .map_err(|error| unusable(path, format!("line {line} is not a manifest: {error}")))?;
        row.qualify_names();
        Ok(row)
    };
    lines.map(row).collect()
}
