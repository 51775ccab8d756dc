//! Facts, or a published table's columns, as named features. Training and scanning share them.

mod apk;
pub mod mail;
pub mod manifest;

pub use apk::AppFeature;
