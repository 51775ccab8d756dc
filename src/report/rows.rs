//! One row for each report, though the report and the mail in it each have a record.

use std::io;

use super::Renderer;
use crate::record::{Record, Summary};

/// Passes on only the records that no other stands for.
pub struct OneRowEach<R>(pub R);

impl<R: Renderer> Renderer for OneRowEach<R> {
    fn item(&mut self, record: &Record) -> io::Result<()> {
        if record.counted_with.is_some() { Ok(()) } else { self.0.item(record) }
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.0.finish(summary)
    }
}
