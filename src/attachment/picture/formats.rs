//! Decodes each picture format, once its header shows that it is neither too small nor too large.
//!
//! A picture that breaks off is searched as far as it goes, which is all that a viewer shows.

use std::borrow::Cow;
use std::io::Cursor;

use memchr::memmem;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Channels, Grey, Search, charge, luma, turn_if_large};
use crate::attachment::Failure;
use crate::container::Budget;
use crate::limits::JPEG_SCANS;

const UNKNOWN_COLOURS: &str = "its colour model is unknown";

/// Our own limit is on the area, and gives the better message.
fn any_size() -> DecoderOptions {
    DecoderOptions::new_fast().set_max_width(usize::MAX).set_max_height(usize::MAX)
}

pub(super) fn png(bytes: &[u8], search: &mut Search) -> Result<(), Failure> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let (width, height) = decoder.read_header_info()?.size();
    if !search.admits(width as usize, height as usize)? {
        return Ok(());
    }
    let _turn = turn_if_large(width as usize, height as usize);
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.ignore_checksums(true);
    let mut reader = decoder.read_info()?;
    let channels = Channels::of(reader.output_color_type().0.samples()).ok_or(UNKNOWN_COLOURS)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or(UNKNOWN_COLOURS)?];
    let first = reader.next_frame(&mut samples);
    search.look_at_samples(width as usize, height as usize, channels, &samples)?;
    if first.is_err() && samples.iter().all(|&sample| sample == 0) {
        first?;
    }
    while reader.info().is_animated()
        && search.admits(width as usize, height as usize)?
        && let Ok(frame) = reader.next_frame(&mut samples)
    {
        let samples = &samples[..frame.buffer_size()];
        search.look_at_samples(frame.width as usize, frame.height as usize, channels, samples)?;
    }
    Ok(())
}

pub(crate) fn jpeg(bytes: &[u8], budget: &Budget) -> Result<Grey, Failure> {
    let options = any_size().jpeg_set_max_scans(JPEG_SCANS.most as usize);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    charge(budget, width, height)?;
    let _turn = turn_if_large(width, height);
    // Nearly every JPEG stores brightness by itself, so that its colours need not be computed.
    if let Some(ColorSpace::YCbCr | ColorSpace::Luma) = decoder.input_colorspace() {
        decoder.set_options(options.jpeg_set_out_colorspace(ColorSpace::Luma));
    }
    let samples = decoder.decode()?;
    Ok(
        match samples
            .len()
            .checked_div(width * height)
            .and_then(Channels::of)
            .ok_or(UNKNOWN_COLOURS)?
        {
            Channels::Grey => Grey { width, height, pixels: samples },
            channels => Grey::of(width, height, channels, &samples, 255),
        },
    )
}

/// Every frame is searched as it shows, on top of those before it.
pub(super) fn gif(bytes: &[u8], search: &mut Search) -> Result<(), Failure> {
    let mut options = gif::DecodeOptions::new();
    options.allow_unknown_blocks(true);
    let mut decoder = options.read_info(bytes)?;
    let (mut width, mut height) = (usize::from(decoder.width()), usize::from(decoder.height()));
    let mut screen = Vec::new();
    while let Ok(Some(frame)) = decoder.next_frame_info() {
        let (left, top) = (usize::from(frame.left), usize::from(frame.top));
        let (columns, rows) = (usize::from(frame.width), usize::from(frame.height));
        let (clear, is_kept) =
            (frame.transparent, frame.dispose != gif::DisposalMethod::Background);
        // Browsers widen the screen to fit the frame.
        if left + columns > width || top + rows > height {
            (width, height) = (width.max(left + columns), height.max(top + rows));
            screen.clear();
        }
        if !search.admits(width, height)? || columns == 0 {
            continue;
        }
        let _turn = turn_if_large(width, height);
        screen.resize(width * height, [0, 0]);
        let mut greys = [0; 256];
        for (grey, &[red, green, blue]) in greys.iter_mut().zip(decoder.palette()?.as_chunks().0) {
            *grey = luma(red, green, blue);
        }
        let mut indices = vec![clear.unwrap_or(0); columns * rows];
        let is_whole = decoder.read_into_buffer(&mut indices).is_ok();
        for (line, row) in screen.chunks_mut(width).skip(top).zip(indices.chunks(columns)) {
            for (pixel, &index) in line[left..].iter_mut().zip(row) {
                if Some(index) != clear {
                    *pixel = [greys[usize::from(index)], 255];
                }
            }
        }
        search.look_at_samples(width, height, Channels::GreyAlpha, screen.as_flattened())?;
        if !is_whole {
            break;
        }
        if !is_kept {
            let lines = screen.chunks_mut(width).skip(top).take(rows);
            lines.for_each(|line| line[left..][..columns].fill([0, 0]));
        }
    }
    Ok(())
}

pub(super) fn webp(bytes: &[u8], search: &mut Search) -> Result<(), Failure> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    // The library decodes a lossy frame before it compares the frame's size with the picture's.
    if lossy_frames(bytes).any(|(columns, rows)| columns > width || rows > height) {
        return Err("a frame is larger than the whole".into());
    }
    let channels = if decoder.has_alpha() { Channels::Rgba } else { Channels::Rgb };
    let _turn = turn_if_large(width, height);
    for _ in 0..decoder.num_frames().max(1) {
        if !search.admits(width, height)? {
            break;
        }
        let mut samples = vec![0; width * height * channels as usize];
        if decoder.is_animated() {
            decoder.read_frame(&mut samples)?;
        } else {
            decoder.read_image(&mut samples)?;
        }
        search.look_at_samples(width, height, channels, &samples)?;
    }
    Ok(())
}

/// The sizes in the headers of VP8 key frames (RFC 6386, section 9.1).
fn lossy_frames(webp: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let side = |low, high| usize::from(u16::from_le_bytes([low, high]) & 0x3fff);
    memmem::find_iter(webp, "VP8 ").filter_map(move |at| match *webp.get(at + 11..at + 18)? {
        [0x9d, 0x01, 0x2a, a, b, c, d] => Some((side(a, b), side(c, d))),
        _ => None,
    })
}

pub(super) fn bmp(bytes: &[u8], search: &mut Search) -> Result<(), Failure> {
    let damaged = |error| format!("{error:?}");
    let bytes = without_row_padding(bytes);
    let mut decoder = zune_bmp::BmpDecoder::new_with_options(ZCursor::new(&*bytes), any_size());
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    if search.admits(width, height)? {
        let _turn = turn_if_large(width, height);
        let samples = decoder.decode().map_err(damaged)?;
        let channels = Channels::of(samples.len() / (width * height)).ok_or(UNKNOWN_COLOURS)?;
        search.look_at_samples(width, height, channels, &samples)?;
    }
    Ok(())
}

/// zune-bmp does not skip the padding after rows of 1, 2 or 4 bits, so it is declared as pixels.
fn without_row_padding(bmp: &[u8]) -> Cow<'_, [u8]> {
    let mut bmp = Cow::Borrowed(bmp);
    if let Some(&[40..=255, _, _, _, a, b, c, d, .., bits @ (1 | 2 | 4), 0, 0]) = bmp.get(14..31)
        && let Some(width) =
            u32::from_le_bytes([a, b, c, d]).checked_next_multiple_of(32 / u32::from(bits))
    {
        bmp.to_mut()[18..22].copy_from_slice(&width.to_le_bytes());
    }
    bmp
}
