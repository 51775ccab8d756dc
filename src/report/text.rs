//! Makes scanned text safe to show.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Whether a character steers the terminal, reorders its neighbours or takes no room.
pub(super) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{AD}'
                | '\u{34F}'
                | '\u{61C}'
                | '\u{115F}'..='\u{1160}'
                | '\u{180E}'
                | '\u{200B}'..='\u{200F}'
                | '\u{2028}'..='\u{202E}'
                | '\u{2060}'..='\u{206F}'
                | '\u{3164}'
                | '\u{FEFF}'
                | '\u{FFA0}'
                | '\u{FFF9}'..='\u{FFFB}'
                | '\u{E0000}'..='\u{E01EF}'
        )
}

pub(super) fn has_hidden(text: &str) -> bool {
    // Nearly all text is plain ASCII, and a fold with no early exit compiles to vector code.
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    !is_plain && text.contains(is_hidden)
}

/// Spells out control, direction and invisible characters, as in `invoice<U+202E>fdp.apk`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !has_hidden(text) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) {
            write!(shown, "<U+{:04X}>", u32::from(c)).expect("writing to a string cannot fail");
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// The text that [`printable`] was given, if it had to spell anything out.
pub fn from_printable(shown: &str) -> Option<String> {
    let mut parts = shown.split("<U+");
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let spelled = part.split_once('>').and_then(|(digits, rest)| {
            let c = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            is_hidden(c).then(|| format!("{c}{rest}"))
        });
        text += &spelled.unwrap_or_else(|| format!("<U+{part}"));
    }
    (text != shown).then_some(text)
}

/// [`printable`], with links spelled so that no terminal, sheet or PDF viewer makes them clickable:
/// `hxxps[://]example[.]com/a.html`.
pub fn inert(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if !has_link(&text) {
        return text;
    }
    let words = text.split_inclusive(char::is_whitespace);
    words.map(|word| if has_link(word) { defang(word) } else { word.to_owned() }).collect()
}

fn has_link(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b':', b'.', bytes).any(|at| {
        let word = &bytes[at.saturating_sub(3)..=at];
        bytes[at..].starts_with(b"://") || word.eq_ignore_ascii_case(b"www.")
    })
}

fn defang(word: &str) -> String {
    let mut defanged = String::with_capacity(word.len() + 8);
    // A redirect holds one link in another, so each separator starts a host.
    for (index, part) in word.split("://").enumerate() {
        if index > 0 {
            defang_scheme(&mut defanged);
            defanged.push_str("[://]");
        }
        let host_end = part.find(['/', '?', '#']).unwrap_or(part.len());
        let (host, rest) =
            part.split_at(if has_link(&part[host_end..]) { part.len() } else { host_end });
        defanged.push_str(&host.replace('.', "[.]"));
        defanged.push_str(rest);
    }
    defanged
}

fn defang_scheme(text: &mut String) {
    for scheme in ["http", "https"] {
        let start = text.len().saturating_sub(scheme.len());
        if text.get(start..).is_some_and(|end| end.eq_ignore_ascii_case(scheme)) {
            text.replace_range(start + 1..start + 3, "xx");
        }
    }
}

/// Cuts text to a number of terminal columns, marking the cut.
pub(super) fn shorten(text: &str, columns: usize) -> Cow<'_, str> {
    if text.width() <= columns {
        return Cow::Borrowed(text);
    }
    let mut used = 0;
    let fits = |c: &char| {
        // A variation selector can widen the emoji before it.
        used += if *c == '\u{FE0F}' { 1 } else { c.width().unwrap_or(0) };
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(printable("a\u{202E}b\x1b[0m\u{9b}é"), "a<U+202E>b<U+001B>[0m<U+009B>é");
    }

    #[test]
    fn spelling_out_can_be_undone() {
        let text = "a\u{202E}b <U+0041> <U+ \u{E0041}";
        assert_eq!(from_printable(&printable(text)).as_deref(), Some(text));
        assert_eq!(from_printable("<U+0041>"), None);
    }

    #[test]
    fn links_are_defanged_wherever_they_stand() {
        for (text, shown) in [
            ("see https://a.example/x.html now.", "see hxxps[://]a[.]example/x.html now."),
            ("HTTP://a.example?u=ftp://b.example", "HxxP[://]a[.]example?u=ftp[://]b[.]example"),
            ("(WWW.a.example)", "(WWW[.]a[.]example)"),
            ("é://", "é[://]"),
            ("report.pdf", "report.pdf"),
        ] {
            assert_eq!(inert(text), shown);
        }
    }

    #[test]
    fn shortening_counts_columns() {
        assert_eq!(shorten("日本語のテキスト", 7), "日本語…");
        assert_eq!(shorten("short", 5), "short");
    }
}
