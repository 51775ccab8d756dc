//! What one page shows.

use super::drawing::Drawing;
use super::text::Text;

pub(super) struct Shown<'a> {
    pub text: Text,
    pub drawing: Drawing<'a>,
    pub is_damaged: bool,
    pub number: usize,
}
