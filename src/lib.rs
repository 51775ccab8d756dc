//! A static scanner for Android apps and mail.

pub mod apk;
pub mod blob;
pub mod container;
pub mod context;
pub mod identify;
pub mod learn;
pub mod limits;
pub mod mail;
pub mod output;
pub mod record;
pub mod report;
pub mod rules;
