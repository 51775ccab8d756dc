//! Tests that drive the real program. They form one binary so that they link once.

mod evaluate;
mod rules;
mod scan;
mod support;
