//! Tests that drive the real program. They form one binary so that they link once.

mod apk;
mod apk_models;
mod archives;
mod evaluate;
mod evasion;
mod exports;
mod formats;
mod identify;
mod learners;
mod lists;
mod lost_data;
mod mail_authentication;
mod mail_context;
mod mail_model;
mod mail_reading;
mod mail_rules;
mod mbox;
mod outlook;
mod page;
mod pipeline;
mod report;
mod rules;
mod scan;
mod support;
mod train;
