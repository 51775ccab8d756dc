//! Decompresses gzip, xz and bzip2 streams, and bounds how far anything may expand.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;
use std::sync::Arc;

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::GzDecoder;
use liblzma::bufread::XzDecoder;
use liblzma::stream::{self, CONCATENATED, Stream};

use super::ContainerError;
use crate::identify::Format;
use crate::limits::{DECODER_MEMORY, EXPANSION_ALLOWANCE, EXPANSION_RATIO, LimitExceeded};

const INPUT_BUFFER: usize = 64 << 10;

pub(super) type Input<'a> = BufReader<Box<dyn Read + 'a>>;

/// Turns a compressed stream into its content.
pub type Decoder = for<'a> fn(Input<'a>) -> Box<dyn Read + 'a>;

/// The content of a compressed stream.
///
/// A stream that is cut off, damaged or expands too far gives its bytes up to that point, and
/// then an error that names the cause.
pub fn decompress<'a>(format: Format, decoder: Decoder, reader: impl Read + 'a) -> impl Read + 'a {
    let consumed = Rc::new(Cell::new(0));
    let counted: Box<dyn Read> = Box::new(Counted { reader, count: Rc::clone(&consumed) });
    let content = decoder(BufReader::with_capacity(INPUT_BUFFER, counted));
    bounded(format, content, 0, move || consumed.get())
}

pub(super) fn gzip(input: Input<'_>) -> Box<dyn Read + '_> {
    Box::new(GzipMembers(Some(GzDecoder::new(input))))
}

pub(super) fn xz(input: Input<'_>) -> Box<dyn Read + '_> {
    let stream = Stream::new_stream_decoder(DECODER_MEMORY.most, CONCATENATED)
        .expect("the flags are valid and nothing large is allocated yet");
    Box::new(XzDecoder::new_stream(input, stream))
}

pub(super) fn bzip2(input: Input<'_>) -> Box<dyn Read + '_> {
    Box::new(MultiBzDecoder::new(input))
}

/// The name that a gzip stream keeps of its content, under which 7-Zip and WinRAR show it.
pub fn original_name(head: &[u8]) -> Option<String> {
    let name = GzDecoder::new(head).header()?.filename()?.to_vec();
    Some(String::from_utf8_lossy(&name).into_owned()).filter(|name| !name.is_empty())
}

/// A stream that gives this error, if any, and then ends.
pub struct Failing(pub Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Holds a decoder to the limit on expansion, and gives its errors a cause that users understand.
///
/// `produced` is what the same archive has expanded to already.
pub(super) fn bounded(
    format: Format,
    decoder: impl Read,
    produced: u64,
    consumed: impl Fn() -> u64,
) -> impl Read {
    Bounded { format, decoder, consumed, produced, failure: None }
}

/// Accepts `stored` bytes growing to `expanded`.
pub(super) fn check_expansion(stored: u64, expanded: u64) -> Result<(), LimitExceeded> {
    EXPANSION_RATIO.check(expanded.saturating_sub(EXPANSION_ALLOWANCE) / stored.max(1))
}

struct Counted<R> {
    reader: R,
    count: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.count.set(self.count.get() + count as u64);
        Ok(count)
    }
}

/// Every member of a gzip file. Unlike `MultiGzDecoder` it accepts the zeros that tar pads with.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 =
                self.0.take().filter(|_| has_more).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// Moves past zero bytes, and says whether anything follows them.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffered = input.fill_buf()?;
        let (len, zeros) = (buffered.len(), buffered.iter().take_while(|&&byte| byte == 0).count());
        input.consume(zeros);
        if zeros < len || len == 0 {
            return Ok(len > 0);
        }
    }
}

struct Bounded<R, F> {
    format: Format,
    decoder: R,
    consumed: F,
    produced: u64,
    /// Decoders report the end of the stream after an error, which would hide it from a later reader.
    failure: Option<Arc<ContainerError>>,
}

impl<R: Read, F: Fn() -> u64> Bounded<R, F> {
    fn decode(&mut self, buffer: &mut [u8]) -> Result<usize, ContainerError> {
        check_expansion((self.consumed)(), self.produced)?;
        let count = self.decoder.read(buffer).map_err(|error| {
            let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
            match (error.kind(), cause) {
                (_, Some(stream::Error::MemLimit)) => LimitExceeded(DECODER_MEMORY).into(),
                (io::ErrorKind::UnexpectedEof, _) => ContainerError::CutOff(self.format.name()),
                (io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput, _) => {
                    ContainerError::damaged(self.format.name(), error)
                }
                _ => error.into(),
            }
        })?;
        self.produced += count as u64;
        Ok(count)
    }
}

impl<R: Read, F: Fn() -> u64> Read for Bounded<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let failure = match self.failure.take() {
            Some(failure) => failure,
            None => match self.decode(buffer) {
                Ok(count) => return Ok(count),
                Err(error) => Arc::new(error),
            },
        };
        Err(io::Error::other(Arc::clone(self.failure.insert(failure))))
    }
}
