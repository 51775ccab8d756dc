//! The recipe of an app model that is pooled from published tables.
//!
//! Each table's apps are dealt into three parts: one to learn from, one that sets the thresholds
//! and one that is only measured. Then each labelled source is left out in turn, for the card.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::error::unusable;
use super::table::{self, Layout};
use super::thresholds::Scored;
use super::{FeatureTable, TrainingError};
use crate::features::AppFeature;
use crate::learn::{self, Fitting, Pipeline, Progress, Settings};
use crate::model::{Card, Kind, Model, Rate, Source, VisibleCode};
use crate::record::Thresholds;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct AppRecipe {
    name: String,
    kind: Kind,
    about: String,
    seed: u64,
    pipeline: Pipeline,
    #[serde(default)]
    settings: Settings,
    /// The columns to use, as for `cribble train table`.
    columns: Vec<String>,
    /// Methods to leave out, by name, whatever their class.
    #[serde(default)]
    ignore_methods: Vec<String>,
    /// The share of benign apps that each threshold may flag, in every source that sets them.
    #[serde(rename = "false-positives", alias = "false-alarms")]
    false_positive_rate: Thresholds,
    /// Apps that call fewer of the tables' methods are not learnt from and not judged.
    #[serde(default)]
    least_calls: u32,
    /// The most distinct rows that one class of one source gives to training.
    most_rows: Option<usize>,
    #[serde(rename = "table")]
    tables: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    name: String,
    path: PathBuf,
    years: Option<String>,
    /// What each of its classes weighs in training. The default is 1.
    weight: Option<f64>,
    /// The column whose rows stay in one part. Without it, equal rows do.
    group: Option<String>,
    /// The share of the apps that set the thresholds, and the share that is only measured.
    #[serde(default)]
    threshold_share: f64,
    #[serde(default)]
    test_share: f64,
}

/// The rows of one table, by part.
#[derive(Default)]
struct Parts {
    weight: f64,
    train: Vec<usize>,
    threshold: Vec<usize>,
    test: Vec<usize>,
}

impl AppRecipe {
    pub fn build(
        &self,
        path: &Path,
        data: &Path,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Model, TrainingError> {
        let pool = self.read(data)?;
        let needs = self.visible_code(&pool);
        let parts: Vec<Parts> =
            self.tables.iter().map(|table| self.deal(&pool, table, data)).collect();
        if parts.iter().all(|parts| parts.threshold.is_empty()) {
            return Err(unusable(path, "no table has a threshold-share"));
        }
        let fitting = Fitting { seed: self.seed, settings: self.settings, progress };
        let (fitted, thresholds) = self.fit(&pool, parts.iter(), &fitting)?;

        let mut rates = Vec::new();
        for (table, parts) in
            self.tables.iter().zip(&parts).filter(|(_, parts)| !parts.test.is_empty())
        {
            let scored = score(&pool, &fitted, &parts.test);
            let on = |level| format!("{}, {} rows left out, {level}", table.name, parts.test.len());
            rates.push(scored.rate(on("suspicious"), thresholds.suspicious));
            rates.push(scored.rate(on("malicious"), thresholds.malicious));
        }
        rates.extend(self.leave_each_out(&pool, &parts, &fitting)?);

        let (kind, body) = pool.named(fitted, thresholds, needs);
        if kind != self.kind {
            return Err(unusable(
                path,
                "a chosen column is not a permission, intent or platform API",
            ));
        }
        let data = self.tables.iter().zip(&parts).map(|(table, parts)| table.source(&pool, parts));
        let (name, about, pipeline) =
            (self.name.clone(), self.about.clone(), self.pipeline.to_string());
        Ok(Model { card: Card { name, kind, about, pipeline, data: data.collect(), rates }, body })
    }

    fn read(&self, data: &Path) -> Result<FeatureTable, TrainingError> {
        let layout = |table: &Table| Layout {
            label: "label".to_owned(),
            positive: vec!["malware".to_owned()],
            columns: self.columns.clone(),
            group: table.group.clone(),
            ..Layout::default()
        };
        let tables: Vec<_> =
            self.tables.iter().map(|table| (data.join(&table.path), layout(table))).collect();
        let mut pool = table::read(&tables)?;
        let is_wanted = |name: &String| {
            !name
                .split_once(";->")
                .is_some_and(|(_, method)| self.ignore_methods.iter().any(|m| m == method))
        };
        let wanted: Vec<u32> =
            (0..).zip(&pool.names).filter(|(_, name)| is_wanted(name)).map(|(at, _)| at).collect();
        pool.matrix = pool.matrix.take_columns(&wanted);
        pool.names.retain(is_wanted);
        Ok(pool)
    }

    fn visible_code(&self, pool: &FeatureTable) -> VisibleCode {
        let mut callers = vec![0_usize; pool.names.len()];
        pool.matrix
            .rows()
            .flat_map(|row| row.cells())
            .for_each(|(column, _)| callers[column as usize] += 1);
        let features = callers.into_iter().map(Reverse).zip(AppFeature::of_columns(&pool.names));
        let mut methods: Vec<_> = features
            .filter_map(|(callers, feature)| match feature? {
                AppFeature::Api(method) if self.least_calls > 0 => Some((callers, method)),
                _ => None,
            })
            .collect();
        methods.sort_unstable();
        VisibleCode {
            calls: self.least_calls,
            methods: methods.into_iter().map(|(_, method)| method).collect(),
        }
    }

    /// Deals by a hash, so that an app is in the same part in every recipe with the same shares.
    fn deal(&self, pool: &FeatureTable, table: &Table, data: &Path) -> Parts {
        let source = data.join(&table.path).display().to_string();
        let is_call: Vec<bool> = pool.names.iter().map(|name| name.contains(";->")).collect();
        let mut parts = Parts { weight: table.weight.unwrap_or(1.0), ..Parts::default() };
        for (row, example) in
            pool.examples.iter().enumerate().filter(|(_, example)| example.source == source)
        {
            let calls =
                pool.matrix.row(row).cells().filter(|&(column, _)| is_call[column as usize]);
            if calls.count() < self.least_calls as usize {
                continue;
            }
            let lot = example.group.as_deref().map_or_else(|| row_lot(pool, row, "part"), lot);
            let part = match lot as f64 / u64::MAX as f64 {
                lot if lot < table.test_share => &mut parts.test,
                lot if lot < table.test_share + table.threshold_share => &mut parts.threshold,
                _ => &mut parts.train,
            };
            part.push(row);
        }
        parts
    }

    /// A source's weight does not depend on its size, so that no collector's habits prevail.
    fn fit<'a>(
        &self,
        pool: &FeatureTable,
        tables: impl Iterator<Item = &'a Parts> + Clone,
        fitting: &Fitting,
    ) -> Result<(learn::Model, Thresholds), TrainingError> {
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        for (parts, class) in tables.clone().flat_map(|parts| [(parts, false), (parts, true)]) {
            let of_class = parts.train.iter().filter(|&&row| pool.examples[row].positive == class);
            let sample = sample(pool, of_class, self.most_rows.unwrap_or(usize::MAX));
            let total: f64 = sample.iter().map(|(_, weight)| weight).sum();
            rows.extend(sample.iter().map(|(row, _)| row));
            weights.extend(sample.iter().map(|(_, weight)| parts.weight * weight / total));
        }
        let fitted = self.pipeline.fit(&pool.rows(&rows)?.with_weights(weights)?, fitting)?.model;

        let mut strictest = Thresholds { suspicious: 0.0, malicious: 0.0 };
        for parts in tables.filter(|parts| !parts.threshold.is_empty()) {
            let own = score(pool, &fitted, &parts.threshold).thresholds(self.false_positive_rate);
            strictest.suspicious = strictest.suspicious.max(own.suspicious);
            strictest.malicious = strictest.malicious.max(own.malicious);
        }
        Ok((fitted, strictest))
    }

    /// For each source of malware, what a model made without that source says of all its rows.
    fn leave_each_out(
        &self,
        pool: &FeatureTable,
        parts: &[Parts],
        fitting: &Fitting,
    ) -> Result<Vec<Rate>, TrainingError> {
        let has_malware =
            |&at: &usize| parts[at].train.iter().any(|&row| pool.examples[row].positive);
        let labelled: Vec<usize> = (0..parts.len()).filter(has_malware).collect();
        if labelled.len() < 2 {
            return Ok(Vec::new());
        }
        let rate = |left_out: usize| {
            let others =
                parts.iter().enumerate().filter(|&(at, _)| at != left_out).map(|(_, parts)| parts);
            let (fitted, thresholds) = self.fit(pool, others, fitting)?;
            let on = format!("{}, whole source left out, suspicious", self.tables[left_out].name);
            Ok(score(pool, &fitted, &parts[left_out].all()).rate(on, thresholds.suspicious))
        };
        labelled.into_iter().map(rate).collect()
    }
}

impl Table {
    fn source(&self, pool: &FeatureTable, parts: &Parts) -> Source {
        super::source(&self.name, self.years.clone(), &super::labels(&pool.examples, parts.all()))
    }
}

impl Parts {
    fn all(&self) -> Vec<usize> {
        [&self.train[..], &self.threshold, &self.test].concat()
    }
}

/// Up to `most` of the distinct rows, with weights. A row weighs the fourth root of its copies: a
/// common kind of app counts for more than a rare one, but no repackaged family prevails.
fn sample<'a>(
    pool: &FeatureTable,
    rows: impl Iterator<Item = &'a usize>,
    most: usize,
) -> Vec<(usize, f64)> {
    let mut copies = BTreeMap::<u64, (usize, f64)>::new();
    for &row in rows {
        copies.entry(row_lot(pool, row, "sample")).or_insert((row, 0.0)).1 += 1.0;
    }
    let mut drawn: Vec<_> = copies
        .into_iter()
        .map(|(lot, (row, copies))| (lot as f64, row, copies.sqrt().sqrt()))
        .collect();
    drawn.sort_by(|a, b| (a.0 / a.2).total_cmp(&(b.0 / b.2)));
    drawn.into_iter().take(most).map(|(_, row, weight)| (row, weight)).collect()
}

fn score(pool: &FeatureTable, fitted: &learn::Model, rows: &[usize]) -> Scored {
    let labels = super::labels(&pool.examples, rows.iter().copied());
    Scored { labels, scores: fitted.probabilities(&pool.matrix.take_rows(rows)) }
}

/// A number that looks random and that the same text always draws.
fn lot(text: &str) -> u64 {
    Sha256::digest(text).iter().take(8).fold(0, |lot, &byte| lot << 8 | u64::from(byte))
}

fn row_lot(pool: &FeatureTable, row: usize, purpose: &str) -> u64 {
    let names =
        pool.matrix.row(row).cells().map(|(column, _)| pool.names[column as usize].as_str());
    lot(&names.chain([purpose]).collect::<Vec<_>>().join(","))
}
