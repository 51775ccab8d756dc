//! Splits a picture into dark and light, by the contrast near each pixel.

use rxing::common::{BitArray, BitMatrix};

use crate::attachment::picture::Grey;
use crate::lanes;

/// Pixels on the side of a block, which has one threshold.
const BLOCK: usize = 8;

/// Blocks on each side of one whose contrast sets its threshold.
const REACH: usize = 2;

/// A block with less is flat, and says nothing about the threshold.
const LEAST_CONTRAST: u8 = 20;

/// `None` if the picture is flat all over.
pub(super) fn dark_pixels(picture: &Grey) -> Option<BitMatrix> {
    let columns = picture.width.div_ceil(BLOCK);
    let bands: Vec<_> = picture.pixels.chunks(BLOCK * picture.width).collect();
    let middles: Vec<_> = bands.iter().map(|band| middles(band, picture.width)).collect();
    // A flat block is inside a large module or the margin, so the last threshold still holds.
    let mut threshold = middles.iter().flatten().find_map(|&tally| Tally(tally).mean())?;

    let mut dark = BitMatrix::new(picture.width as u32, picture.height as u32).ok()?;
    let mut bits = BitArray::with_size(picture.width);
    let mut thresholds = vec![[0; BLOCK]; columns.next_multiple_of(usize::BITS as usize / BLOCK)];
    for (index, band) in bands.iter().enumerate() {
        let mut near = vec![0; columns + 2 * REACH];
        for middles in &middles[index.saturating_sub(REACH)..bands.len().min(index + REACH + 1)] {
            near[REACH..].iter_mut().zip(middles).for_each(|(sum, middle)| *sum += middle);
        }
        for (block, window) in thresholds.iter_mut().zip(near.array_windows::<{ 2 * REACH + 1 }>())
        {
            threshold = Tally(window.iter().sum()).mean().unwrap_or(threshold);
            *block = [threshold; BLOCK];
        }
        for (y, row) in (index * BLOCK..).zip(band.chunks(picture.width)) {
            compare(row, thresholds.as_flattened(), &mut bits);
            dark.setRow(y as u32, &bits);
        }
    }
    Some(dark)
}

/// A count of blocks with contrast in the high half, and the sum of their middle greys in the low.
struct Tally(u32);

impl Tally {
    const ONE: u32 = 1 << 16;

    fn mean(self) -> Option<u8> {
        (self.0 % Self::ONE).checked_div(self.0 / Self::ONE).map(|mean| mean as u8)
    }
}

/// A [`Tally`] for each block in a band of rows.
fn middles(band: &[u8], width: usize) -> Vec<u32> {
    let (mut darkest, mut lightest) = (band[..width].to_vec(), band[..width].to_vec());
    for row in band.chunks_exact(width).skip(1) {
        for ((darkest, lightest), &pixel) in darkest.iter_mut().zip(&mut lightest).zip(row) {
            (*darkest, *lightest) = (pixel.min(*darkest), pixel.max(*lightest));
        }
    }
    // A block also sees the next one's first column, or modules of its own size would look flat.
    let padded = width.next_multiple_of(BLOCK) + 1;
    darkest.resize(padded, 255);
    lightest.resize(padded, 0);
    let blocks = |line| <[u8]>::array_windows::<{ BLOCK + 1 }>(line).step_by(BLOCK);
    blocks(&darkest)
        .zip(blocks(&lightest))
        .map(|(darkest, lightest)| {
            let low = darkest.iter().fold(255, |low, &it| it.min(low));
            let high = lightest.iter().fold(0, |high, &it| it.max(high));
            u32::from(high - low >= LEAST_CONTRAST) * (Tally::ONE + u32::from(low.midpoint(high)))
        })
        .collect()
}

/// Sets the bit of each pixel that is no lighter than its threshold.
fn compare(row: &[u8], thresholds: &[u8], bits: &mut BitArray) {
    const WORD: usize = usize::BITS as usize;
    for start in (0..row.len()).step_by(WORD) {
        let mut word = 0;
        for offset in (0..WORD).step_by(lanes::WIDTH) {
            let pixels = lanes::load(row, start + offset);
            let is_dark = pixels.min(lanes::load(thresholds, start + offset)).simd_eq(pixels);
            word |= (is_dark.to_bitmask() as usize) << offset;
        }
        bits.setBulk(start, word & usize::MAX >> (start + WORD).saturating_sub(row.len()));
    }
}
