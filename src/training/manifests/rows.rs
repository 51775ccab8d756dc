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
    date: Option<Year>,
    #[serde(alias = "features")]
    permissions: Vec<String>,
    #[serde(default)]
    components: Vec<Component>,
}

#[derive(Deserialize, PartialEq)]
#[serde(try_from = "String")]
enum Label {
    Benign,
    Malware,
}

impl TryFrom<String> for Label {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match table::value_key(text.trim()).as_str() {
            "benign" => Ok(Self::Benign),
            "malware" => Ok(Self::Malware),
            _ => Err(format!("the label {text:?} is neither benign nor malware")),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Year(i16);

impl TryFrom<String> for Year {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let year = table::day(text.trim()).map(|day| Self(day.year()));
        year.ok_or_else(|| format!("{text:?} is not a date that begins with the year"))
    }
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

    pub fn year(&self) -> Option<i16> {
        self.date.as_ref().map(|year| year.0)
    }

    pub fn declared(&self) -> Declared<'_> {
        let components = self.components.iter().map(|component| EntryPoint {
            class: &component.name,
            actions: &component.actions,
            categories: &component.categories,
        });
        Declared::new(&self.package, &self.permissions, components)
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
