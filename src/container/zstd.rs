//! Decompresses a Zstandard stream, which is any number of frames.

use std::io::{self, BufRead, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::compression::Input;
use crate::limits::{DECODER_MEMORY, LimitExceeded};

pub(super) fn decoder(input: Input<'_>) -> Box<dyn Read + '_> {
    let mut frame = FrameDecoder::new();
    frame.set_max_window_size(DECODER_MEMORY.most);
    Box::new(Frames { input, frame })
}

struct Frames<'a> {
    input: Input<'a>,
    frame: FrameDecoder,
}

impl Frames<'_> {
    fn start_frame(&mut self) -> io::Result<()> {
        use FrameDecoderError::{ReadFrameHeaderError as BadHeader, WindowSizeTooBig};
        match self.frame.init(&mut self.input) {
            Err(BadHeader(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut (&mut self.input).take(length.into()), &mut io::sink()).map(drop)
            }
            Err(WindowSizeTooBig { .. }) => Err(LimitExceeded(DECODER_MEMORY).into()),
            outcome => outcome.map_err(|error| self.failure(error)),
        }
    }

    fn failure(&mut self, error: FrameDecoderError) -> io::Error {
        match self.input.fill_buf() {
            Ok([]) => ErrorKind::UnexpectedEof.into(),
            _ => io::Error::new(ErrorKind::InvalidData, error.to_string()),
        }
    }
}

impl Read for Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            let checksum = self.frame.get_checksum_from_data();
            if !self.frame.is_finished() {
                let step = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.input, step).map_err(|it| self.failure(it))?;
            } else if checksum.is_some() && checksum != self.frame.get_calculated_checksum() {
                return Err(io::Error::new(ErrorKind::InvalidData, "the checksum is wrong"));
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.frame.read(buffer)
    }
}
