//! The body of a model file in format 1.
//!
//! Postcard stores no field names, so these types are the format: an enum may gain a variant at
//! its end, and nothing else may change.

use serde::{Deserialize, Serialize};

use super::{AppModel, Body, MailModel, VisibleCode};
use crate::features::AppFeature;
use crate::learn::{self, stored::parts};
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
}

#[derive(Serialize, Deserialize)]
pub enum StoredFeature {
    Permission(String),
    Intent(String),
    Api(String),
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
