//! `format=flowed` with `delsp=yes`, which may break a line inside a word or a link (RFC 3676).

/// Joins each line that ends in a space to the next one of the same quote depth.
pub(super) fn join(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let content = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        if open_depth != Some(depth) {
            joined.extend(open_depth.map(|_| '\n'));
            joined.push_str(&line[..line.len() - content.len()]);
        }
        let flowing = content.strip_suffix(' ').filter(|_| content != "-- ");
        joined.push_str(flowing.unwrap_or(content));
        joined.extend(flowing.is_none().then_some('\n'));
        open_depth = flowing.map(|_| depth);
    }
    joined
}
