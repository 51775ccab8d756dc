//! Sums what the files of one message cost, so that many small ones cannot add up to a bomb.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::limits::{Limit, LimitExceeded};

/// What has been spent against each limit. Clones share the sums.
#[derive(Debug, Clone, Default)]
pub struct Budget(Arc<Mutex<Costs>>);

/// An amount for each limit.
#[derive(Debug, Clone, Default)]
pub struct Costs(Vec<(Limit, u64)>);

impl Budget {
    /// Counts `amount`, and fails once the sum passes the limit.
    pub fn spend(&self, limit: Limit, amount: u64) -> Result<(), LimitExceeded> {
        limit.check(self.sums().add(limit, amount))
    }

    /// Counts all of `costs` if that passes no limit, and else none.
    pub fn spend_all(&self, costs: &Costs) -> bool {
        let fits = costs.0.iter().all(|&(limit, amount)| amount <= self.left(limit));
        for &(limit, amount) in costs.0.iter().filter(|_| fits) {
            self.sums().add(limit, amount);
        }
        fits
    }

    /// How much may still be spent.
    pub fn left(&self, limit: Limit) -> u64 {
        limit.most.saturating_sub(self.sums().of(limit))
    }

    /// The sums so far.
    pub fn costs(&self) -> Costs {
        self.sums().clone()
    }

    fn sums(&self) -> MutexGuard<'_, Costs> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Costs {
    /// What was added to `earlier` to reach these.
    pub fn since(&self, earlier: &Self) -> Self {
        Self(self.0.iter().map(|&(limit, sum)| (limit, sum - earlier.of(limit))).collect())
    }

    /// Whether no limit is passed.
    pub fn is_within_limits(&self) -> bool {
        self.0.iter().all(|&(limit, sum)| sum <= limit.most)
    }

    /// Whether nearly all of each limit is left.
    pub fn is_slight(&self) -> bool {
        self.0.iter().all(|&(limit, sum)| sum <= limit.most / 64)
    }

    fn of(&self, limit: Limit) -> u64 {
        self.0.iter().find(|(known, _)| *known == limit).map_or(0, |&(_, sum)| sum)
    }

    fn add(&mut self, limit: Limit, amount: u64) -> u64 {
        let sum = self.of(limit).saturating_add(amount);
        self.0.retain(|(known, _)| *known != limit);
        self.0.push((limit, sum));
        sum
    }
}
