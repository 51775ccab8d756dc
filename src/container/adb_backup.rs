//! Takes the tar archive out of a backup that `adb backup` wrote.

use std::io::{self, BufRead, Read};

use flate2::bufread::ZlibDecoder;

use super::compression::{Failing, Input};

const LONGEST_HEADER: u64 = 256;

/// Four lines come first: the signature, a version, whether it is compressed, and the cipher.
pub(super) fn decoder(mut input: Input<'_>) -> Box<dyn Read + '_> {
    let header = (&mut input).take(LONGEST_HEADER).lines().take(4).map_while(Result::ok);
    match &header.collect::<Vec<_>>()[..] {
        [_, _, compressed, cipher] if cipher == "none" => match compressed.as_str() {
            "0" => Box::new(input),
            _ => Box::new(ZlibDecoder::new(input)),
        },
        [_, _, _, _] => {
            Box::new(Failing(Some(io::Error::other("an encrypted adb backup is not supported"))))
        }
        _ => Box::new(Failing(Some(io::ErrorKind::UnexpectedEof.into()))),
    }
}
