//! Undoes a stream's filters (ISO 32000, section 7.4) within a limit, which hayro cannot do.

use std::borrow::Cow;

use flate2::{Decompress, FlushDecompress, Status};
use hayro_syntax::Filter;
use hayro_syntax::object::dict::keys::{
    BITS_PER_COMPONENT, COLORS, COLUMNS, DECODE_PARMS, DP, EARLY_CHANGE, F, FILTER, PREDICTOR,
};
use hayro_syntax::object::{Dict, Object, Stream};

use crate::container::Budget;
use crate::limits::{LimitExceeded, PDF_DECODED, PDF_STREAM_SIZE};

/// A filter stops once it has given more than this.
const MOST: usize = PDF_STREAM_SIZE.most as usize;

/// What may follow the end of a whole stream: a checksum, a line end, a cipher's padding.
const SLACK: usize = 32;

/// What setting up a filter costs, in decoded bytes.
const FILTER_COST: u64 = 4096;

pub(super) struct Decoded<'a> {
    pub data: Cow<'a, [u8]>,
    /// Whether every filter came to its proper end. Viewers show what a damaged stream gives.
    pub is_whole: bool,
    /// The picture format that `data` is still in, with its parameters.
    pub codec: Option<(Filter, Dict<'a>)>,
}

/// The data of a stream that is not a picture. `None` if it cannot be decoded.
pub(super) fn data<'a>(
    stream: &Stream<'a>,
    budget: &Budget,
) -> Result<Option<Cow<'a, [u8]>>, LimitExceeded> {
    let decoded = decode(stream, budget)?.filter(|decoded| decoded.codec.is_none());
    Ok(decoded.filter(|it| it.is_whole || !it.data.is_empty()).map(|decoded| decoded.data))
}

/// `None` if a filter is unknown.
pub(super) fn decode<'a>(
    stream: &Stream<'a>,
    budget: &Budget,
) -> Result<Option<Decoded<'a>>, LimitExceeded> {
    decode_as(stream, stream.raw_data(), budget)
}

/// Decodes `data` with the filters of `stream`.
pub(super) fn decode_as<'a>(
    stream: &Stream<'a>,
    data: Cow<'a, [u8]>,
    budget: &Budget,
) -> Result<Option<Decoded<'a>>, LimitExceeded> {
    let list = |short, long| match stream.dict().get(short).or_else(|| stream.dict().get(long)) {
        Some(Object::Array(items)) => items.iter::<Object>().take(64).collect(),
        None | Some(Object::Null(_)) => Vec::new(),
        Some(item) => vec![item],
    };
    let filters = stream.filters();
    if filters.len() != list(F, FILTER).len() {
        return Ok(None);
    }
    budget.spend(PDF_DECODED, (data.len() + stream.dict().data().len()) as u64)?;
    let mut parameters = list(DP, DECODE_PARMS).into_iter().map(Object::into_dict);
    let mut decoded = Decoded { data, is_whole: true, codec: None };
    for filter in filters {
        let parameters = parameters.next().flatten().unwrap_or_default();
        let (input, mut output) = (&*decoded.data, Vec::new());
        decoded.is_whole &= match filter {
            Filter::FlateDecode => inflate(input, &mut output),
            Filter::LzwDecode => lzw(input, &parameters, &mut output),
            Filter::Ascii85Decode => ascii_85(input, &mut output),
            Filter::AsciiHexDecode => ascii_hex(input, &mut output),
            Filter::RunLengthDecode => run_length(input, &mut output),
            Filter::Crypt => continue,
            codec => return Ok(Some(Decoded { codec: Some((codec, parameters)), ..decoded })),
        };
        budget.spend(PDF_DECODED, FILTER_COST + output.len() as u64)?;
        PDF_STREAM_SIZE.check(output.len() as u64)?;
        if matches!(filter, Filter::FlateDecode | Filter::LzwDecode) {
            decoded.is_whole &= undo_prediction(&parameters, &mut output).is_some();
        }
        decoded.data = output.into();
    }
    Ok(Some(decoded))
}

/// Viewers need neither zlib's header nor its checksum.
fn inflate(input: &[u8], output: &mut Vec<u8>) -> bool {
    let has_header = input.first_chunk().is_some_and(|&[method, flags]| {
        method & 15 == 8
            && flags & 32 == 0
            && u16::from_be_bytes([method, flags]).is_multiple_of(31)
    });
    let input = if has_header { &input[2..] } else { input };
    let mut inflater = Decompress::new(false);
    while output.len() <= MOST {
        let wanted = output.len().max(4 * input.len()).max(1024);
        output.reserve_exact(wanted.min(MOST + 1 - output.len()));
        let rest = &input[inflater.total_in() as usize..];
        match inflater.decompress_vec(rest, output, FlushDecompress::None) {
            Ok(Status::StreamEnd) => return input.len() - inflater.total_in() as usize <= SLACK,
            Ok(_) if output.len() == output.capacity() => {}
            _ => break,
        }
    }
    input.is_empty()
}

fn lzw(mut input: &[u8], parameters: &Dict, output: &mut Vec<u8>) -> bool {
    use weezl::decode::Decoder;
    let mut decoder = match parameters.get::<u8>(EARLY_CHANGE) {
        Some(0) => Decoder::new(weezl::BitOrder::Msb, 8),
        _ => Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8),
    };
    let mut piece = [0; 8192];
    while output.len() <= MOST {
        let step = decoder.decode_bytes(input, &mut piece);
        input = &input[step.consumed_in..];
        output.extend_from_slice(&piece[..step.consumed_out]);
        match step.status {
            Ok(weezl::LzwStatus::Ok) => {}
            Ok(weezl::LzwStatus::Done) => return input.len() <= SLACK,
            _ => break,
        }
    }
    false
}

fn printed(input: &[u8], end: u8) -> impl Iterator<Item = u8> {
    let symbols = input.iter().copied().take_while(move |&symbol| symbol != end);
    symbols.filter(|&symbol| symbol != 0 && !symbol.is_ascii_whitespace())
}

fn ascii_85(input: &[u8], output: &mut Vec<u8>) -> bool {
    let push = |sum: u32, digit: u8| sum.wrapping_mul(85).wrapping_add(digit.into());
    let (mut sum, mut digits) = (0, 0);
    for symbol in printed(input.strip_prefix(b"<~").unwrap_or(input), b'~') {
        match symbol {
            _ if output.len() > MOST => return false,
            b'z' if digits == 0 => digits = 5,
            b'!'..=b'u' => (sum, digits) = (push(sum, symbol - b'!'), digits + 1),
            _ => return false,
        }
        if digits == 5 {
            output.extend(sum.to_be_bytes());
            (sum, digits) = (0, 0);
        }
    }
    let last = (digits..5).fold(sum, |sum, _| push(sum, 84));
    output.extend(&last.to_be_bytes()[..digits.max(1) - 1]);
    true
}

fn ascii_hex(input: &[u8], output: &mut Vec<u8>) -> bool {
    let mut digits: Vec<u8> = printed(input, b'>').collect();
    digits.resize(digits.len().next_multiple_of(2), b'0');
    hex::decode(digits).map(|bytes| *output = bytes).is_ok()
}

fn run_length(mut input: &[u8], output: &mut Vec<u8>) -> bool {
    while output.len() <= MOST {
        input = match *input {
            [] | [128, ..] => return true,
            [count @ 129..=255, byte, ref rest @ ..] => {
                output.resize(output.len() + 257 - usize::from(count), byte);
                rest
            }
            [count, ref rest @ ..] => {
                let (literal, rest) = rest.split_at(rest.len().min(usize::from(count) + 1));
                output.extend_from_slice(literal);
                rest
            }
        };
    }
    false
}

/// `None` if the parameters make no sense, and the data is left as it is.
fn undo_prediction(parameters: &Dict, data: &mut Vec<u8>) -> Option<()> {
    let number = |key, default| parameters.get::<usize>(key).unwrap_or(default);
    let predictor = number(PREDICTOR, 1);
    if predictor == 1 {
        return Some(());
    }
    let bits = number(COLORS, 1).checked_mul(number(BITS_PER_COMPONENT, 8))?;
    let width = bits.checked_mul(number(COLUMNS, 1))?.div_ceil(8);
    let step = bits.div_ceil(8);
    match predictor {
        _ if width == 0 || width > data.len() => return None,
        2 if number(BITS_PER_COMPONENT, 8) == 8 => {
            data.chunks_mut(width).for_each(|row| undo_png_filter(1, step, &[], row));
        }
        10.. => {
            let mut above = vec![0; width];
            let rows = data.len() / (width + 1);
            for index in 0..rows {
                let (filter, row) = data[index * (width + 1)..][..=width].split_first_mut()?;
                undo_png_filter(*filter, step, &above, row);
                above.copy_from_slice(row);
                data[index * width..][..width].copy_from_slice(&above);
            }
            data.truncate(rows * width);
        }
        _ => return None,
    }
    Some(())
}

fn undo_png_filter(filter: u8, step: usize, above: &[u8], row: &mut [u8]) {
    fn each(step: usize, above: &[u8], row: &mut [u8], predict: impl Fn(u8, u8, u8) -> u8) {
        for at in 0..row.len() {
            let (left, corner) = at.checked_sub(step).map_or((0, 0), |at| (row[at], above[at]));
            row[at] = row[at].wrapping_add(predict(left, above[at], corner));
        }
    }
    match filter {
        1 => (step..row.len()).for_each(|at| row[at] = row[at].wrapping_add(row[at - step])),
        2 => row.iter_mut().zip(above).for_each(|(byte, up)| *byte = byte.wrapping_add(*up)),
        3 => each(step, above, row, |left, up, _| left.midpoint(up)),
        4 => each(step, above, row, |left, up, corner| {
            let estimate = i16::from(left) + i16::from(up) - i16::from(corner);
            let miss = |byte: u8| (estimate - i16::from(byte)).abs();
            let nearer = if miss(left) <= miss(up) { left } else { up };
            if miss(nearer) <= miss(corner) { nearer } else { corner }
        }),
        _ => {}
    }
}
