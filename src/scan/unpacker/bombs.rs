//! Learns ahead of time which containers in a file expand past the limit.
//!
//! Judging all that a bomb gives up to the limit would take seconds. So a file that starts to expand
//! as no real one does is first read to its end without judging anything, which is quick.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use super::Unpacker;
use crate::limits::{EXPANSION_RATIO, LimitExceeded};
use crate::scan::address::Place;
use crate::scan::found::Payload;
use crate::scan::walk::Source;

impl Unpacker<'_> {
    /// Fails once a container has expanded too far, or is known to be about to.
    pub(super) fn check_expansion(&self, container: &Place) -> Result<(), LimitExceeded> {
        self.expansion.check()?;
        let Some(source) = self.source else { return Ok(()) };
        let stored = Some(self.reported.get()).filter(|&read| read > 0).unwrap_or(source.size());
        let is_bomb = self.expansion.is_unusual_for(stored)
            && source.bombs.get_or_init(|| self.find_bombs(source)).contains(&container.address);
        if is_bomb { Err(LimitExceeded(EXPANSION_RATIO)) } else { Ok(()) }
    }

    fn find_bombs(&self, source: &Source) -> BTreeSet<String> {
        let mut bombs = BTreeSet::new();
        self.options.monitor.expect(source.size());
        // A stop shows again at the next item, so the flow is not needed here.
        let _ = Unpacker::for_file(source, self.options, self.scope).read(source, &mut |found| {
            if let Payload::Unreadable { cause, .. } = found.payload
                && cause.limit == Some(EXPANSION_RATIO)
            {
                bombs.insert(found.place.address);
            }
            Continue(())
        });
        bombs
    }
}
