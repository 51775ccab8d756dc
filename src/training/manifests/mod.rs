//! The recipe of a model of manifests. Malware is weighed and split by family, and benign apps by
//! package.

mod families;
mod rates;
mod rows;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::rows::Row;
use super::TrainingError;
use super::error::unusable;
use crate::features::manifest::{Declared, Trait};
use crate::learn::{self, Dataset, Fitting, Matrix, Pipeline, Progress, RowBuf, Settings};
use crate::model::manifest::MOST_MEMBERS;
use crate::model::{Body, Card, Kind, ManifestModel, Model, Source};
use crate::record::Thresholds;

/// A group of `n` apps weighs `n` to this power: a large family counts a little more than a small one.
const GROUP_EXPONENT: f64 = 0.15;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ManifestRecipe {
    name: String,
    #[serde(rename = "kind")]
    _kind: serde::de::IgnoredAny,
    about: String,
    seed: u64,
    thresholds: Thresholds,
    /// Malware from before this year weighs `older-weight`.
    recent_from: i16,
    older_weight: f64,
    /// What all benign apps weigh against all malware.
    benign_weight: f64,
    /// The folds that the card's rates are measured on. Without them it has none.
    folds: Option<usize>,
    #[serde(default)]
    tools: Tools,
    #[serde(rename = "member")]
    members: Vec<Member>,
    #[serde(rename = "table")]
    tables: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Member {
    pipeline: Pipeline,
    #[serde(default)]
    settings: Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    name: String,
    path: PathBuf,
    years: Option<String>,
    /// Its share of its class's weight, whatever its size.
    weight: f64,
}

/// Sets of traits that honest tools need, which are learnt as benign apps. The tables hold too few
/// such tools to show that one strong capability is not enough.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Tools {
    /// What they weigh together, as a table does.
    weight: f64,
    traits: Vec<Vec<String>>,
}

/// A row with what is derived from it.
struct App<'a> {
    row: &'a Row,
    /// The position of its table.
    source: usize,
    declared: Declared<'a>,
    /// Positions in [`Trait::all`].
    traits: Vec<u32>,
}

impl<'a> App<'a> {
    fn new(row: &'a Row, source: usize) -> Self {
        let declared = row.declared();
        let held = (0..).zip(Trait::all()).filter(|(_, it)| it.evidence(&declared).is_some());
        Self { row, source, traits: held.map(|(at, _)| at).collect(), declared }
    }
}

impl ManifestRecipe {
    pub fn build(
        &self,
        path: &Path,
        data: &Path,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Model, TrainingError> {
        self.check().map_err(|cause| unusable(path, cause))?;
        let tables = self.tables.iter().map(|table| rows::read(&data.join(&table.path)));
        let tables = tables.collect::<Result<Vec<_>, _>>()?;
        let apps: Vec<App> = (tables.iter().enumerate())
            .flat_map(|(source, rows)| rows.iter().map(move |row| App::new(row, source)))
            .collect();
        let apps: Vec<&App> = apps.iter().collect();

        let model = ManifestModel {
            traits: Trait::all().iter().collect(),
            members: self.fit(&apps, progress)?,
            thresholds: self.thresholds,
            families: families::learn(&apps),
        };
        let pipelines = self.members.iter().map(|member| member.pipeline.to_string());
        let card = Card {
            name: self.name.clone(),
            kind: Kind::Apk,
            about: self.about.clone(),
            pipeline: Vec::from_iter(pipelines).join("; "),
            data: self.tables.iter().zip(&tables).map(|(table, rows)| table.source(rows)).collect(),
            rates: match self.folds {
                Some(folds) => rates::cross_validate(self, &apps, folds, progress)?,
                None => Vec::new(),
            },
        };
        Ok(Model { card, body: Body::Manifest(model) })
    }

    fn check(&self) -> Result<(), String> {
        let Thresholds { suspicious, malicious } = self.thresholds;
        let tools = self.tools.traits.first().map(|_| self.tools.weight);
        let weights = self.tables.iter().map(|table| table.weight).chain(tools);
        let mut weights = weights.chain([self.older_weight, self.benign_weight]);
        let mut named = self.tools.traits.iter().flatten();
        if let Some(unknown) = named.find(|name| Trait::named(name).is_none()) {
            let known = Vec::from_iter(Trait::all().iter().map(|it| it.name)).join(", ");
            Err(format!("{unknown:?} is not a trait; the traits are {known}"))
        } else if !(1..=MOST_MEMBERS).contains(&self.members.len()) {
            Err(format!("a model has 1 to {MOST_MEMBERS} members"))
        } else if !weights.all(|weight| weight.is_finite() && weight > 0.0) {
            Err("each weight must be above 0".to_owned())
        } else if ![0.0, suspicious, malicious, 1.0].is_sorted() {
            Err("thresholds run from 0 to 1, with suspicious no higher than malicious".to_owned())
        } else {
            Ok(())
        }
    }

    fn fit(
        &self,
        apps: &[&App],
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Vec<learn::Model>, TrainingError> {
        let data = self.dataset(apps)?;
        let fit = |Member { pipeline, settings }: &Member| {
            Ok(pipeline
                .fit(&data, &Fitting { seed: self.seed, settings: *settings, progress })?
                .model)
        };
        self.members.iter().map(fit).collect()
    }

    /// One row for each distinct set of traits in each group. Apps that are offline are not scored,
    /// and so not learnt from.
    fn dataset(&self, apps: &[&App]) -> Result<Dataset, TrainingError> {
        let apps = apps.iter().filter(|app| app.declared.is_online());
        let mut sizes = BTreeMap::<_, f64>::new();
        apps.clone()
            .for_each(|app| *sizes.entry((app.source, app.row.group())).or_default() += 1.0);

        let mut rows = BTreeMap::<_, f64>::new();
        let mut totals = BTreeMap::<_, f64>::new();
        for App { row, source, traits, .. } in apps {
            let is_older = row.is_malware() && row.year().is_some_and(|it| it < self.recent_from);
            let age = if is_older { self.older_weight } else { 1.0 };
            let weight = age * sizes[&(*source, row.group())].powf(GROUP_EXPONENT - 1.0);
            let part = (row.is_malware(), *source);
            *rows.entry((part, row.group(), traits)).or_default() += weight;
            *totals.entry(part).or_default() += weight;
        }
        let mut shares: Vec<_> = (rows.into_iter())
            .map(|((part, _, traits), weight)| {
                let share = self.tables[part.1].weight * weight / totals[&part];
                (part.0, RowBuf::binary(traits.iter().copied()), share)
            })
            .collect();
        shares.extend(self.tools.rows().map(|(row, share)| (false, row, share)));

        let mut of_class = [0.0; 2];
        shares
            .iter()
            .for_each(|&(is_malware, _, share)| of_class[usize::from(is_malware)] += share);
        let factors = [self.benign_weight / of_class[0], 1.0 / of_class[1]];
        let (labels, cells, weights): (_, Vec<_>, _) = (shares.into_iter())
            .map(|(is_malware, row, share)| {
                (is_malware, row, share * factors[usize::from(is_malware)])
            })
            .collect();
        Ok(Dataset::new(Matrix::sparse(Trait::all().len(), cells), labels)?
            .with_weights(weights)?)
    }
}

impl Tools {
    /// Each set of traits, with its weight.
    fn rows(&self) -> impl Iterator<Item = (RowBuf, f64)> {
        self.traits.iter().map(|names| {
            let held =
                (0..).zip(Trait::all()).filter(|(_, it)| names.iter().any(|name| name == it.name));
            (RowBuf::binary(held.map(|(at, _)| at)), self.weight / self.traits.len() as f64)
        })
    }
}

impl Table {
    fn source(&self, rows: &[Row]) -> Source {
        let labels: Vec<bool> = rows.iter().map(Row::is_malware).collect();
        super::source(&self.name, self.years.clone(), &labels)
    }
}
