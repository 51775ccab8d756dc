//! How a fitted pipeline is stored. The learners know nothing of it, and may change freely.

mod bounded;
mod convert;
mod format1;

pub(crate) use bounded::{at_most, parts};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Model;

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        format1::Model::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        format1::Model::deserialize(deserializer).map(Self::from)
    }
}
