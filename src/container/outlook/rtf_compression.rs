//! Outlook's compressed RTF (MS-OXRTFCP).

use crate::container::ContainerError;
use crate::limits::{LimitExceeded, MESSAGE_SIZE};
use crate::little_endian::LittleEndian;

const HEADER_BYTES: usize = 16;
const WINDOW: usize = 4096;
/// What the window holds before the first byte is read.
const PRELOAD: &[u8] = b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \
    \\fswiss \\fmodern \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier\
    {\\colortbl\\red0\\green0\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

/// As much of the RTF as can be had, and why that is not all of it.
pub(super) fn decompress(stored: &[u8]) -> (Vec<u8>, Option<ContainerError>) {
    match stored.split_at_checked(HEADER_BYTES).map(|(header, data)| (&header[8..12], data)) {
        Some((b"MELA", data)) => (data.to_vec(), None),
        Some((b"LZFu", data)) => {
            // Output follows one window of history, so that every reference lands inside it.
            let mut out = vec![0; WINDOW - PRELOAD.len()];
            out.extend_from_slice(PRELOAD);
            let ended = expand(data, &mut out);
            out.drain(..WINDOW);
            let is_whole = stored.number_at(4, 4).is_some_and(|len| len <= out.len() as u64);
            let damage = match ended {
                Ok(ended) => (!ended && !is_whole).then_some(ContainerError::CutOff("RTF")),
                Err(limit) => Some(limit.into()),
            };
            (out, damage)
        }
        _ => (Vec::new(), Some(ContainerError::damaged("RTF", "unknown compression"))),
    }
}

/// Says whether the end mark was reached.
fn expand(mut data: &[u8], out: &mut Vec<u8>) -> Result<bool, LimitExceeded> {
    while let Some(&flags) = data.split_off_first() {
        MESSAGE_SIZE.check(out.len() as u64)?;
        if let (0, Some((literals, rest))) = (flags, data.split_first_chunk::<8>()) {
            out.extend_from_slice(literals);
            data = rest;
            continue;
        }
        for bit in 0..8 {
            if flags >> bit & 1 == 0 {
                out.extend(data.split_off_first());
                continue;
            }
            let Some(&[high, low]) = data.split_off(..2) else { return Ok(false) };
            let reference = usize::from(u16::from_be_bytes([high, low]));
            let distance = (out.len() + PRELOAD.len() - (reference >> 4)) % WINDOW;
            if distance == 0 {
                return Ok(true);
            }
            let (start, len) = (out.len() - distance, (reference & 15) + 2);
            if len <= distance {
                out.extend_from_within(start..start + len);
            } else {
                (start..start + len).for_each(|at| out.push(out[at]));
            }
        }
    }
    Ok(false)
}
