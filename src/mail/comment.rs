//! Comments in structured headers (RFC 5322, 3.2.2).

use std::borrow::Cow;

/// Splits what follows a `(` into the comment and the text after it, unless it is never closed.
pub(super) fn split(text: &str) -> Option<(&str, &str)> {
    let (mut depth, mut is_escaped) = (1, false);
    let end = text.bytes().position(|byte| {
        depth += if is_escaped { 0 } else { i32::from(byte == b'(') - i32::from(byte == b')') };
        is_escaped = byte == b'\\' && !is_escaped;
        depth == 0
    })?;
    Some((&text[..end], &text[end + 1..]))
}

/// Removes the comments that stand at either end or next to a separator, with the space around
/// them. Others stay, since senders leave names such as `report (1).pdf` unquoted.
pub(super) fn strip<'a>(text: &'a str, separators: &[char]) -> Cow<'a, str> {
    if !text.contains('(') {
        return Cow::Borrowed(text);
    }
    let (mut kept, mut rest) = (String::new(), text);
    let (mut in_quotes, mut is_escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        let after = &rest[character.len_utf8()..];
        if character != '(' || in_quotes {
            in_quotes ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            kept.push(character);
            rest = after;
            continue;
        }
        let Some((_, after)) = split(after) else { break };
        let is_edge = |it: char| separators.contains(&it) || matches!(it, '"' | '(');
        let (before, next) = (kept.trim_ascii_end(), after.trim_ascii_start());
        if before.chars().next_back().is_none_or(is_edge) || next.chars().next().is_none_or(is_edge)
        {
            kept.truncate(before.len());
            rest = next;
        } else {
            kept.push_str(&rest[..rest.len() - after.len()]);
            rest = after;
        }
    }
    Cow::Owned(kept + rest)
}
