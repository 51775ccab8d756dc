//! A corpus whose features are fixed before it is split: a table, or a set of apps.

use super::{Corpus, Example, TrainingError, thresholds};
use crate::features::AppFeature;
use crate::learn::{
    self, Dataset, Fitting, FoldResult, LearnError, Matrix, Pipeline, Split, Validation,
};
use crate::model::{AppModel, Body, Card, Kind, Model, VisibleCode};
use crate::record::Thresholds;

/// Labelled rows with named columns.
#[derive(Debug, Clone)]
pub struct FeatureTable {
    pub(super) names: Vec<String>,
    pub(super) matrix: Matrix,
    pub(super) examples: Vec<Example>,
    pub(super) notes: Vec<String>,
    /// A model of the benign class would turn every verdict of a scan around.
    pub(super) detects_benign: bool,
}

impl FeatureTable {
    pub(super) fn rows(&self, rows: &[usize]) -> Result<Dataset, LearnError> {
        Dataset::new(
            self.matrix.take_rows(rows),
            super::labels(&self.examples, rows.iter().copied()),
        )
    }

    /// Gives a fitted pipeline the names of its columns. It scores apps if apps have all of them.
    pub(super) fn named(
        &self,
        fitted: learn::Model,
        thresholds: Thresholds,
        needs: VisibleCode,
    ) -> (Kind, Body) {
        let columns: Vec<String> =
            fitted.selected().iter().map(|&column| self.names[column as usize].clone()).collect();
        let flags_only = self.matrix.take_columns(fitted.selected()).is_binary();
        let features: Option<Vec<_>> = AppFeature::of_columns(&columns).into_iter().collect();
        let fitted = fitted.narrowed();
        match features.filter(|_| flags_only && !self.detects_benign) {
            Some(features) => {
                (Kind::Apk, Body::Apk(AppModel { features, fitted, thresholds, needs }))
            }
            None => {
                (Kind::Table, Body::Table { columns, fitted, threshold: thresholds.suspicious })
            }
        }
    }
}

impl Corpus for FeatureTable {
    fn examples(&self) -> &[Example] {
        &self.examples
    }

    fn duplicate_groups(&self) -> Vec<usize> {
        self.matrix.duplicate_groups()
    }

    fn test(&self, split: &Split, validation: &Validation) -> Result<FoldResult, LearnError> {
        validation.fold(&self.rows(&split.train)?, &self.rows(&split.test)?)
    }

    fn top_features(&self, split: &Split, result: &FoldResult) -> Vec<(String, f64)> {
        let ranked = result.model.importance(&self.matrix.take_rows(&split.test));
        ranked
            .iter()
            .map(|moved| (self.names[moved.column as usize].clone(), moved.amount))
            .collect()
    }

    fn train(&self, pipeline: Pipeline, fitting: &Fitting) -> Result<Model, TrainingError> {
        let (thresholds, rates) = thresholds::from_left_out(self, pipeline, fitting)?;
        let all: Vec<usize> = (0..self.examples.len()).collect();
        let fitted = pipeline.fit(&self.rows(&all)?, fitting)?.model;
        let about = format!("Reads {} of {} features.", fitted.selected().len(), self.names.len());
        let (kind, body) = self.named(fitted, thresholds, VisibleCode::default());
        let (pipeline, data) = (pipeline.to_string(), super::sources(&self.examples));
        Ok(Model { card: Card { kind, about, pipeline, data, rates, ..Card::default() }, body })
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}
