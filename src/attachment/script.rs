//! Where a script leads and what it decodes, as far as its constants show. Nothing is run.

use percent_encoding::percent_decode_str;

use super::{Analysis, markers, markup};
use crate::identify;
use crate::mail::encoding;

/// The base64 of the shortest address, `http://a.bc`, is no shorter.
const SHORTEST_PAYLOAD: usize = 15;
/// How often text is decoded that was itself decoded.
const MOST_LAYERS: usize = 4;

/// From this size on, a page's script is taken to hold a library.
const LIBRARY_BYTES: usize = 64 << 10;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Ways to send the reader on, without white space.
const REDIRECTS: [&str; 8] = [
    "location=",
    "location.href=",
    "location.replace(",
    "location.assign(",
    "location[",
    "[\"location\"]",
    "['location']",
    "window.open(",
];

/// Adds the addresses that the script sends the reader to, or with `takes_all` every one in it.
pub(super) fn read(script: &str, takes_all: bool, found: &mut Analysis) {
    let mut code = resolve_escapes(script);
    code.retain(|character| !character.is_whitespace());
    let code = code.replace("\"+\"", "").replace("'+'", "");
    for redirect in REDIRECTS {
        for (at, _) in code.match_indices(redirect) {
            let rest = &code[at + redirect.len()..];
            if !rest.starts_with('=') && !code[..at].ends_with(['?', '&']) {
                found.add_trait("redirects");
                let target = rest.strip_prefix(QUOTES).and_then(|it| it.split(QUOTES).next());
                match target {
                    Some(target) => found.add_link(target, "", "script"),
                    // The libraries in a report can all do so.
                    None if script.len() >= LIBRARY_BYTES => {}
                    None => found.leave_unread("script", "where it sends the reader is computed"),
                }
            }
        }
    }
    let is_address =
        |constant: &&str| constant.contains("://") && !constant.contains("www.w3.org/");
    for constant in code.split(QUOTES).skip(1).filter(is_address).filter(|_| takes_all) {
        found.with_links("script", |links| links.add_bare(constant));
    }
    // As in `document.write(unescape("%3Cform…"))`.
    for markup in script.split(QUOTES).filter(|it| it.starts_with("%3C") || it.starts_with("%3c")) {
        let markup = percent_decode_str(markup).decode_utf8_lossy();
        markers::find_in_page(&markup, found);
        let page = markup::read(&markup, found);
        found.with_links("script", |links| links.add_bare(&page.script));
    }
}

/// Resolves `\/`, `\xhh` and `\uhhhh`.
fn resolve_escapes(script: &str) -> String {
    let mut pieces = script.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = match piece.as_bytes().first() {
            Some(b'x') => piece.get(1..3),
            Some(b'u') => piece.get(1..5),
            _ => None,
        };
        let escaped = digits.and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        plain.extend(escaped);
        plain.push_str(&piece[escaped.and(digits).map_or(0, |it| it.len() + 1)..]);
    }
    plain
}

/// Decodes each run of base64 in a page, which a script may take from any element.
pub(super) fn find_payloads(markup: &str, found: &mut Analysis) {
    let name = markup.split_once(".download").and_then(|(_, rest)| {
        rest.trim_start().strip_prefix('=')?.trim_start().strip_prefix(QUOTES)?.split(QUOTES).next()
    });
    Payloads { name: name.filter(|name| name.len() < 256), count: 0, found }.search(markup, 1);
}

struct Payloads<'a> {
    /// What the script calls the file that it offers.
    name: Option<&'a str>,
    count: usize,
    found: &'a mut Analysis,
}

impl Payloads<'_> {
    fn search(&mut self, text: &str, layer: usize) {
        let joined = ["\"+\"", "\" + \"", "'+'", "' + '"]
            .iter()
            .fold(text.to_owned(), |text, it| text.replace(it, ""));
        let is_base64 =
            |it: char| it.is_ascii_alphanumeric() || matches!(it, '+' | '/' | '\r' | '\n');
        let runs = joined.split(|it| !is_base64(it)).filter(|run| run.len() >= SHORTEST_PAYLOAD);
        for run in runs {
            self.add(encoding::base64(run.as_bytes()).bytes, layer);
        }
    }

    fn add(&mut self, payload: Vec<u8>, layer: usize) {
        let is_text =
            |text: &&str| !text.contains(|it: char| it.is_control() && !it.is_whitespace());
        if identify::is_binary_file(&payload) {
            self.count += 1;
            let name = self.name.map_or_else(|| format!("payload{}", self.count), str::to_owned);
            self.found.add_part(name, payload);
        } else if let Some(text) = str::from_utf8(&payload).ok().filter(is_text) {
            markers::find_in_page(text, self.found);
            if text.trim_start().starts_with('<') {
                let page = markup::read(text, self.found);
                read(&page.script, true, self.found);
            } else if text.starts_with("http") {
                self.found.with_links("base64", |links| links.add_bare(text));
            } else {
                read(text, true, self.found);
            }
            if layer < MOST_LAYERS {
                self.search(text, layer + 1);
            }
        }
    }
}
