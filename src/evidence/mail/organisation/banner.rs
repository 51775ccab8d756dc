//! Text that the organisation's own servers add to incoming mail.

use std::borrow::Cow;

use regex::Regex;

use crate::mail::Link;
use crate::mail::text::normalise;

/// Fewer letters and digits could be the sender's own.
const FEWEST_LETTERS: usize = 8;
/// Spaces and punctuation, which differ between a banner's text and HTML forms.
const SEPARATORS: &str = r"[ [:punct:]\u{2010}-\u{2027}\u{3000}-\u{303f}]";

#[derive(Debug)]
pub(super) struct Banner {
    wording: Regex,
    links: Vec<String>,
}

impl Banner {
    pub fn new(written: &str) -> Result<Self, String> {
        let is_separator = |it: char| {
            it.is_ascii_punctuation()
                || matches!(it, ' ' | '\u{2010}'..='\u{2027}' | '\u{3000}'..='\u{303f}')
        };
        let text = normalise(written).0;
        let words: Vec<_> = text.split(is_separator).filter(|it| !it.is_empty()).collect();
        if words.iter().flat_map(|word| word.chars()).count() < FEWEST_LETTERS {
            return Err(format!("a banner needs at least {FEWEST_LETTERS} letters"));
        }
        let words: Vec<_> = words.into_iter().map(regex::escape).collect();
        let wording = format!(r"[\[(*]*{}[[:punct:]]* ?", words.join(&format!("{SEPARATORS}*")));
        let links = written.split_whitespace().map(bare).filter(|word| word.contains("://"));
        Ok(Self {
            wording: Regex::new(&wording)
                .map_err(|_| "this banner is too long; give it in parts")?,
            links: links.map(str::to_owned).collect(),
        })
    }

    /// Takes out the banner's words and no others, so that a lure gains nothing by copying it.
    pub fn strip<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        match self.wording.replace_all(&text, "") {
            Cow::Borrowed(_) => text,
            Cow::Owned(stripped) => stripped.into(),
        }
    }

    pub fn holds(&self, link: &Link) -> bool {
        self.links.iter().any(|ours| ours.eq_ignore_ascii_case(bare(&link.url)))
    }
}

fn bare(link: &str) -> &str {
    link.trim_matches(['<', '>', '(', ')', '.', ',', '/'])
}
