//! An evaluation as a few tables, which the terminal and the page both show.

use std::fmt;

use super::{Measures, Report};
use crate::report::text::printable;

/// The measures by which learners and sources are set side by side.
const COMPARED: [&str; 6] = ["accuracy", "precision", "recall", "f1", "false_alarms", "auc"];

/// Rows of cells, the first of which is the header.
pub(super) struct Grid(pub Vec<Vec<String>>);

impl Report {
    /// What was done, in a few sentences.
    pub(super) fn lead(&self) -> Vec<String> {
        let tested: usize = self.folds.iter().map(|fold| fold.rows).sum();
        let mut lines = vec![
            format!("Pipeline: {}.", self.pipeline),
            format!("{} rows, {} of them positive; {}.", self.rows, self.positives, self.split),
            format!(
                "Training took {:.2} s, and classifying {tested} rows {:.1} ms.",
                self.training_seconds,
                self.classification_seconds * 1e3
            ),
        ];
        lines.extend(self.trace.stack_forest.map(|forest| {
            format!(
                "The first search chose {} trees, depth {}, min leaf {} and min split {}.",
                forest.trees, forest.max_depth, forest.min_leaf, forest.min_split
            )
        }));
        lines
    }

    pub(super) fn grids(&self) -> Vec<Grid> {
        let learners =
            self.base_learners.iter().map(|base| (base.learner.to_string(), &base.metrics));
        let stack =
            learners.clone().next().map(|_| (self.pipeline.learner.to_string(), &self.metrics));
        let sources =
            self.folds.iter().filter_map(|fold| Some((fold.source.clone()?, &fold.metrics)));
        let grids = [
            self.measure_grid(),
            self.confusion_grid(),
            comparison("learner", learners.chain(stack)),
            comparison("source left out", sources),
        ];
        grids.into_iter().filter(|grid| grid.0.len() > 1).collect()
    }

    fn measure_grid(&self) -> Grid {
        let columns = if self.folds.len() > 1 { 6 } else { 2 };
        let header = ["measure", "all rows", "fold mean", "deviation", "lowest", "highest"];
        let mut rows = vec![header.map(str::to_owned).to_vec()];
        for &name in &self.order {
            let spread = self.spread.get(name).map(|s| [s.mean, s.deviation, s.min, s.max]);
            let spread = (0..4).map(|at| fraction(spread.map(|values| values[at])));
            rows.push(
                [title(name), fraction(self.metric(name))].into_iter().chain(spread).collect(),
            );
        }
        rows.iter_mut().for_each(|row| row.truncate(columns));
        Grid(rows)
    }

    fn confusion_grid(&self) -> Grid {
        let row = |class: &str, flagged: usize, passed: usize, measures: &Measures| {
            let shares = ["precision", "recall", "f1"].map(|name| fraction(measures[name]));
            [class.to_owned(), flagged.to_string(), passed.to_string()]
                .into_iter()
                .chain(shares)
                .collect()
        };
        let counts = self.confusion;
        Grid(vec![
            ["class", "flagged", "passed", "precision", "recall", "F1"].map(str::to_owned).to_vec(),
            row("positive", counts.true_positives, counts.false_negatives, &self.metrics),
            row("negative", counts.false_positives, counts.true_negatives, &self.negative_class),
        ])
    }
}

fn comparison<'a>(of: &str, rows: impl Iterator<Item = (String, &'a Measures)>) -> Grid {
    let row = |first: String, rest: [String; 6]| [first].into_iter().chain(rest).collect();
    let rows =
        rows.map(|(name, measures)| row(name, COMPARED.map(|name| fraction(measures[name]))));
    Grid([row(of.to_owned(), COMPARED.map(title))].into_iter().chain(rows).collect())
}

fn title(measure: &str) -> String {
    match measure {
        "false_alarms" => "false positives".to_owned(),
        "detection_at_1_percent" => "detection at 1% false positives".to_owned(),
        "detection_at_0_1_percent" => "detection at 0.1% false positives".to_owned(),
        short if short.len() <= 3 => short.to_uppercase(),
        long => long.replace('_', " "),
    }
}

fn fraction(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.4}"))
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |at: usize| {
            self.0.iter().map(|row| printable(&row[at]).chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.0[0].len()).map(width).collect();
        for row in &self.0 {
            // A source's name may be longer than any width that a format takes.
            let name = printable(&row[0]);
            write!(f, "{name}{}", " ".repeat(widths[0] - name.chars().count()))?;
            row.iter()
                .zip(&widths)
                .skip(1)
                .try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lead().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.grids().iter().try_for_each(|grid| write!(f, "\n{grid}"))
    }
}
