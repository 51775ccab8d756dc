//! Splits RTF into groups, control words and text.

pub(crate) enum Token<'a> {
    Open,
    Close,
    /// A control word and its number.
    Word(&'a [u8], Option<i32>),
    /// The character after a backslash, if it is no letter.
    Symbol(u8),
    /// A byte of text written as `\'hh`.
    Byte(u8),
    Text(&'a [u8]),
    /// What `\bin` announces.
    Binary(&'a [u8]),
}

/// The RTF that is still to be read.
pub(crate) struct Tokens<'a>(pub &'a [u8]);

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_skipped = |byte: &u8| matches!(byte, b'\r' | b'\n' | 0);
        self.0 = &self.0[self.0.iter().position(|byte| !is_skipped(byte))?..];
        let is_syntax = |byte: &u8| matches!(byte, b'{' | b'}' | b'\\') || is_skipped(byte);
        let text_len = self.0.iter().position(is_syntax).unwrap_or(self.0.len());
        if text_len > 0 {
            return self.0.split_off(..text_len).map(Token::Text);
        }
        match self.0.split_off_first()? {
            b'{' => Some(Token::Open),
            b'}' => Some(Token::Close),
            _ => self.control(),
        }
    }
}

impl<'a> Tokens<'a> {
    /// Reads what follows a backslash.
    fn control(&mut self) -> Option<Token<'a>> {
        if self.0.first()?.is_ascii_alphabetic() {
            return match take_word(&mut self.0) {
                (b"bin", len) => {
                    let len = self.0.len().min(len.unwrap_or(0).max(0) as usize);
                    self.0.split_off(..len).map(Token::Binary)
                }
                (word, number) => Some(Token::Word(word, number)),
            };
        }
        let (symbol, mut byte) = (*self.0.split_off_first()?, [0]);
        let digits = (symbol == b'\'').then(|| self.0.split_off(..2)).flatten();
        let is_byte = digits.is_some_and(|two| hex::decode_to_slice(two, &mut byte).is_ok());
        Some(if is_byte { Token::Byte(byte[0]) } else { Token::Symbol(symbol) })
    }
}

/// Takes a control word, its number and the space that ends them.
fn take_word<'a>(rtf: &mut &'a [u8]) -> (&'a [u8], Option<i32>) {
    let letters = rtf.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (word, rest) = rtf.split_at(letters);
    let is_negative = matches!(rest, [b'-', b'0'..=b'9', ..]);
    let rest = &rest[usize::from(is_negative)..];
    let (digits, rest) =
        rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rtf = rest.strip_prefix(b" ").unwrap_or(rest);
    let value = digits.iter().fold(0_i32, |value, digit| {
        value.saturating_mul(10).saturating_add(i32::from(digit - b'0'))
    });
    (word, (!digits.is_empty()).then_some(if is_negative { -value } else { value }))
}
