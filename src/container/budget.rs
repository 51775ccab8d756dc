//! Sums what the files of one message cost, so that many small ones cannot add up to a bomb.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits::{Limit, LimitExceeded};

/// What has been spent against each limit. Clones share the sums.
#[derive(Debug, Clone, Default)]
pub struct Budget(Arc<Mutex<Vec<(Limit, u64)>>>);

impl Budget {
    /// Counts `amount`, and fails once the sum passes the limit.
    pub fn spend(&self, limit: Limit, amount: u64) -> Result<(), LimitExceeded> {
        let mut sums = self.sums();
        let index = sums.iter().position(|(known, _)| *known == limit).unwrap_or_else(|| {
            sums.push((limit, 0));
            sums.len() - 1
        });
        sums[index].1 = sums[index].1.saturating_add(amount);
        limit.check(sums[index].1)
    }

    /// How much may still be spent.
    pub fn left(&self, limit: Limit) -> u64 {
        limit.most.saturating_sub(self.spent(limit))
    }

    fn sums(&self) -> MutexGuard<'_, Vec<(Limit, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spent(&self, limit: Limit) -> u64 {
        self.sums().iter().find(|(known, _)| *known == limit).map_or(0, |&(_, sum)| sum)
    }
}
