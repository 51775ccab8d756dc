//! The policy for messages: the models and the rules each add log-odds, and the sum decides.

use super::{Decision, on_record_scale};
use crate::learn::sigmoid;
use crate::model::mail::{MailScores, log_odds};
use crate::record::{Finding, ModelScore, Strength, Thresholds, Verdict};

/// Filler that reads like wanted mail is free to add, so harmless words count for this share only.
const ACQUITTAL_BY_WORDS: f64 = 0.15;
/// The most that words may add against a sender of which the structure model thinks well. Each
/// unit of its trust takes one more off, down to [`WORDS_AGAINST_TRUSTED`].
const WORDS_AGAINST_UNKNOWN: f64 = 5.0;
const WORDS_AGAINST_TRUSTED: f64 = 2.0;
/// How far past the threshold a strong finding puts a message, whatever else speaks for it.
const STRONG_MARGIN: f64 = 5.0;
/// How much the general opinion still counts beside a model of the user's own mail.
const GENERAL_SHARE: f64 = 0.6;
/// For a message of which the general models can see nothing.
const WITHOUT_MODELS: Thresholds = Thresholds { suspicious: 0.85, malicious: 0.93 };
/// Log-odds are divided by this on their way to the score, whose four places must still rank them.
const SPREAD: f64 = 3.0;

pub(super) fn decide(findings: &[Finding], scores: &MailScores) -> Decision {
    let (evidence, thresholds) = match scores.correction {
        Some((own, thresholds)) => (own + head_start(findings, scores), thresholds),
        None => general_evidence(findings, scores),
    };
    let spread = |log_odds: f64| sigmoid(log_odds / SPREAD);
    let thresholds = Thresholds {
        suspicious: spread(log_odds(thresholds.suspicious)),
        malicious: spread(log_odds(thresholds.malicious)),
    };
    let joined = ModelScore {
        name: String::new(),
        score: spread(evidence),
        thresholds,
        reasons: Vec::new(),
    };
    let mut score = on_record_scale(&joined);
    // No taste in mail makes a harmful attachment safe.
    if findings.iter().any(|it| it.strength == Strength::Strong && it.suggests == Verdict::Malware)
    {
        score = score.max(0.95);
    }
    // Only a rule finds deceit or harm. What the models alone flag is spam.
    let weighty = findings.iter().filter(|finding| finding.strength > Strength::Weak);
    Decision::from_score(
        score,
        weighty.map(|finding| finding.suggests).fold(Verdict::Spam, Verdict::max),
    )
}

/// The log-odds of the structure and text models together.
pub(crate) fn join(structure: f64, text: f64) -> f64 {
    let most = if structure < 0.0 {
        (WORDS_AGAINST_UNKNOWN + structure).max(WORDS_AGAINST_TRUSTED)
    } else {
        f64::MAX
    };
    structure + if text < 0.0 { text * ACQUITTAL_BY_WORDS } else { text.min(most) }
}

/// The log-odds from which a model of the user's own mail starts, and which it learns to correct.
pub(crate) fn head_start(findings: &[Finding], scores: &MailScores) -> f64 {
    let (evidence, thresholds) = general_evidence(findings, scores);
    GENERAL_SHARE * (evidence - log_odds(thresholds.malicious))
}

fn general_evidence(findings: &[Finding], scores: &MailScores) -> (f64, Thresholds) {
    let thresholds = scores.thresholds.unwrap_or(WITHOUT_MODELS);
    let by_models = scores.pipeline + join(scores.structure, scores.text);
    let evidence = by_models + findings.iter().map(weight).sum::<f64>();

    let against = |strength| {
        findings
            .iter()
            .filter(|it| it.strength == strength && it.suggests != Verdict::Benign)
            .count()
    };
    let floor = match (against(Strength::Strong), against(Strength::Medium)) {
        (1.., _) => log_odds(thresholds.malicious) + STRONG_MARGIN,
        (0, 2..) => log_odds(thresholds.suspicious).midpoint(log_odds(thresholds.malicious)),
        _ => f64::MIN,
    };
    (evidence.max(floor), thresholds)
}

/// Rules and models often see the same fact, so a finding adds less than it would alone.
fn weight(finding: &Finding) -> f64 {
    match (finding.suggests, finding.strength) {
        (Verdict::Benign, Strength::Weak) => -0.3,
        (Verdict::Benign, Strength::Medium) => -2.0,
        (Verdict::Benign, Strength::Strong) => -6.0,
        (_, Strength::Weak) => 0.2,
        (_, Strength::Medium) => 1.5,
        (_, Strength::Strong) => 4.0,
    }
}
