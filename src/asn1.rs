//! A reader of ASN.1 values that keeps their bytes as written.
//!
//! Signers are known by the hash of those bytes, and Android and S/MIME use BER that strict DER
//! decoders refuse.

pub(crate) const INTEGER: u8 = 0x02;
pub(crate) const CONTEXT_0: u8 = 0xa0;
/// Bounds the recursion that values without a length need.
const MOST_DEPTH: usize = 16;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Value<'a> {
    pub tag: u8,
    pub content: &'a [u8],
    /// Tag, length and content.
    pub encoded: &'a [u8],
}

impl<'a> Value<'a> {
    /// The value at the start of `bytes`.
    pub fn first(bytes: &'a [u8]) -> Option<Self> {
        Self::at_depth(bytes, 0)
    }

    fn at_depth(bytes: &'a [u8], depth: usize) -> Option<Self> {
        let (&[tag, form], rest) = bytes.split_first_chunk()?;
        let (start, len, trailer) = match form {
            ..0x80 => (2, usize::from(form), 0),
            0x80 if depth < MOST_DEPTH => {
                let mut len = 0;
                while !rest[len..].starts_with(&[0, 0]) {
                    len += Self::at_depth(&rest[len..], depth + 1)?.encoded.len();
                }
                (2, len, 2)
            }
            0x81..=0x84 => {
                let digits = rest.get(..usize::from(form & 0x7f))?;
                (2 + digits.len(), digits.iter().fold(0, |len, &b| len << 8 | usize::from(b)), 0)
            }
            _ => return None,
        };
        let content = bytes[start..].get(..len)?;
        Some(Self { tag, content, encoded: &bytes[..start + len + trailer] })
    }

    /// The values inside a sequence, a set or an explicit tag.
    pub fn children(self) -> impl Iterator<Item = Value<'a>> + Clone {
        let mut rest = self.content;
        std::iter::from_fn(move || {
            let child = Self::first(rest)?;
            rest = &rest[child.encoded.len()..];
            Some(child)
        })
    }

    pub fn child(self, index: usize) -> Option<Self> {
        self.children().nth(index)
    }
}
