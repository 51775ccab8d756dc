//! Bounds-checked numbers and ranges. Every Android format is little-endian.

pub(super) trait LittleEndian {
    fn u16_at(&self, offset: usize) -> Option<u16>;
    fn u32_at(&self, offset: usize) -> Option<u32>;
    fn u64_at(&self, offset: usize) -> Option<u64>;
    /// A 32-bit size, count or offset.
    fn size_at(&self, offset: usize) -> Option<usize> {
        self.u32_at(offset).map(|size| size as usize)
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
