//! A model's card, for the terminal. Its text comes from a file, and so may be hostile.

use std::fmt;

use super::text::printable;
use crate::model::{Card, Source};

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} ({})", printable(&self.name), self.kind)?;
        let indented = textwrap::Options::new(80).initial_indent("  ").subsequent_indent("  ");
        writeln!(f, "{}", textwrap::fill(&printable(&self.about), indented))?;
        writeln!(f, "  Pipeline: {}", printable(&self.pipeline))?;
        writeln!(f, "\n     benign  malicious  years      source")?;
        for Source { name, years, benign, malicious } in &self.data {
            let years = printable(years.as_deref().unwrap_or("unknown"));
            writeln!(f, "  {benign:>9}  {malicious:>9}  {years:<9}  {}", printable(name))?;
        }
        writeln!(f, "\n  false positives  detected    AUC  measured on")?;
        let percent =
            |rate: Option<f64>| rate.map_or("-".to_owned(), |r| format!("{:.1}%", r * 100.0));
        for rate in &self.rates {
            let (flagged, detected) = (percent(rate.false_positive_rate), percent(rate.detection));
            let auc = rate.auc.map_or("-".to_owned(), |auc| format!("{auc:.3}"));
            writeln!(f, "  {flagged:>15}  {detected:>8}  {auc:>5}  {}", printable(&rate.on))?;
        }
        Ok(())
    }
}
