//! A manifest model's error rates, on families and packages that each fold leaves out.

use std::collections::BTreeMap;

use super::{App, ManifestRecipe};
use crate::learn::{Progress, RowBuf, Split};
use crate::model::{Rate, manifest};
use crate::training::TrainingError;

pub fn cross_validate(
    recipe: &ManifestRecipe,
    apps: &[&App],
    folds: usize,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Rate>, TrainingError> {
    let labels: Vec<bool> = apps.iter().map(|app| app.row.is_malware()).collect();
    let groups: Vec<&str> = apps.iter().map(|app| app.row.group()).collect();
    let mut scores = vec![0.0; apps.len()];
    for (done, split) in Split::grouped(&labels, &groups, folds, recipe.seed)?.iter().enumerate() {
        progress(Progress { stage: Progress::FOLDS, done, total: folds });
        let members =
            recipe.fit(&Vec::from_iter(split.train.iter().map(|&at| apps[at])), progress)?;
        let mut known = BTreeMap::new();
        for &at in split.test.iter().filter(|&&at| apps[at].declared.is_online()) {
            let traits = &apps[at].traits;
            let score = || manifest::mean(&members, RowBuf::binary(traits.clone()).as_row());
            scores[at] = *known.entry(traits).or_insert_with(score);
        }
    }
    let mut rates = Vec::new();
    for (source, table) in recipe.tables.iter().enumerate() {
        let of_class = |is_malware| {
            let scored = apps.iter().zip(&scores);
            let chosen =
                scored.filter(|(it, _)| it.source == source && it.row.is_malware() == is_malware);
            Group::all(chosen.map(|(app, &score)| (*app, score >= recipe.thresholds.suspicious)))
        };
        let (benign, families) = (of_class(false), of_class(true));
        let recent: Vec<_> = families
            .iter()
            .copied()
            .filter(|it| it.first_year >= Some(recipe.recent_from))
            .collect();
        let on = |groups: &[Group], what: &str| {
            format!("{}, {} {what} left out in turn, suspicious", table.name, groups.len())
        };
        let since = format!("families new since {}", recipe.recent_from);
        for (groups, what) in [(&families, "families"), (&recent, &since)] {
            let rate =
                |mean| Rate { on: on(groups, what), detection: Some(mean), ..Rate::default() };
            rates.extend(mean_flagged(groups).map(rate));
        }
        rates.extend(mean_flagged(&benign).map(|mean| Rate {
            on: on(&benign, "packages"),
            false_positive_rate: Some(mean),
            ..Rate::default()
        }));
    }
    Ok(rates)
}

/// The apps of one family or package.
#[derive(Clone, Copy)]
struct Group {
    apps: u32,
    flagged: u32,
    first_year: Option<i16>,
}

impl Group {
    fn all<'a>(apps: impl Iterator<Item = (&'a App<'a>, bool)>) -> Vec<Self> {
        let mut groups = BTreeMap::new();
        for (App { row, .. }, is_flagged) in apps {
            let empty = Self { apps: 0, flagged: 0, first_year: row.year() };
            let group = groups.entry(row.group()).or_insert(empty);
            group.apps += 1;
            group.flagged += u32::from(is_flagged);
            group.first_year = group.first_year.min(row.year());
        }
        groups.into_values().collect()
    }
}

/// Each group counts once, however many apps it has.
fn mean_flagged(groups: &[Group]) -> Option<f64> {
    let sum: f64 = groups.iter().map(|it| f64::from(it.flagged) / f64::from(it.apps)).sum();
    (!groups.is_empty()).then(|| (sum / groups.len() as f64 * 1e4).round() / 1e4)
}
