//! The passwords that are tried on locked archives and documents.

use std::cell::{Cell, OnceCell, RefCell};

use super::budget::Budget;
use super::error::ContainerError;
use crate::limits::{KEY_DERIVATION, LimitExceeded, PASSWORD_TRIES};

/// The user's passwords, and for an attachment also the likely ones in its message.
#[derive(Default)]
pub struct Passwords<'a> {
    given: &'a [String],
    message: Option<FromMessage<'a>>,
    /// The files of one archive or message mostly share theirs, so it is tried first.
    last_accepted: RefCell<Option<String>>,
    locks_met: Cell<u64>,
}

struct FromMessage<'a> {
    budget: &'a Budget,
    find: &'a dyn Fn() -> Vec<String>,
    found: OnceCell<Vec<String>>,
}

impl<'a> Passwords<'a> {
    /// For a file on disk.
    pub fn given(given: &'a [String]) -> Self {
        Self { given, ..Self::default() }
    }

    /// For the files of one message. `find` is called when the first locked one is met.
    pub fn for_message(
        given: &'a [String],
        find: &'a dyn Fn() -> Vec<String>,
        budget: &'a Budget,
    ) -> Self {
        let message = Some(FromMessage { budget, find, found: OnceCell::new() });
        Self { given, message, ..Self::default() }
    }

    /// Whether the work on passwords is limited, as it is for an attachment.
    pub(super) fn is_limited(&self) -> bool {
        self.message.is_some()
    }

    /// Counts the work of deriving more keys from a password.
    pub(super) fn charge(&self, rounds: u64) -> Result<(), LimitExceeded> {
        self.message.as_ref().map_or(Ok(()), |it| it.budget.spend(KEY_DERIVATION, rounds))
    }

    /// How many locks the passwords have been asked for.
    pub fn locks_met(&self) -> u64 {
        self.locks_met.get()
    }

    /// What `open` gives for the first password that it accepts. One try takes `rounds` of hashing.
    pub fn try_each<T>(
        &self,
        rounds: u64,
        mut open: impl FnMut(&str) -> Option<T>,
    ) -> Result<T, ContainerError> {
        self.locks_met.update(|count| count + 1);
        KEY_DERIVATION.check(rounds)?;
        let last = self.last_accepted.borrow().clone();
        let likely =
            self.message.iter().flat_map(|message| message.found.get_or_init(message.find));
        let others = self.given.iter().chain(likely).filter(|&other| Some(other) != last.as_ref());
        for password in last.iter().chain(others) {
            if let Some(FromMessage { budget, .. }) = self.message {
                budget.spend(PASSWORD_TRIES, 0)?;
                budget.spend(KEY_DERIVATION, rounds)?;
            }
            if let Some(opened) = open(password) {
                self.last_accepted.replace(Some(password.clone()));
                return Ok(opened);
            }
            if let Some(FromMessage { budget, .. }) = self.message {
                budget.spend(PASSWORD_TRIES, 1)?;
            }
        }
        Err(if self.given.is_empty() {
            ContainerError::Locked
        } else {
            ContainerError::WrongPassword
        })
    }
}
