//! A static scanner for Android apps and mail: offline, it gives each a verdict with its reasons.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use cribble::scan::{Inputs, Scanner};
//!
//! let summary = Scanner::default().scan(&Inputs::from_iter(["fixtures/demo"]), |record| {
//!     println!("{} {}", record.verdict, record.path);
//!     ControlFlow::Continue(())
//! });
//! assert!(summary.judged > 0);
//! ```
//!
//! [`scan::Settings`] adds your own models, rules and lists, [`record::Record`] is what comes back,
//! and [`report`] renders it. Data flows one way:
//!
//! [`identify`] → [`container`] → [`apk`], [`mail`], [`evidence`] → [`features`] → [`model`],
//! [`rules`] → [`verdict`] → [`report`]

pub mod apk;
mod asn1;
mod attachment;
pub mod blob;
#[doc(hidden)]
pub mod cli;
pub mod container;
pub mod evidence;
pub mod features;
pub mod identify;
mod lanes;
pub mod learn;
pub mod limits;
mod little_endian;
pub mod mail;
pub mod model;
pub mod output;
pub mod record;
pub mod report;
pub mod rules;
pub mod scan;
pub mod training;
pub mod verdict;
