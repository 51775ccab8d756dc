//! Strings that show what a page does when it is opened.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::Analysis;

/// Each trait, with the strings that show it.
const PAGE: &[(&str, &[&str])] = &[
    ("script", &["<script", ":script", "onload=", "onerror=", "onbegin=", "javascript:"]),
    ("decodes data", &["atob(", "unescape(", "fromcharcode", "decodeuricomponent(", "cryptojs."]),
    ("writes code", &["document.write(", "eval(", "new function(", "[\"constructor\"]"]),
    ("builds a file", &["new blob(", "createobjecturl", "mssaveoropenblob", "mssaveblob"]),
    ("starts a download", &[".download=", ".download =", "\"download\"", "'download'"]),
    (
        "redirects",
        &[
            "location.href=",
            "location.href =",
            "location.replace(",
            "location.assign(",
            "window.location=",
            "window.location =",
            "http-equiv=\"refresh",
            "http-equiv='refresh",
            "http-equiv=refresh",
        ],
    ),
    ("password field", &["type=\"password", "type='password", "type=password"]),
    // The base64 of the first bytes of a zip, a Windows program, a RAR and a 7z archive.
    ("encoded archive or program", &["UEsDBBQA", "UEsDBAoA", "TVqQAAMA", "UmFyIRoH", "N3q8rycc"]),
    ("bundled library", &["plotly.js v", "bokeh.min.js", "vega-embed", "htmlwidgets", "jupyter"]),
    ("chat bot", &["api.telegram.org/bot", "discord.com/api/webhooks"]),
    ("embedded page", &["<iframe", "<embed", "data:text/html"]),
    (
        "embedded file",
        &["data:application/octet-stream", "data:application/zip", "data:application/x-"],
    ),
];

/// Adds the traits that a page's markup or script shows.
pub(super) fn find_in_page(page: &str, found: &mut Analysis) {
    static SEARCHER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let strings = PAGE.iter().flat_map(|(_, strings)| *strings);
        AhoCorasick::builder().ascii_case_insensitive(true).build(strings).ok()
    });
    let traits = || PAGE.iter().flat_map(|(name, strings)| strings.iter().map(move |_| *name));
    for marker in SEARCHER.iter().flat_map(|searcher| searcher.find_iter(page)) {
        traits().nth(marker.pattern().as_usize()).into_iter().for_each(|it| found.add_trait(it));
    }
}
