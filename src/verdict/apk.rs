//! The policy for apps.
//!
//! A *sign* is a medium finding, or a view of the app whose models pass their first threshold. The
//! views are the manifest, the code, and a user's own models.
//!
//! | Verdict | When |
//! |---|---|
//! | `malware` | A strong finding; four signs, of which one is a view; the manifest and the code both past their second threshold; or a user's model past its second threshold |
//! | `suspicious` | Two signs; the manifest or a user's model as the only sign; or the code past its second threshold |
//!
//! Permissions alone never make `malware`, since remote-control and backup tools ask for the same.

use super::{Decision, MALICIOUS_FROM, SUSPICIOUS_FROM, on_record_scale};
use crate::model::{AppScore, View};
use crate::record::{Finding, Strength, Verdict};

const SIGNS_OF_SUSPICIOUS: usize = 2;
const SIGNS_OF_MALWARE: usize = 4;

/// The part of a verdict's band that its scores fill, which keeps them out of the next band.
const BAND_FILLED: f64 = 0.99;

/// What the models of each view say, on the record's scale. A view without a score says 0.
#[derive(Default)]
struct Views {
    manifest: f64,
    code: f64,
    own: f64,
}

impl Views {
    fn of(models: &[AppScore]) -> Self {
        let mut views = Self::default();
        let mut manifest = Vec::new();
        for AppScore { view, model } in models {
            let score = on_record_scale(model);
            match view {
                View::Manifest => manifest.push(score),
                View::Code => views.code = score,
                View::Custom => views.own = views.own.max(score),
            }
        }
        // These read the same permissions, so they are one opinion.
        views.manifest = manifest.iter().sum::<f64>() / manifest.len().max(1) as f64;
        views
    }
}

pub(super) fn decide(findings: &[Finding], models: &[AppScore]) -> Decision {
    let Views { manifest, code, own } = Views::of(models);
    let against = findings.iter().filter(|finding| finding.suggests != Verdict::Benign);
    let count = |strength| against.clone().filter(|finding| finding.strength == strength).count();
    let flagging = [manifest, code, own].iter().filter(|&&view| view >= SUSPICIOUS_FROM).count();
    let signs = count(Strength::Medium) + flagging;

    let is_malware = count(Strength::Strong) > 0
        || (signs >= SIGNS_OF_MALWARE && flagging > 0)
        || manifest.min(code).max(own) >= MALICIOUS_FROM;
    let is_suspicious = signs >= SIGNS_OF_SUSPICIOUS
        || manifest.max(own) >= SUSPICIOUS_FROM
        || code >= MALICIOUS_FROM;
    let (from, to) = match (is_malware, is_suspicious) {
        (true, _) => (MALICIOUS_FROM, 1.0),
        (false, true) => (SUSPICIOUS_FROM, MALICIOUS_FROM),
        (false, false) => (0.0, SUSPICIOUS_FROM),
    };
    let risk = against.fold(manifest.max(code).max(own), raised);
    Decision::from_score(from + (to - from) * BAND_FILLED * risk, Verdict::Malware)
}

/// A finding takes a risk part of the way to 1. This only ranks apps that have the same verdict.
fn raised(risk: f64, finding: &Finding) -> f64 {
    let part = match finding.strength {
        Strength::Weak => 0.03,
        Strength::Medium => 0.3,
        Strength::Strong => 0.8,
    };
    risk + (1.0 - risk) * part
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{ModelScore, Thresholds};
    use Strength::{Medium, Strong, Weak};

    const LOW: f64 = 0.1;
    const RAISED: f64 = 0.85;
    const HIGH: f64 = 1.0;

    /// The scores are those of the two manifest models, the code model and a user's model.
    fn judge(strengths: &[Strength], scores: &[f64]) -> Decision {
        let finding = |&strength| Finding::new("", "", strength, Verdict::Malware, Vec::new());
        let thresholds = Thresholds { suspicious: 0.8, malicious: 0.9 };
        let model = |(view, &score)| AppScore {
            view,
            model: ModelScore { name: String::new(), score, thresholds, reasons: Vec::new() },
        };
        let views = [View::Manifest, View::Manifest, View::Code, View::Custom].into_iter();
        decide(
            &Vec::from_iter(strengths.iter().map(finding)),
            &Vec::from_iter(views.zip(scores).map(model)),
        )
    }

    #[test]
    fn the_policy_is_as_its_table_says() {
        let cases: [(&[Strength], &[f64], Verdict); 12] = [
            (&[Weak, Weak, Weak, Medium], &[LOW, LOW, LOW], Verdict::Benign),
            (&[], &[RAISED, LOW, LOW], Verdict::Benign),
            (&[], &[LOW, LOW, RAISED], Verdict::Benign),
            (&[Medium], &[LOW, LOW, RAISED], Verdict::Suspicious),
            (&[], &[LOW, LOW, HIGH], Verdict::Suspicious),
            (&[], &[HIGH, HIGH], Verdict::Suspicious),
            (&[Medium; 6], &[LOW, LOW, LOW], Verdict::Suspicious),
            (&[], &[LOW, LOW, LOW, RAISED], Verdict::Suspicious),
            (&[Strong], &[], Verdict::Malware),
            (&[Medium; 3], &[RAISED, RAISED], Verdict::Malware),
            (&[], &[HIGH, HIGH, HIGH], Verdict::Malware),
            (&[], &[LOW, LOW, LOW, HIGH], Verdict::Malware),
        ];
        for (strengths, scores, verdict) in cases {
            assert_eq!(judge(strengths, scores).verdict, verdict, "{strengths:?} {scores:?}");
        }
    }

    #[test]
    fn more_evidence_ranks_higher_within_a_verdict() {
        assert!(judge(&[Medium], &[LOW; 3]).score > judge(&[], &[LOW; 3]).score);
        assert!(judge(&[Strong], &[RAISED; 3]).score > judge(&[Strong], &[LOW; 3]).score);
    }
}
