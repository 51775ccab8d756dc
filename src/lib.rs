//! A static scanner for Android apps and mail.

pub mod blob;
pub mod limits;
pub mod mail;
pub mod record;
pub mod report;
pub mod rules;
