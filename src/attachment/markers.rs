//! Strings that show what a page or a document does when it is opened.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::Analysis;
use crate::identify::FileKind;

/// Each trait, with the strings that show it.
type Table = &'static [(&'static str, &'static [&'static str])];

const PAGE: Table = &[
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

const PDF: Table = &[
    ("script", &["/JavaScript"]),
    ("launches a program", &["/S/Launch", "/S /Launch"]),
    ("acts on opening", &["/OpenAction"]),
    ("embedded file", &["/EmbeddedFile"]),
    ("encrypted", &["/Encrypt "]),
];

/// Stream names in a compound file are UTF-16.
const OFFICE: Table = &[
    ("macros", &["_\0V\0B\0A\0_\0P\0R\0O\0J\0E\0C\0T\0"]),
    ("encrypted", &["E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0"]),
    ("updates an embedded object", &["\\objupdate"]),
];

const SHORTCUT: Table = &[("remote share", &["file://", "=\\\\", ">\\\\"])];

struct Markers {
    searcher: Option<AhoCorasick>,
    traits: Vec<&'static str>,
}

impl Markers {
    fn new(table: Table, ignore_case: bool) -> Self {
        let strings = table.iter().flat_map(|(_, strings)| *strings);
        Self {
            searcher: AhoCorasick::builder()
                .ascii_case_insensitive(ignore_case)
                .build(strings)
                .ok(),
            traits: table
                .iter()
                .flat_map(|(name, strings)| strings.iter().map(|_| *name))
                .collect(),
        }
    }
}

/// Adds the traits that `content` shows for a file of this kind.
pub(super) fn find(kind: FileKind, content: &[u8], analysis: &mut Analysis) {
    static IN_PAGE: LazyLock<Markers> = LazyLock::new(|| Markers::new(PAGE, true));
    static IN_PDF: LazyLock<Markers> = LazyLock::new(|| Markers::new(PDF, false));
    static IN_OFFICE: LazyLock<Markers> = LazyLock::new(|| Markers::new(OFFICE, false));
    static IN_SHORTCUT: LazyLock<Markers> = LazyLock::new(|| Markers::new(SHORTCUT, true));

    let markers = match kind {
        FileKind::Html | FileKind::Svg => &IN_PAGE,
        FileKind::Pdf => &IN_PDF,
        FileKind::Office => &IN_OFFICE,
        FileKind::Shortcut => &IN_SHORTCUT,
        _ => return,
    };
    for found in markers.searcher.iter().flat_map(|searcher| searcher.find_iter(content)) {
        analysis.add_trait(markers.traits[found.pattern()]);
    }
}
