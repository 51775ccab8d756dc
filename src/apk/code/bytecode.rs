//! Walks the instructions of a class for the methods that it calls and the strings that it loads.

use super::dex::{Class, Dex, take_uleb};
use crate::little_endian::LittleEndian;

/// The length of each instruction in 16-bit units, sixteen opcodes to a row.
const WIDTHS: &[u8; 256] = b"\
    1123123123111111\
    1112322352232112\
    2122333112333222\
    2222222222222211\
    1111222222222222\
    2222222222222222\
    2222222222222233\
    3331333331111111\
    1111111111111111\
    2222222222222222\
    2222222222222222\
    1111111111111111\
    1111111111111111\
    2222222222222222\
    2221111111111111\
    1111111111443322";

const CODE_HEADER_BYTES: usize = 16;

/// What an instruction refers to.
#[derive(Debug, Clone, Copy)]
pub(super) enum Use {
    Call(u16),
    String(u32),
    /// A class literal.
    Type(u16),
    /// The end of a method.
    End,
}

/// Walks classes of one DEX file, doing no more work than the file has bytes.
pub(super) struct Walker<'a> {
    dex: &'a Dex,
    /// Compilers share the code of identical methods, so each item is walked once and not refused.
    walked: foldhash::HashSet<usize>,
    bytes_left: usize,
}

impl<'a> Walker<'a> {
    pub fn new(dex: &'a Dex) -> Self {
        Self { dex, walked: foldhash::HashSet::default(), bytes_left: dex.size }
    }

    /// Passes on what the class's methods use, as far as they can be read.
    pub fn class(&mut self, class: Class, visit: &mut impl FnMut(Use)) -> Option<()> {
        let mut data = self.dex.data.get(class.data_offset..).filter(|_| class.data_offset > 0)?;
        let mut next = || take_uleb(&mut data).map(|number| number as usize);
        let (fields, methods) = (next()? + next()?, next()? + next()?);
        for _ in 0..fields {
            self.spend(2)?;
            let (_field, _access) = (next()?, next()?);
        }
        for _ in 0..methods {
            self.spend(3)?;
            let (_method, _access, code_offset) = (next()?, next()?, next()?);
            if code_offset > 0 && self.walked.insert(code_offset) {
                self.method(code_offset, visit);
                visit(Use::End);
            }
        }
        Some(())
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(())
    }

    fn method(&mut self, offset: usize, visit: &mut impl FnMut(Use)) -> Option<()> {
        let data = &self.dex.data;
        let mut code = data.span(offset + CODE_HEADER_BYTES, data.size_at(offset + 12)? * 2)?;
        self.spend(code.len())?;
        while let [opcode, high, ..] = *code {
            match opcode {
                0x1a => visit(Use::String(code.u16_at(2)?.into())),
                0x1b => visit(Use::String(code.u32_at(2)?)),
                0x1c => visit(Use::Type(code.u16_at(2)?)),
                0x6e..=0x72 | 0x74..=0x78 | 0xfa | 0xfb => visit(Use::Call(code.u16_at(2)?)),
                _ => {}
            }
            // Switch tables and array data lie among the instructions, marked as kinds of `nop`.
            let units = match (opcode, high) {
                (0, 1) => 4 + usize::from(code.u16_at(2)?) * 2,
                (0, 2) => 2 + usize::from(code.u16_at(2)?) * 4,
                (0, 3) => 4 + (usize::from(code.u16_at(2)?) * code.size_at(4)?).div_ceil(2),
                _ => usize::from(WIDTHS[usize::from(opcode)] - b'0'),
            };
            code = code.get(units * 2..)?;
        }
        Some(())
    }
}
