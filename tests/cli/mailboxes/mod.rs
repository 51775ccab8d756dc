//! The stores and exports that hold messages.

mod exports;
mod mbox;
mod outlook;
