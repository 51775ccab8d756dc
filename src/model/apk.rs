//! A model of apps: named features, a fitted pipeline over them, and two thresholds.

use super::error::FormatError;
use crate::apk::ApkFacts;
use crate::features::AppFeature;
use crate::learn::{self, RowBuf};
use crate::record::{ModelScore, Thresholds};

const REASONS: usize = 5;

/// The part that a model's score plays in an app's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// It judges what the app declares, which is never enough for `malware`.
    Manifest,
    /// It was trained by the user, who knows what it should flag.
    Custom,
}

/// What one model says of an app.
#[derive(Debug, Clone)]
pub struct AppScore {
    /// How the score counts.
    pub view: View,
    /// The score, as the record shows it.
    pub model: ModelScore,
}

/// A model that scores apps.
#[derive(Debug, Clone)]
pub struct AppModel {
    /// What each column of `fitted` stands for.
    pub(crate) features: Vec<AppFeature>,
    pub(crate) fitted: learn::Model,
    pub(crate) thresholds: Thresholds,
    pub(crate) needs: VisibleCode,
}

/// How much of an app's code a model must see. Malware in the published tables is often packed, so
/// a model that judged such apps would learn that little code means malware.
#[derive(Debug, Clone, Default)]
pub(crate) struct VisibleCode {
    /// The app must call this many of `methods`.
    pub(crate) calls: u32,
    /// The most often called come first, so that counting ends early.
    pub(crate) methods: Vec<String>,
}

impl AppModel {
    /// The model's opinion, unless too little of the app is visible to it.
    pub(super) fn score(&self, name: &str, app: &ApkFacts) -> Option<ModelScore> {
        let needed = self.needs.calls as usize;
        let calls = self.needs.methods.iter().filter(|method| app.has_api(method)).take(needed);
        // A loose DEX file has no manifest, which is not the same as asking for nothing.
        let can_judge =
            calls.count() == needed && (self.reads_code() || app.manifest.package.is_some());
        can_judge
            .then(|| self.judge(name, &RowBuf::binary(AppFeature::present(&self.features, app))))
    }

    fn reads_code(&self) -> bool {
        self.features.iter().any(|feature| matches!(feature, AppFeature::Api(_)))
    }

    /// The opinion of an app that has exactly the features in `row`.
    fn judge(&self, name: &str, row: &RowBuf) -> ModelScore {
        let row = row.as_row();
        let score = self.fitted.probability(row);
        // Reasons speak for the side that the score falls on.
        let side = if score >= self.thresholds.suspicious.min(0.5) { 1.0 } else { -1.0 };
        let mut moves = self.fitted.contributions(row);
        moves.sort_by(|a, b| (side * b.amount).total_cmp(&(side * a.amount)));
        let reasons = moves.iter().take(REASONS).filter(|moved| side * moved.amount > 0.0);
        let reasons = reasons
            .map(|moved| self.features[moved.column as usize].reason(row.get(moved.column) != 0.0));
        let mut reasons: Vec<String> = reasons.collect();
        if reasons.is_empty() {
            let class = if side > 0.0 { "malicious" } else { "benign" };
            reasons.push(format!(
                "resembles the {class} training apps, though no single feature stands out"
            ));
        }
        ModelScore { name: name.to_owned(), score, thresholds: self.thresholds, reasons }
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        super::validate_thresholds(self.thresholds)?;
        super::validate_columns(&self.fitted, self.features.len())
    }
}
