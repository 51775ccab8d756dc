//! The policy for messages.

use super::{Decision, on_record_scale, with_findings};
use crate::record::{Finding, ModelScore, Strength, Verdict};

pub(super) fn decide(findings: &[Finding], models: &[ModelScore]) -> Decision {
    let by_models = models.iter().map(on_record_scale).fold(0.0, f64::max);
    let weighty = findings.iter().filter(|finding| finding.strength > Strength::Weak);
    let condemned = weighty.map(|finding| finding.suggests).fold(Verdict::Spam, Verdict::max);
    Decision::from_score(with_findings(by_models, findings), condemned)
}
