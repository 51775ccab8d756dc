//! Lists without named columns: one entry to a line, hosts files, filters and checksum files.

use std::net::IpAddr;

use foldhash::HashSet;

use super::entry::{Entry, Kind, is_meant_as_hash};
use super::reading::{Omission, Reading, Row, is_comment, lines};
use super::table::{DELIMITERS, cells};
use super::{adblock, columns};
use crate::rules::error::RuleError;

/// The lines by which the layout of a list is judged.
const SAMPLE_LINES: usize = 40;

pub fn read(text: &str, reading: &mut Reading) -> Result<(), RuleError> {
    let layout = Layout::of(text);
    for (number, line) in lines(text) {
        reading.line = Some(number);
        let line = without_comment(line.trim());
        if !is_blank(line) {
            let entries = layout.entries(line, reading)?;
            reading.row(Row { entries, threat: None }, line)?;
        }
    }
    Ok(())
}

struct Layout {
    is_adblock: bool,
    /// What cuts every line into the same number of cells.
    delimiter: Option<u8>,
    /// The cells have names, though none that is known.
    has_header: bool,
    /// Every line is a URL with one separator in it, and is read whole.
    may_be_table: bool,
}

impl Layout {
    fn of(text: &str) -> Self {
        let all = || lines(text).map(|(_, line)| line.trim());
        let is_adblock = all().take(SAMPLE_LINES).any(adblock::marks_list);
        let sample: Vec<_> =
            all().map(without_comment).filter(|line| !is_blank(line)).take(SAMPLE_LINES).collect();
        let holds_entry =
            |line: &&str| words(line).any(|word| Entry::parse(word, Kind::Any).is_some());
        let first_entry = sample.iter().position(holds_entry).unwrap_or(0);
        let last_title = first_entry.checked_sub(1).map(|above| sample[above]);
        let has_one_column = last_title.is_some_and(columns::is_known);
        let table = DELIMITERS.into_iter().filter(|_| !has_one_column).find_map(|delimiter| {
            let width = |line: &str| cells(line, delimiter).len();
            let (first, rest) = sample[first_entry..].split_first()?;
            let has_header = last_title.is_some_and(|title| width(title) == width(first));
            let is_even = rest.iter().all(|line| width(line) == width(first));
            (width(first) > 1 && (has_header || (is_even && !rest.is_empty())))
                .then_some((delimiter, has_header))
        });
        let may_be_table = table.is_some_and(|(delimiter, has_header)| {
            !has_header && are_whole_links(&sample[first_entry..], delimiter)
        });
        let (delimiter, has_header) = table.filter(|_| !may_be_table).unzip();
        Self { is_adblock, delimiter, has_header: has_header.unwrap_or(false), may_be_table }
    }

    fn entries(&self, line: &str, reading: &mut Reading) -> Result<Vec<(Kind, Entry)>, RuleError> {
        if let Some(names) = hosts_file_names(line) {
            return Ok(names.filter_map(|name| reading.entry(name, Kind::Network)).collect());
        }
        let is_filter = adblock::is_filter(line);
        let entries = match is_filter {
            true => {
                adblock::blocked(line).map(|entry| (Kind::Network, entry)).into_iter().collect()
            }
            false => {
                let entries = self.listed(line, reading)?;
                entries.into_iter().map(|entry| (Kind::Any, entry)).collect::<Vec<_>>()
            }
        };
        match entries.as_slice() {
            // Any other filter is a piece of a URL, such as `/ads.js` or `.banner.gif`.
            [_, ..] if is_filter || !self.is_adblock || line.starts_with(char::is_alphanumeric) => {
                return Ok(entries);
            }
            _ if is_filter || self.is_adblock => reading.leave_out(Omission::Untestable, line),
            _ if reading.has_begun() => return Err(reading.refuse(line)),
            _ if columns::is_known(line) => {}
            _ => reading.leave_out(Omission::Title, line),
        }
        Ok(Vec::new())
    }

    /// Every word if all are indicators and none is a hash. Else the first cell that starts with
    /// an indicator, and every hash: after a hash, a name only says which file it is.
    fn listed(&self, line: &str, reading: &mut Reading) -> Result<Vec<Entry>, RuleError> {
        // Nearly every line of a long list is one word, which needs no splitting.
        let is_in_word = |byte: u8| byte.is_ascii_graphic() & !b",;|\"'<".contains(&byte);
        let is_one_word = line.bytes().fold(true, |all, byte| all & is_in_word(byte));
        if let Some(entry) = is_one_word.then(|| Entry::parse(line, Kind::Any)).flatten() {
            return Ok(vec![entry]);
        }
        let cells = self.cells(line, reading);
        if let Some(block) = block_between(&cells) {
            return Ok(vec![block]);
        }
        let parse = |word: &str| Entry::parse(word, Kind::Any);
        let named: Vec<_> = cells.iter().filter_map(|cell| named_address(cell)).collect();
        if !named.is_empty() && !self.has_header {
            let bare = cells.iter().filter(|cell| cell.contains('@') && !cell.contains(['<', ' ']));
            return Ok(named.into_iter().chain(bare.filter_map(|cell| parse(cell))).collect());
        }
        let mut entries = Vec::new();
        let mut is_all_names = !self.has_header;
        for cell in &cells {
            if let Some(entry) = spaced_range(cell).or_else(|| named_address(cell)) {
                entries.push((true, entry));
                continue;
            }
            for (place, word) in cell_words(cell).enumerate() {
                let entry = parse(word);
                if entry.is_none() && place == 0 && is_meant_as_hash(word) {
                    return Err(reading.refuse(word));
                }
                is_all_names &= entry.as_ref().is_some_and(|entry| !entry.is_hash());
                entries.extend(entry.map(|entry| (place == 0, entry)));
            }
        }
        let first = entries.iter().position(|(starts_cell, _)| *starts_cell);
        let chosen = entries.into_iter().enumerate().filter_map(|(place, (_, entry))| {
            (is_all_names || Some(place) == first || entry.is_hash()).then_some(entry)
        });
        Ok(chosen.collect())
    }

    fn cells(&self, line: &str, reading: &mut Reading) -> Vec<String> {
        let Some(delimiter) = self.delimiter else {
            if self.may_be_table {
                reading.leave_out(Omission::SecondColumn, line);
            }
            return loose_cells(line).map(str::to_owned).collect();
        };
        let cells = cells(line, delimiter);
        if !self.has_header && delimiter != b'\t' && loose_cells(line).count() < cells.len() {
            let is_link =
                |cell: &str| matches!(Entry::parse(cell, Kind::Any), Some(Entry::Link(_)));
            let is_cut = |cell: &String| is_link(cell) && !line.contains(&format!("{cell}\""));
            if cells
                .split_last()
                .is_some_and(|(last, rest)| !last.is_empty() && rest.iter().any(is_cut))
            {
                reading.leave_out(Omission::RestOfLink, line);
            }
        }
        cells
    }
}

/// Whether lines of two cells are better read as URLs. A column of labels repeats, or holds dates.
fn are_whole_links(lines: &[&str], delimiter: u8) -> bool {
    let mut endings = HashSet::default();
    lines.iter().all(|line| match cells(line, delimiter).as_slice() {
        [_, ending] => {
            let is_date = ending.parse::<jiff::civil::Date>().is_ok();
            loose_cells(line).count() == 1 && !is_date && endings.insert(ending.clone())
        }
        _ => false,
    })
}

/// Cuts a line at each separator that is not part of a URL.
fn loose_cells(line: &str) -> impl Iterator<Item = &str> {
    let (mut in_path, mut in_query, mut previous) = (false, false, ' ');
    let ends = line.char_indices().filter(move |&(at, c)| {
        let rest = &line[at + c.len_utf8()..];
        let is_separator = matches!(c, ',' | ';' | '|' | '\t');
        let starts_link = || ["http", "hxxp"].iter().any(|scheme| rest.starts_with(scheme));
        let goes_on = || {
            rest.starts_with(|next: char| !next.is_whitespace() && next != c && next != '"')
                && (in_query || !starts_link())
        };
        let is_end = is_separator && !(in_path && c != '\t' && goes_on());
        if is_end || c.is_whitespace() || c == '"' {
            (in_path, in_query) = (false, false);
        } else if c == '?' {
            (in_path, in_query) = (true, true);
        } else if c == '/' && !matches!(previous, ':' | '/' | ']') {
            // The digits of `192.0.2.0/24` are no path.
            let after_digits = rest.trim_start_matches(|next: char| next.is_ascii_digit());
            let is_mask =
                previous.is_ascii_digit() && (1..=3).contains(&(rest.len() - after_digits.len()));
            in_path |= !(is_mask && after_digits.starts_with([',', ';', '|']));
        }
        previous = c;
        is_end
    });
    let mut start = 0;
    ends.map(|(at, _)| at).chain([line.len()]).map(move |end| {
        let cell = &line[start..end];
        start = end + 1;
        cell.trim()
    })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '|']).flat_map(cell_words)
}

/// The words of a cell, without quotes, bullets and numbering.
fn cell_words(cell: &str) -> impl Iterator<Item = &str> {
    let is_bullet = |word: &&str| {
        !word.contains(char::is_alphanumeric)
            || word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let quotes = ['"', '\'', '`', '<', '>', '“', '”', '‘', '’'];
    cell.split_whitespace()
        .map(move |word| word.trim_matches(quotes))
        .filter(move |word| !is_bullet(word))
}

/// `Ann Lee <ann@example.org>`
fn named_address(cell: &str) -> Option<Entry> {
    let (address, _) = cell.rsplit_once('<')?.1.split_once('>')?;
    Entry::parse(address, Kind::Any).filter(|entry| matches!(entry, Entry::MailAddress(_)))
}

/// `192.0.2.1 - 192.0.2.9`
fn spaced_range(cell: &str) -> Option<Entry> {
    let entry = cell.contains(['-', '–']).then(|| Entry::parse(cell, Kind::Network))?;
    entry.filter(|entry| matches!(entry, Entry::Networks(_)))
}

/// DShield gives a block as its first and its last address. Two listed addresses seldom span one.
fn block_between(cells: &[String]) -> Option<Entry> {
    let [first, last, ..] = cells else { return None };
    Entry::parse(&format!("{first}-{last}"), Kind::Network)
        .filter(|entry| matches!(entry, Entry::Networks(blocks) if blocks.len() == 1))
}

/// The names that a line of a hosts file sends nowhere, but for those of the machine itself.
fn hosts_file_names(line: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = line.split('#').next()?.split_whitespace();
    let is_sink = match words.next()?.split('%').next()?.parse().ok()? {
        IpAddr::V4(ip) => ip.is_unspecified() || ip.is_loopback() || ip.is_broadcast(),
        IpAddr::V6(ip) => ip.is_unspecified() || ip.is_loopback() || ip.segments()[0] >= 0xfe00,
    };
    let is_listed =
        |name: &&str| name.contains('.') && !["localhost.localdomain", "0.0.0.0"].contains(name);
    (is_sink && words.clone().next().is_some()).then(|| words.filter(is_listed))
}

fn without_comment(line: &str) -> &str {
    let starts_comment = |&at: &usize| {
        line[..at].ends_with(char::is_whitespace)
            && !line[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let start = memchr::memchr_iter(b'#', line.as_bytes()).find(starts_comment);
    start.map_or(line, |at| line[..at].trim_end())
}

/// Spamhaus starts its comments with a semicolon, and a spreadsheet saves an empty row as commas.
fn is_blank(line: &str) -> bool {
    is_comment(line)
        || line.starts_with("; ")
        || adblock::is_header(line)
        || !line.contains(char::is_alphanumeric)
}
