//! What one page shows.

use super::drawing::Drawing;
use super::text::Text;

pub(super) struct Shown<'a> {
    pub text: Text,
    pub drawing: Drawing<'a>,
    /// The letters that are painted, on the page and large enough to read.
    pub letters_in_sight: usize,
    pub is_damaged: bool,
    pub number: usize,
}
