//! What the receiving server recorded in `Authentication-Results` (RFC 8601).
//!
//! Anyone can write that header, so only the topmost copy counts, with the copies that follow it
//! under the same server id, and only if it stands above the headers that the sender wrote.

use serde::Serialize;

use super::header::{Field, Headers};
use super::{Address, domain, encoding};
use crate::lanes;

/// The result of one check.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// No trusted header records the check.
    #[default]
    Unknown,
    /// The check was made and settled nothing, as when the domain publishes no policy.
    Neutral,
    /// The check failed.
    Fail,
    /// The check passed.
    Pass,
}

/// The receiver's checks. They need DNS as it was, so they cannot be made again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Authentication {
    /// SPF, for whatever domain.
    pub spf: Outcome,
    /// The best result among the DKIM signatures, for whatever domain.
    pub dkim: Outcome,
    /// DMARC.
    pub dmarc: Outcome,
    /// Whether the `From` domain sent the message: by DMARC, or by an SPF or DKIM pass for that very
    /// domain. A pass shows who sent it, not that it is honest.
    pub sender: Outcome,
    /// Microsoft's `compauth`, which also weighs what DMARC does not see.
    pub composite: Outcome,
}

impl Authentication {
    pub(crate) fn of(headers: &Headers<'_>, from: Option<&Address>) -> Self {
        let mut found = Self::default();
        let from_domain = from.and_then(|from| from.domain.as_deref());
        let mut trusted_server = None;
        let added_on_the_way = headers.fields.iter().take_while(|(field, _)| {
            !matches!(field, Field::From | Field::Subject | Field::To | Field::MessageId)
        });
        let copies = added_on_the_way.skip_while(|it| it.0 != Field::AuthenticationResults);
        for (_, value) in copies.take_while(|it| it.0 == Field::AuthenticationResults) {
            let text = without_comments(&encoding::header_text(value));
            let server = text.split([';', ' ']).next().unwrap_or_default();
            if trusted_server.get_or_insert_with(|| server.to_owned()) != server {
                break;
            }
            text.split(';').for_each(|result| found.add(result, from_domain));
            // Microsoft omits the server id, which leaves nothing to match later copies by.
            if server.contains('=') {
                break;
            }
        }
        // A gateway that rewrites links breaks DMARC. Microsoft says so when it trusts that gateway.
        match (found.dmarc, found.composite) {
            (Outcome::Fail, Outcome::Pass) => found.sender = Outcome::Unknown,
            (Outcome::Fail, _) => found.sender = Outcome::Fail,
            (_, Outcome::Fail) => found.sender = found.sender.max(Outcome::Fail),
            _ => {}
        }
        found
    }

    fn add(&mut self, result: &str, from_domain: Option<&str>) {
        let mut pairs = result.split_ascii_whitespace().filter_map(|pair| pair.split_once('='));
        let Some((method, outcome)) = pairs.next() else { return };
        let outcome = match outcome {
            "pass" | "bestguesspass" => Outcome::Pass,
            "fail" => Outcome::Fail,
            _ => Outcome::Neutral,
        };
        let (slot, properties): (_, &[&str]) = match method {
            "spf" => (&mut self.spf, &["smtp.mailfrom"]),
            "dkim" => (&mut self.dkim, &["header.d", "header.i"]),
            "dmarc" => (&mut self.dmarc, &["header.from"]),
            "compauth" => (&mut self.composite, &[]),
            _ => return,
        };
        *slot = outcome.max(*slot);
        let is_aligned = outcome == Outcome::Pass
            && from_domain.is_some()
            && match pairs.find(|(property, _)| properties.contains(property)) {
                Some((_, checked)) => domain_of(checked).as_deref() == from_domain,
                None => method == "dmarc",
            };
        self.sender = self.sender.max(if is_aligned { Outcome::Pass } else { Outcome::Neutral });
    }
}

/// The registrable domain in the `d=` tag of a `DKIM-Signature`.
pub(super) fn signing_domain(signature: &[u8]) -> Option<String> {
    let mut tags = signature.split(|&byte| byte == b';');
    let value = tags.find_map(|tag| tag.trim_ascii_start().strip_prefix(b"d="))?;
    domain_of(str::from_utf8(value.trim_ascii()).ok()?)
}

fn domain_of(identity: &str) -> Option<String> {
    domain::registrable(&domain::host(identity.rsplit('@').next()?.trim_matches('"'))?)
}

/// Comments and quoted strings repeat what the sender said, which may look like a result.
fn without_comments(text: &str) -> String {
    let (mut depth, mut in_quotes) = (0_usize, false);
    let (mut kept, mut start) = (String::with_capacity(text.len()), 0);
    for end in lanes::ends(text.as_bytes(), |block| lanes::any_of(block, b"\"()")) {
        let mark = text.as_bytes().get(end);
        // Inside quotes a parenthesis is text.
        let is_text = in_quotes && mark.is_some_and(|&mark| mark != b'"');
        let piece = &text[start..end + usize::from(is_text)];
        match (depth, in_quotes) {
            (0, true) => kept.extend(piece.split([';', ' '])),
            (0, false) => kept.push_str(piece),
            _ => {}
        }
        match mark {
            Some(b'"') if depth == 0 => in_quotes = !in_quotes,
            Some(b'(') if !in_quotes => depth += 1,
            Some(b')') if !in_quotes => depth = depth.saturating_sub(1),
            _ => {}
        }
        start = end + 1;
    }
    kept.make_ascii_lowercase();
    kept
}
