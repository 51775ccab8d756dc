//! Bounds-checked numbers and ranges. Android's formats, Outlook's and ZIP are little-endian.

pub(crate) trait LittleEndian {
    fn u16_at(&self, offset: usize) -> Option<u16>;
    fn u32_at(&self, offset: usize) -> Option<u32>;
    fn u64_at(&self, offset: usize) -> Option<u64>;
    /// A 32-bit size, count or offset.
    fn size_at(&self, offset: usize) -> Option<usize> {
        self.u32_at(offset).map(|size| size as usize)
    }
    /// A number of `width` bytes, at most eight, for a format whose variants differ in width.
    fn number_at(&self, offset: usize, width: usize) -> Option<u64> {
        let mut number = [0; 8];
        number[..width].copy_from_slice(self.span(offset, width)?);
        Some(u64::from_le_bytes(number))
    }
    /// The `len` bytes at `offset`.
    fn span(&self, offset: usize, len: usize) -> Option<&[u8]>;
}

impl LittleEndian for [u8] {
    fn u16_at(&self, offset: usize) -> Option<u16> {
        self.get(offset..)?.first_chunk().copied().map(u16::from_le_bytes)
    }

    fn u32_at(&self, offset: usize) -> Option<u32> {
        self.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
    }

    fn u64_at(&self, offset: usize) -> Option<u64> {
        self.get(offset..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    fn span(&self, offset: usize, len: usize) -> Option<&[u8]> {
        self.get(offset..)?.get(..len)
    }
}
