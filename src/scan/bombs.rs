//! Learns ahead of time which containers in a file expand past the limit.
//!
//! Judging all that a bomb gives up to the limit would take seconds. So a file that starts to expand
//! as no real one does is first read to its end without judging anything, which is quick.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Continue};
use std::sync::OnceLock;

use super::address::Place;
use super::found::{Payload, Sink};
use crate::limits::{EXPANSION_RATIO, LimitExceeded};

const REFUSAL: LimitExceeded = LimitExceeded(EXPANSION_RATIO);

/// The addresses of one file's bombs, once it has been read ahead.
#[derive(Debug, Default)]
pub(super) struct Bombs(OnceLock<BTreeSet<String>>);

impl Bombs {
    /// Fails if `read`, which goes through the whole file, would refuse the container in the end.
    pub fn check(
        &self,
        container: &Place,
        read: impl FnOnce(&mut Sink) -> ControlFlow<()>,
    ) -> Result<(), LimitExceeded> {
        let refused = self.0.get_or_init(|| {
            let (cause, mut refused) = (REFUSAL.to_string(), BTreeSet::new());
            // A stop shows again at the next item, so the flow is not needed here.
            let _ = read(&mut |found| {
                if matches!(found.payload, Payload::Unreadable { why, .. } if why.contains(&cause))
                {
                    refused.insert(found.place.address);
                }
                Continue(())
            });
            refused
        });
        if refused.contains(&container.address) { Err(REFUSAL) } else { Ok(()) }
    }
}
