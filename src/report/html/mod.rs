//! One self-contained page.
//!
//! Scanned text reaches the page only as JSON data, which the script shows as text nodes. The
//! content security policy lets nothing load and nothing run but that script.

mod batch;

use std::io::{self, Write};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Renderer, wording};
use crate::record::{Record, Summary};
use batch::Batch;

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = concat!(include_str!("page.css"), include_str!("account.css"));
const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("items.js"),
    include_str!("overview.js"),
    include_str!("list.js"),
    include_str!("account.js"),
    include_str!("main.js"),
);

/// Put together once, since a scan may write a page for each file.
static PAGE: LazyLock<String> = LazyLock::new(|| {
    let page = TEMPLATE.replace("{{version}}", env!("CARGO_PKG_VERSION"));
    inline(&inline(&page, "style", STYLE), "script", SCRIPT)
});

pub struct Html<W> {
    out: W,
    batch: Batch,
    /// The part of the template that follows the data.
    foot: &'static str,
}

impl<W: Write> Html<W> {
    pub fn start(mut out: W) -> io::Result<Self> {
        let (head, foot) = PAGE.split_once("{{data}}").expect("the template has a place for data");
        out.write_all(head.as_bytes())?;
        Ok(Self { out, batch: Batch::default(), foot })
    }

    fn write_batch(&mut self) -> io::Result<()> {
        write_data(&mut self.out, "batch", &self.batch)?;
        write_data(&mut self.out, "accounts", &self.batch.accounts)?;
        self.batch.clear();
        Ok(())
    }
}

impl<W: Write> Renderer for Html<W> {
    fn item(&mut self, record: &Record) -> io::Result<()> {
        self.batch.push(record);
        if self.batch.is_full() { self.write_batch() } else { Ok(()) }
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.write_batch()?;
        let (coverage, caveats) = (wording::coverage(summary), wording::caveats(summary));
        let about =
            json!({"coverage": coverage, "caveats": caveats, "partial": summary.interrupted});
        write_data(&mut self.out, "summary", &about)?;
        self.out.write_all(self.foot.as_bytes())?;
        self.out.flush()
    }
}

/// Without a `<`, no text can end the element or open a comment in it.
fn write_data(out: &mut impl Write, class: &str, data: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    writeln!(out, r#"<script type="application/json" class="{class}">{json}</script>"#)
}

/// Puts source text in the page, and its digest in the policy.
fn inline(page: &str, name: &str, source: &str) -> String {
    // A browser hashes the text with LF line ends, whatever the checkout that built us had.
    let source = source.replace("\r\n", "\n");
    let digest = BASE64_STANDARD.encode(Sha256::digest(&source));
    page.replace(&format!("{{{{{name}_digest}}}}"), &digest)
        .replace(&format!("{{{{{name}}}}}"), &source)
}
