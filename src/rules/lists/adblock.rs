//! Adblock filters, of which only those that block a host or the start of a URL are indicators.

use super::entry::{Entry, Kind};

/// Options with which a filter still blocks its host wherever it appears.
const BLOCKING_OPTIONS: [&str; 7] =
    ["all", "doc", "document", "important", "popup", "third-party", "3p"];
/// What separates a site from the page elements to hide on it.
const COSMETIC: [&str; 5] = ["##", "#@#", "#?#", "#$#", "#%#"];

/// Whether a line shows that its list is one of filters.
pub fn marks_list(line: &str) -> bool {
    is_header(line) || line.starts_with("! ") || line.starts_with("||")
}

pub fn is_header(line: &str) -> bool {
    line.get(.."[adblock".len()).is_some_and(|start| start.eq_ignore_ascii_case("[adblock"))
}

pub fn is_filter(line: &str) -> bool {
    let is_cosmetic = || {
        let sites = line.find('#').map(|at| line.split_at(at));
        sites.is_some_and(|(sites, rest)| {
            !sites.contains(['/', ' ', '\t']) && COSMETIC.iter().any(|mark| rest.starts_with(mark))
        })
    };
    line.starts_with("||") || line.starts_with("|http") || line.starts_with("@@") || is_cosmetic()
}

/// What a filter blocks outright, if anything.
pub fn blocked(filter: &str) -> Option<Entry> {
    let anchored = filter.strip_prefix('|')?.trim_start_matches('|');
    let (pattern, options) = anchored.rsplit_once('$').unwrap_or((anchored, "all"));
    let pattern = pattern.trim_start_matches("*.").trim_end_matches(['|', '^']);
    let is_outright = options.split(',').all(|option| BLOCKING_OPTIONS.contains(&option))
        && !pattern.trim_end_matches('*').contains(['*', '^']);
    Entry::parse(pattern, Kind::Network).filter(|_| is_outright)
}
