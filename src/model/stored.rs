//! The body of a model file in format 1.
//!
//! Postcard stores no field names, so these types are the format: an enum may gain a variant at
//! its end, and nothing else may change.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::family::{Families, Profile};
use super::manifest::MOST_MEMBERS;
use super::{AppModel, Body, MailModel, ManifestModel, VisibleCode};
use crate::features::AppFeature;
use crate::features::manifest::Trait;
use crate::learn::{
    self,
    stored::{at_most, parts},
};
use crate::record::Thresholds;

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "it lives only while a file is read or written")]
pub enum StoredBody {
    Table {
        #[serde(deserialize_with = "parts")]
        columns: Vec<String>,
        fitted: learn::Model,
        threshold: f64,
    },
    Apk {
        #[serde(deserialize_with = "parts")]
        features: Vec<StoredFeature>,
        fitted: learn::Model,
        suspicious: f64,
        malicious: f64,
        least_calls: u32,
        #[serde(deserialize_with = "parts")]
        methods: Vec<String>,
    },
    Mail(MailModel),
    Manifest {
        #[serde(deserialize_with = "parts")]
        traits: Vec<StoredTrait>,
        #[serde(deserialize_with = "at_most::<MOST_MEMBERS, _, _>")]
        members: Vec<learn::Model>,
        suspicious: f64,
        malicious: f64,
        #[serde(deserialize_with = "parts")]
        markers: Vec<String>,
        /// A family's name, and positions in `markers`.
        #[serde(deserialize_with = "parts")]
        profiles: Vec<(String, Vec<u32>)>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum StoredFeature {
    Permission(String),
    Intent(String),
    Api(String),
}

/// A trait, stored as its name.
pub struct StoredTrait(&'static Trait);

impl Serialize for StoredTrait {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name)
    }
}

impl<'de> Deserialize<'de> for StoredTrait {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let known = Trait::named(&String::deserialize(deserializer)?);
        known.map(Self).ok_or_else(|| de::Error::custom("unknown trait"))
    }
}

impl From<Body> for StoredBody {
    fn from(body: Body) -> Self {
        match body {
            Body::Table { columns, fitted, threshold } => {
                Self::Table { columns, fitted, threshold }
            }
            Body::Apk(AppModel { features, fitted, thresholds, needs }) => Self::Apk {
                features: features.into_iter().map(StoredFeature::from).collect(),
                fitted,
                suspicious: thresholds.suspicious,
                malicious: thresholds.malicious,
                least_calls: needs.calls,
                methods: needs.methods,
            },
            Body::Mail(model) => Self::Mail(model),
            Body::Manifest(ManifestModel { traits, members, thresholds, families }) => {
                Self::Manifest {
                    traits: traits.into_iter().map(StoredTrait).collect(),
                    members,
                    suspicious: thresholds.suspicious,
                    malicious: thresholds.malicious,
                    markers: families.markers,
                    profiles: families
                        .profiles
                        .into_iter()
                        .map(|it| (it.family, it.markers))
                        .collect(),
                }
            }
        }
    }
}

impl From<StoredBody> for Body {
    fn from(body: StoredBody) -> Self {
        match body {
            StoredBody::Table { columns, fitted, threshold } => {
                Self::Table { columns, fitted, threshold }
            }
            StoredBody::Apk { features, fitted, suspicious, malicious, least_calls, methods } => {
                Self::Apk(AppModel {
                    features: features.into_iter().map(AppFeature::from).collect(),
                    fitted,
                    thresholds: Thresholds { suspicious, malicious },
                    needs: VisibleCode { calls: least_calls, methods },
                })
            }
            StoredBody::Mail(model) => Self::Mail(model),
            StoredBody::Manifest { traits, members, suspicious, malicious, markers, profiles } => {
                let profile = |(family, markers)| Profile { family, markers };
                Self::Manifest(ManifestModel {
                    traits: traits.into_iter().map(|stored| stored.0).collect(),
                    members,
                    thresholds: Thresholds { suspicious, malicious },
                    families: Families {
                        markers,
                        profiles: profiles.into_iter().map(profile).collect(),
                    },
                })
            }
        }
    }
}

impl From<AppFeature> for StoredFeature {
    fn from(feature: AppFeature) -> Self {
        match feature {
            AppFeature::Permission(name) => Self::Permission(name),
            AppFeature::Intent(name) => Self::Intent(name),
            AppFeature::Api(method) => Self::Api(method),
        }
    }
}

impl From<StoredFeature> for AppFeature {
    fn from(feature: StoredFeature) -> Self {
        match feature {
            StoredFeature::Permission(name) => Self::Permission(name),
            StoredFeature::Intent(name) => Self::Intent(name),
            StoredFeature::Api(method) => Self::Api(method),
        }
    }
}
