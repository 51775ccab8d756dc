//! What a server in front of the receiver recorded. Only the user can say that it is their gateway.

use super::received::{Route, operator};
use super::results::Results;
use super::{Authentication, Outcome};
use crate::mail::header::{Field, Headers};

/// The outside server that the receiver took a message from, and the results in its stretch of headers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Relay {
    /// Its registrable domain, as the receiver names it.
    pub host: String,
    /// That of the results' server id.
    pub server: String,
    pub sender: Outcome,
}

impl Relay {
    /// `copies` are the results from the top, each with the number of `Received` lines above it.
    pub(super) fn of<'a>(
        headers: &Headers<'_>,
        route: &Route,
        copies: impl Iterator<Item = (usize, &'a Results)>,
        from_domain: Option<&str>,
    ) -> Option<Self> {
        let host = route.outside_client.as_ref()?;
        let mut foreign =
            copies.filter(|(above, it)| !route.vouches_for(it.server_id.as_deref(), *above));
        let (hops_above, results) = foreign.next().filter(|(_, it)| !it.is_malformed)?;
        // Below the line by which it took the message, the sender's own headers begin.
        let own_hops = Route::of(headers.all(Field::Received).skip(route.hops())).hops();
        (hops_above <= route.hops() + own_hops).then(|| {
            let mut recorded = Authentication::default();
            recorded.add(results, from_domain);
            recorded.add_failures(results, from_domain, true);
            let server = operator(results.server_id.as_deref()).to_owned();
            Self { host: host.clone(), server, sender: recorded.sender }
        })
    }
}
