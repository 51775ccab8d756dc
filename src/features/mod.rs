//! Facts, or a published table's columns, as named features. Training and scanning share them.

mod apk;

pub use apk::AppFeature;
