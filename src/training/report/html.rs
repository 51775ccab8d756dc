//! An evaluation as one page that loads nothing.

use minijinja::{Environment, context};

use super::{ChartError, Report, charts};
use crate::learn::Generation;

/// More points than this do not show on a chart.
const MOST_POINTS: usize = 1000;

impl Report {
    /// The report as a self-contained page with charts.
    pub fn to_html(&self) -> Result<String, ChartError> {
        let best = |generations: &[Generation]| {
            numbered(generations.iter().map(|generation| generation.best))
        };
        let (elbow, clusters) = self.trace.elbow.as_ref().map_or_else(Default::default, |elbow| {
            (numbered(elbow.inertia.iter().copied()), elbow.clusters)
        });
        let elbow_title = format!("Elbow method: {clusters} clusters");
        let curves = [
            ("ROC curve", thinned(&self.roc), "false positives", "recall"),
            ("Precision and recall", thinned(&self.precision_recall), "recall", "precision"),
            (&elbow_title, elbow, "clusters", "mean squared distance"),
            ("Search for terms", best(&self.trace.selection_fitness), "generation", "best fitness"),
            (
                "Search for the stack's forest",
                best(&self.trace.stack_fitness),
                "generation",
                "best accuracy",
            ),
        ];
        let mut drawn = Vec::new();
        for (title, points, x, y) in curves.iter().filter(|curve| !curve.1.is_empty()) {
            drawn.push((title.to_string(), charts::line(points, x, y)?));
        }
        let features = (!self.top_features.is_empty())
            .then(|| charts::bars(&self.top_features))
            .transpose()?;
        let grids: Vec<_> = self.grids().into_iter().map(|grid| grid.0).collect();
        let page = context! { lead => self.lead(), grids, curves => drawn, features };
        let rendered =
            Environment::new().render_named_str("page.html", include_str!("page.html"), page);
        Ok(rendered.expect("the template is fixed, and the tests render it"))
    }
}

fn numbered(values: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
    (1..).map(f64::from).zip(values).collect()
}

fn thinned(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let step = points.len().div_ceil(MOST_POINTS).max(1);
    points.iter().step_by(step).chain(points.last()).copied().collect()
}
