//! Cross-validation of a corpus.

use super::{Corpus, Plan, Report, SplitBy, TrainingError};
use crate::learn::{Evaluation, Fitting, Progress, Validation};

/// Tests a pipeline on a corpus as `plan` says.
pub fn evaluate(
    corpus: &dyn Corpus,
    plan: &Plan,
    validation: &Validation,
) -> Result<Report, TrainingError> {
    let examples = corpus.examples();
    let mut evaluation = Evaluation { folds: Vec::new() };
    let mut report = Report::begin(plan, validation);
    for repeat in 0..plan.repeats {
        let seed = validation.fitting.seed.wrapping_add(repeat);
        let rows = plan.rows(examples, seed)?;
        let splits = plan.splits(corpus, &rows, seed)?;
        let validation =
            Validation { fitting: Fitting { seed, ..validation.fitting }, ..*validation };
        for split in &splits {
            let (done, total) = (evaluation.folds.len(), splits.len() * plan.repeats as usize);
            (validation.fitting.progress)(Progress { stage: Progress::FOLDS, done, total });
            let result = corpus.test(split, &validation)?;
            if done == 0 {
                report.describe(
                    &super::labels(examples, rows.iter().copied()),
                    corpus.top_features(split, &result),
                );
            }
            let source = (plan.split == SplitBy::Source).then(|| &examples[split.test[0]].source);
            report.add_fold(seed, source.cloned(), &result);
            evaluation.folds.push(result);
        }
    }
    Ok(report.finish(&evaluation))
}
