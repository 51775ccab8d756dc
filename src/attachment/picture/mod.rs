//! Pictures, which are read for the QR codes in them.

mod formats;
mod grey;
mod qr;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) use self::formats::jpeg;
pub(super) use self::grey::{Channels, Grey, blend, luma};
pub(super) use self::qr::{SMALLEST_SIDE, Search};
use super::{Analysis, Failure, Input};
use crate::container::Budget;
use crate::identify::Format;
use crate::limits::{LimitExceeded, MESSAGE_PIXELS, PICTURE_PIXELS};

/// A document of pictures with no more letters than this, such as a page number or a scanner's
/// stamp, says what it has to say in its pictures.
pub(super) const CAPTION_LETTERS: usize = 40;

/// No format holds its headers and the smallest code in less. Most tracking pixels are smaller.
const FEWEST_BYTES: usize = 64;

/// What it costs to set up a decoder, in pixels.
const LEAST_PIXELS: u64 = 4096;

/// A phone's photo has fewer pixels than this.
const LARGE_PIXELS: usize = 16_000_000;

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    if file.bytes.len() < FEWEST_BYTES {
        return Ok(());
    }
    let decode = match file.format {
        Format::Png => formats::png,
        Format::Gif => formats::gif,
        Format::Webp => formats::webp,
        Format::Bmp => formats::bmp,
        _ => |bytes: &[u8], search: &mut Search| Ok(search.look_at(&jpeg(bytes, search.budget)?)?),
    };
    let mut search = Search::new(file.budget);
    let outcome = decode(file.bytes, &mut search);
    search.report(found, "");
    outcome.map_err(|cause| match cause.is::<LimitExceeded>() {
        true => cause,
        false => format!("a damaged picture: {}", cause.to_string().trim_end()).into(),
    })
}

/// Charges the pixels of a picture that is about to be decoded or painted.
pub(super) fn charge(budget: &Budget, width: usize, height: usize) -> Result<(), LimitExceeded> {
    let pixels = (width as u64).saturating_mul(height as u64);
    PICTURE_PIXELS.check(pixels)?;
    budget.spend(MESSAGE_PIXELS, pixels.max(LEAST_PIXELS))
}

/// Makes threads take turns at large pictures. A decoder needs up to 12 bytes for each pixel that a
/// tiny file declares, so a few at once would use up the memory.
pub(super) fn turn_if_large(width: usize, height: usize) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    (width.saturating_mul(height) > LARGE_PIXELS)
        .then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
}
