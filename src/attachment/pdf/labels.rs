//! The words that a link covers on its page, which may pose as another address.

use hayro_syntax::object::dict::keys::{A, ANNOTS, RECT, URI};
use hayro_syntax::object::{Array, Dict, String as PdfString};

use super::content::rectangle;
use super::text::{self, Text};
use crate::container::Budget;
use crate::limits::{LimitExceeded, PDF_CONTENT};

/// So many glyphs are compared with a link's area for the cost of a byte of content.
const GLYPHS_PER_BYTE: u64 = 16;

/// Each target with its words. A link that runs over several lines has an annotation for each.
pub(super) fn of_links(
    page: &Dict,
    text: &Text,
    budget: &Budget,
) -> Result<Vec<(String, String)>, LimitExceeded> {
    let mut labels: Vec<(String, String)> = Vec::new();
    for link in page.get::<Array>(ANNOTS).unwrap_or_default().filter_iter::<Dict>() {
        let target = link.get::<Dict>(A).and_then(|action| action.get::<PdfString>(URI));
        let Some(target) = target.map(|target| text::decode(&target)) else { continue };
        let words = text.words_in(rectangle(&link, RECT));
        let size = (target.len() + words.len()) as u64;
        budget.spend(PDF_CONTENT, size + text.readable as u64 / GLYPHS_PER_BYTE)?;
        match labels.last_mut() {
            Some((last, label)) if *last == target => {
                if !label.ends_with(words) {
                    label.push_str(words);
                }
            }
            _ => labels.push((target, words.to_owned())),
        }
    }
    Ok(labels)
}
