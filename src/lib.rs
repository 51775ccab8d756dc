//! A static scanner for Android apps and mail.

pub mod apk;
pub mod blob;
pub mod container;
pub mod context;
pub mod features;
pub mod identify;
pub mod learn;
pub mod limits;
pub mod mail;
pub mod model;
pub mod output;
pub mod record;
pub mod report;
pub mod rules;
pub mod scan;
pub mod training;
pub mod verdict;
