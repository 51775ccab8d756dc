//! Mailboxes as mail programs print them, turned back into what a header holds.

use super::phrases::Role;

const QUOTES: [char; 7] = ['"', '«', '»', '„', '“', '”', ' '];
/// No phrase for "on behalf of" has more.
const MOST_WORDS: usize = 4;
/// A longer `From` is not searched for that phrase.
const LONGEST_SENDER: usize = 1000;

/// Undoes `Name [mailto:a@x]`, and the `a@x<mailto:a@x>` that a link becomes in plain text.
pub(super) fn without_links(list: &str) -> String {
    let mut pieces = list.split("<mailto:");
    let first = pieces.next().into_iter();
    let plain: String =
        first.chain(pieces.map(|it| it.split_once('>').map_or("", |it| it.1))).collect();
    let list = if plain.contains('@') { plain } else { list.replace("<mailto:", "<") };
    let mut pieces = list.split("[mailto:");
    let first = pieces.next().map(str::to_owned).into_iter();
    first.chain(pieces.map(|it| format!("<{}", it.replacen(']', ">", 1)))).collect()
}

/// The author in a `From` line, which Outlook may print after the server that sent the message.
pub(super) fn sender(line: &str) -> String {
    let line = without_links(line);
    let parted = line.split_once("> ").filter(|_| line.len() <= LONGEST_SENDER);
    let Some((server, rest)) = parted else { return line };
    let mut spaces = rest.match_indices(' ').take(MOST_WORDS).map(|(at, _)| at);
    match spaces.find(|&at| Role::of(&rest[..at]) == Some(Role::OnBehalfOf)) {
        Some(at) if rest.contains('<') => rest[at + 1..].to_owned(),
        Some(_) => format!("{server}>"),
        None => line,
    }
}

/// The mailbox in a sentence that also holds a date.
pub(super) fn author(sentence: &str) -> Option<String> {
    let sentence = without_links(sentence);
    let at = sentence.rfind('@')?;
    let open = sentence[..at].rfind(['<', '('])?;
    let address = &sentence[open + 1..at + sentence[at..].find(['>', ')'])?];
    let before = sentence[..open].trim_end_matches([' ', '(']);
    let is_time =
        |word: &str| word.starts_with(|it: char| it.is_ascii_digit()) && word.contains([':', '.']);
    let words: Vec<_> = before.split(' ').collect();
    let after_time = words.iter().rposition(|it| is_time(it)).map_or(0, |time| time + 1);
    let is_filler = |word: &&str| Role::of(word.trim_end_matches(',')) == Some(Role::Filler);
    let name: Vec<_> = words[after_time..].iter().copied().skip_while(is_filler).collect();
    Some(format!("\"{}\" <{address}>", name.join(" ").trim_matches(QUOTES).replace('"', "")))
}
