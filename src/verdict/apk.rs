//! The policy for apps.

use super::{CONDEMNED_FROM, Decision, on_record_scale, with_findings};
use crate::record::{Finding, ModelScore, Verdict};

pub(super) fn decide(findings: &[Finding], models: &[ModelScore]) -> Decision {
    let by_models = models.iter().map(on_record_scale).fold(0.0, f64::max);
    // Benign apps ask for strong permissions too, so models alone stop short of `malware`.
    Decision::from_score(with_findings(by_models * CONDEMNED_FROM, findings), Verdict::Malware)
}
