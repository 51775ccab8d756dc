//! The text and bitmaps in Windows metafiles (MS-EMF, MS-EMFPLUS, MS-WMF), the form in which Office
//! keeps what is pasted into a document and how its embedded objects look.

use bytes::Bytes;

use super::windows::{ansi, utf16};
use super::{Analysis, Failure, Input};
use crate::limits::ATTACHMENT_INSPECTION;
use crate::little_endian::LittleEndian;

const CUT_OFF: &str = "the metafile is damaged or cut off";

pub(super) fn analyse_emf(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    const END: u32 = 14;
    let mut metafile = Metafile { file, found, pictures: 0, continued: Vec::new() };
    let mut rest = &file.bytes[..];
    while let Some(kind) = rest.u32_at(0).filter(|&kind| kind != END) {
        let len = rest.size_at(4).filter(|&len| len >= 8);
        metafile.read_emf(kind, len.and_then(|len| rest.split_off(..len)).ok_or(CUT_OFF)?);
    }
    metafile.finish()
}

pub(super) fn analyse_wmf(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    // A placeable file has a header of 22 bytes before the common one.
    let headers = if file.bytes.starts_with(b"\xd7") { 22 + 18 } else { 18 };
    let mut metafile = Metafile { file, found, pictures: 0, continued: Vec::new() };
    let mut rest = file.bytes.get(headers..).ok_or(CUT_OFF)?;
    while let Some(kind) = rest.u16_at(4).filter(|&kind| kind != 0) {
        let words = rest.size_at(0).filter(|&words| words >= 3);
        let record = words.and_then(|words| rest.split_off(..words.checked_mul(2)?));
        metafile.read_wmf(kind, record.ok_or(CUT_OFF)?);
    }
    metafile.finish()
}

struct Metafile<'a> {
    file: &'a Input<'a>,
    found: &'a mut Analysis,
    pictures: usize,
    /// The EMF+ picture whose records have not ended yet.
    continued: Vec<u8>,
}

impl Metafile<'_> {
    /// Windows skips a record whose fields point outside it, and so do these readers.
    fn read_emf(&mut self, kind: u32, record: &[u8]) -> Option<()> {
        let bitmap = |at| {
            let piece = |at| record.span(record.size_at(at)?, record.size_at(at + 4)?);
            piece(at).zip(piece(at + 8))
        };
        let (header, pixels) = match kind {
            // ExtTextOutA and ExtTextOutW
            83 | 84 => {
                let (start, len) = (record.size_at(48)?, record.size_at(44)?);
                return self.add_text(record.get(start..)?, len, kind == 84);
            }
            // SmallTextOut, whose options leave out its bounds and halve its characters
            108 => {
                let options = record.u32_at(20)?;
                let text = record.get(if options & 0x100 == 0 { 52 } else { 36 }..)?;
                return self.add_text(text, record.size_at(16)?, options & 0x200 == 0);
            }
            // Comment
            70 => return self.read_emf_plus(record.get(12..)?.strip_prefix(b"EMF+")?),
            // BitBlt, StretchBlt, MaskBlt, AlphaBlend and TransparentBlt
            76 | 77 | 78 | 114 | 116 => bitmap(84)?,
            // SetDIBitsToDevice and StretchDIBits
            80 | 81 => bitmap(48)?,
            _ => return None,
        };
        self.add_bitmap(header, pixels)
    }

    fn read_emf_plus(&mut self, mut rest: &[u8]) -> Option<()> {
        const OBJECT: u16 = 0x4008;
        const DRAW_STRING: u16 = 0x401c;
        const IMAGE: u16 = 5;
        loop {
            let record = rest.split_off(..rest.size_at(4).filter(|&len| len >= 12)?)?;
            let (flags, data) = (record.u16_at(2)?, &record[12..]);
            match record.u16_at(0)? {
                DRAW_STRING => self.add_text(data.get(28..)?, data.size_at(8)?, true)?,
                OBJECT if flags >> 8 & 0x7f == IMAGE => {
                    // Each piece of a large one starts with the size of the whole.
                    let (whole, piece) = match flags & 0x8000 {
                        0 => (0, data),
                        _ => (data.size_at(0)?, &data[4..]),
                    };
                    self.continued.extend_from_slice(piece);
                    if self.continued.len() >= whole {
                        self.end_image();
                    }
                }
                _ => {}
            }
        }
    }

    /// An EMF+ image holds another metafile, a picture file or bare pixels.
    fn end_image(&mut self) -> Option<()> {
        let image = Bytes::from(std::mem::take(&mut self.continued));
        match (image.u32_at(4)?, image.u32_at(24)?) {
            (2, _) => self.add_picture(image.slice(16..)),
            (_, 1) => self.add_picture(image.slice(28..)),
            _ => {
                // Its rows run downwards, so that it is read mirrored, as a code may be.
                let (size, bits) = (&image[8..16], image[21]);
                let header = [&[40, 0, 0, 0], size, &[1, 0, bits, 0], &[0; 24]].concat();
                self.add_bitmap(&header, &image[28..])
            }
        }
    }

    fn read_wmf(&mut self, kind: u16, record: &[u8]) -> Option<()> {
        let bitmap = match kind {
            // TextOut
            0x521 => return self.add_text(record.get(8..)?, record.u16_at(6)?.into(), false),
            // ExtTextOut, with a rectangle if it is opaque or clipped
            0xa32 => {
                let text = record.get(if record.u16_at(12)? & 6 == 0 { 14 } else { 22 }..)?;
                return self.add_text(text, record.u16_at(10)?.into(), false);
            }
            // DibBitBlt, SetDibToDev, DibStretchBlt and StretchDib
            0x940 => record.get(22..)?,
            0xd33 => record.get(24..)?,
            0xb41 => record.get(26..)?,
            0xf43 => record.get(28..)?,
            _ => return None,
        };
        let colours = match (bitmap.u16_at(14)?, bitmap.size_at(32)?) {
            (bits @ ..=8, 0) => 1 << bits,
            // Three masks say where the colours lie in a pixel.
            (_, used) if bitmap.u32_at(16)? == 3 => used.checked_add(3)?,
            (_, used) => used,
        };
        let header = bitmap.size_at(0)?.checked_add(colours.checked_mul(4)?)?;
        let (header, pixels) = bitmap.split_at_checked(header)?;
        self.add_bitmap(header, pixels)
    }

    fn add_text(&mut self, text: &[u8], characters: usize, is_wide: bool) -> Option<()> {
        let text = text.get(..characters.checked_mul(1 + usize::from(is_wide))?)?;
        self.found.add_text(&if is_wide { utf16(text) } else { ansi(text) }, "");
        Some(())
    }

    /// `header` includes the colours. Small bitmaps, such as icons and brushes, are left out.
    fn add_bitmap(&mut self, header: &[u8], pixels: &[u8]) -> Option<()> {
        let side = |at| header.u32_at(at).map(|side| side.cast_signed().unsigned_abs() as usize);
        if side(4)?.min(side(8)?) < super::picture::SMALLEST_SIDE {
            return None;
        }
        // These two kinds of compression mean that the pixels are a JPEG or PNG file.
        if matches!(header.u32_at(16)?, 4 | 5) {
            return self.add_picture(Bytes::copy_from_slice(pixels));
        }
        let start = u32::try_from(14 + header.len()).ok()?.to_le_bytes();
        self.add_picture([b"BM", &[0; 8][..], &start, header, pixels].concat().into())
    }

    fn add_picture(&mut self, picture: Bytes) -> Option<()> {
        self.file.budget.spend(ATTACHMENT_INSPECTION, picture.len() as u64).ok()?;
        self.pictures += 1;
        self.found.add_part(format!("picture{}", self.pictures), picture);
        Some(())
    }

    fn finish(mut self) -> Result<(), Failure> {
        self.end_image();
        Ok(self.file.budget.spend(ATTACHMENT_INSPECTION, 0)?)
    }
}
