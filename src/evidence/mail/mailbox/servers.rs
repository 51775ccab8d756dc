//! Whose `Authentication-Results` the rest of the mailbox shows to be the receiver's.

use super::counts::Counts;

use crate::mail::{Authentication, Outcome};

/// Fewer messages could all be one forger's.
const FEWEST_OF_A_GATEWAY: u64 = 5;
/// Fewer delivered messages do not show that the receiver records no results.
const FEWEST_WITHOUT_RESULTS: u64 = 20;

/// How the sender authenticated, given how many messages bear any server's results.
///
/// A gateway in front of the receiver stamps most of the mail, though no `Received` line ties it to
/// the receiver. Where hardly any mail has results, the receiver writes none, and a pass is the
/// sender's own work whatever name it bears.
pub(super) fn sender_outcome(counts: &Counts, stamped: u64, recorded: &Authentication) -> Outcome {
    let by_server =
        recorded.server.as_deref().and_then(|it| counts.servers.get(&counts.secret.key(it)));
    let is_gateway =
        by_server.is_some_and(|&it| it >= FEWEST_OF_A_GATEWAY && 2 * it > counts.delivered);
    let records_none =
        counts.delivered >= FEWEST_WITHOUT_RESULTS && 10 * stamped < counts.delivered;
    match recorded.sender {
        Outcome::Pass if records_none => Outcome::Unknown,
        _ if recorded.has_untrusted_pass && is_gateway => Outcome::Pass,
        outcome => outcome,
    }
}
