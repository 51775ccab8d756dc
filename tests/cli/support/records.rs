//! Saved scans made to order, for the tests of the formats.

use serde_json::{Value, json};

/// Markup, a formula, terminal escapes, a direction override and links, all aimed at a reader.
pub const HOSTILE: &str = "=1+1;@SUM(1) </script><!--<script>document.title='run'</script>\
    <img src=//lure.invalid/a onerror=\"document.title='run'\"> \x1b]0;run\x07\u{9b}31m\r\n\
    \u{202e}fdp.apk https://lure.invalid/b [here](0) {0} {{data}}";

/// The record of a message that no rule or model has anything to say about.
pub fn message(path: &str, verdict: &str, score: f64, subject: &str) -> Value {
    json!({
        "schema": 1, "type": "item", "path": path, "depth": path.matches('!').count(),
        "parent": path.rsplit_once('!').map(|(parent, _)| parent),
        "kind": "message", "sha256": null, "verdict": verdict, "score": score, "complete": true,
        "findings": [], "models": [], "unread": [],
        "message": {"id": null, "from": null, "subject": subject, "date": null, "attachments": []},
    })
}

/// A phishing message with [`HOSTILE`] wherever a sender or a rule file can put text.
pub fn hostile() -> Value {
    let mut record = message("in box.mbox!1", "phishing", 0.99, HOSTILE);
    record["complete"] = json!(false);
    record["unread"] = json!([{"what": HOSTILE, "why": HOSTILE}]);
    record["findings"] = json!([{
        "id": "lure", "title": HOSTILE, "strength": "strong", "suggests": "phishing",
        "attack": ["T1566.002"], "evidence": [HOSTILE],
    }]);
    record["models"] = json!([{
        "name": HOSTILE, "score": 0.95, "thresholds": {"suspicious": 0.5, "malicious": 0.9},
        "reasons": [HOSTILE],
    }]);
    record["message"] = json!({
        "id": HOSTILE, "from": HOSTILE, "subject": HOSTILE, "date": HOSTILE, "attachments": [HOSTILE],
        "sender": "=1+1\u{202e}@lure.invalid", "links": ["https://lure.invalid/b"], "campaign": HOSTILE,
    });
    record
}

/// Records as the lines of a whole scan.
pub fn saved(records: &[Value]) -> String {
    let summary = json!({"schema": 1, "type": "summary", "found": records.len()});
    records.iter().chain([&summary]).map(|line| format!("{line}\n")).collect()
}
