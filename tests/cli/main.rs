//! Tests that drive the real program. They form one binary so that they link once.

mod apk;
mod evaluate;
mod formats;
mod page;
mod report;
mod archives;
mod exports;
mod identify;
mod mbox;
mod outlook;
mod rules;
mod scan;
mod support;
