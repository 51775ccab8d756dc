//! Why something could not be unpacked.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{fmt, io};

use crate::limits::{Limit, LimitExceeded};

/// Why a container, or one thing in it, could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ContainerError {
    /// The bytes could not be fetched.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A limit was passed.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// The named format ends early.
    #[error("the {0} data is cut off")]
    CutOff(&'static str),
    /// The bytes break the rules of their format.
    #[error("damaged {format}: {why}")]
    Damaged {
        /// The format's name.
        format: &'static str,
        /// What is wrong.
        why: String,
    },
    /// The named format or variant has no reader.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// An encrypted file, and no password.
    #[error("locked with a password; give it with --password")]
    Locked,
    /// An encrypted file that no given password opens.
    #[error("locked with a password, and none of those given opens it")]
    WrongPassword,
    /// So many zip entries reuse the bytes of others, which only a zip bomb does.
    #[error("{0} zip entries overlap others, as in a zip bomb")]
    Overlapping(usize),
    /// A mailbox is not empty and yet holds no message.
    #[error("no message was found in the mailbox")]
    NoMessages,
    /// A reader panicked with this message.
    #[error("its reader failed: {0}")]
    Panicked(String),
}

impl ContainerError {
    pub(super) fn damaged(format: &'static str, why: impl fmt::Display) -> Self {
        Self::Damaged { format, why: why.to_string() }
    }

    /// The limit that was passed, however many readers the refusal came through.
    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::Limit(exceeded) => Some(exceeded.0),
            Self::Io(error) => {
                let cause = error.get_ref()?;
                let exceeded = cause.downcast_ref::<LimitExceeded>().map(|exceeded| exceeded.0);
                exceeded.or_else(|| cause.downcast_ref::<Arc<Self>>()?.limit())
            }
            _ => None,
        }
    }

    /// Gives this error anew for each of the files that it keeps from being read.
    pub(super) fn shared(self) -> impl Fn() -> Self {
        let error = Arc::new(self);
        move || Self::Io(io::Error::other(Arc::clone(&error)))
    }

    /// Whether the cause is a password that is missing.
    pub fn is_locked(&self) -> bool {
        matches!(self, Self::Locked | Self::WrongPassword)
    }
}

/// Runs a reader, and turns a panic into an error, so that it costs one record and not the run.
pub fn guarded<T>(read: impl FnOnce() -> T) -> Result<T, ContainerError> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        ContainerError::Panicked(text.to_owned())
    })
}
