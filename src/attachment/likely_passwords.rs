//! Picks from a message the words that may open its locked attachments.

use crate::mail::text::is_invisible;

/// Enough for any message that tells its password, and few enough to try on an Office document.
const MOST: usize = 20;
/// A password is told near the start, before any quoted thread.
const SEARCHED_BYTES: usize = 64 << 10;
const LONGEST: usize = 64;
/// How many words may lie between a cue and the password after it, or before it.
const REACH: usize = 14;
const REACH_BACK: usize = 5;

/// A word that holds one of these, in lower case, announces a password.
#[rustfmt::skip]
const CUES: [&str; 25] = [
    "pass", "pwd", "kennwort", "senha", "contrase", "clave", "wachtwoord", "hasło", "heslo",
    "lösenord", "salasana", "jelsz", "parola", "şifre", "khẩu", "sandi", "парол", "κωδικ", "密码",
    "密碼", "パスワード", "비밀번호", "암호", "סיסמ", "مرور",
];
/// The same, for a whole word.
const CUE_WORDS: [&str; 7] = ["pw", "pin", "code", "key", "código", "unlock", "open"];
/// Words after which a sentence gives its value.
const VERBS: [&str; 9] = ["is", "ist", "lautet", "est", "es", "é", "è", "use", "-"];
const QUOTES: [(char, char); 7] =
    [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('\'', '\''), ('‘', '’'), ('「', '」')];
/// What analysts lock samples with.
const CUSTOMARY: &str = "infected";

/// The likeliest first. `texts` are the subject, the body as it is written, and the files' names.
pub(crate) fn likely_passwords<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let visible = |text: &str| -> String {
        let searched = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
        searched.chars().filter(|&it| !is_invisible(it)).collect()
    };
    let mut ranked = Vec::new();
    for text in texts.into_iter().map(visible) {
        rank_words(&text, &mut ranked);
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    let mut likely = Vec::new();
    for (_, word) in ranked {
        if likely.len() + 1 < MOST && !likely.contains(&word) {
            likely.push(word);
        }
    }
    likely.push(CUSTOMARY.to_owned());
    likely
}

/// Lower is likelier: a class of evidence, then the distance from a cue.
type Rank = (u8, usize);

fn rank_words(text: &str, ranked: &mut Vec<(Rank, String)>) {
    let words: Vec<&str> = text.split_whitespace().collect();
    let cues: Vec<Option<u8>> = words.iter().map(|word| cue(word)).collect();
    for (index, &word) in words.iter().enumerate() {
        let before = cues[..=index].iter().rev().take(REACH).enumerate();
        let after_cue = before.filter_map(|(distance, cue)| Some(((*cue)?, distance))).min();
        let before_cue = cues[index..].iter().take(REACH_BACK).position(|&cue| cue == Some(0));
        let is_announced = index.checked_sub(1).is_some_and(|last| {
            cues[last].is_some()
                || words[last].ends_with([':', '：', '='])
                || VERBS.contains(&&*words[last].to_lowercase())
        });
        if after_cue.is_some() || before_cue.is_some() {
            ranked.extend(quoted(&words[index..]).map(|quoted| ((0, 0), quoted)));
        }
        for form in forms(word) {
            let is_code = looks_like_code(form);
            let is_value =
                is_announced || word.contains([':', '：', '=']) && !word.starts_with(form);
            let rank = match (after_cue, before_cue) {
                (Some((cue, distance)), _) if is_code => (cue, distance),
                (Some((cue, distance)), _) if is_value => (cue + 1, distance),
                (_, Some(distance)) if is_code => (1, distance),
                (Some((0, distance @ 1..)), _) if form.len() > 3 => (4, distance),
                _ if is_code => (3, 0),
                _ => continue,
            };
            ranked.push((rank, form.to_owned()));
        }
    }
}

/// 0 for a word that names a password, 1 for one that may.
fn cue(word: &str) -> Option<u8> {
    let word = word.to_lowercase();
    let first = word.split(|it: char| !it.is_alphanumeric()).find(|part| !part.is_empty())?;
    match CUES.iter().any(|cue| word.contains(cue)) {
        true => Some(0),
        false => CUE_WORDS.contains(&first).then_some(1),
    }
}

/// The phrase in quotation marks that these words start with.
fn quoted(words: &[&str]) -> Option<String> {
    let (open, close) = QUOTES.into_iter().find(|(open, _)| words[0].starts_with(*open))?;
    let phrase = words[..words.len().min(REACH_BACK)].join(" ");
    Some(phrase.strip_prefix(open)?.split_once(close)?.0.to_owned())
}

/// The word without and with the punctuation around it, and the values inside it, since `pw:123`,
/// a file's name and Chinese or Japanese text set none apart by spaces.
fn forms(word: &str) -> impl Iterator<Item = &str> {
    let value = word.split_once([':', '：', '=']).map(|(_, value)| value);
    let is_apart = |it: char| !it.is_ascii_graphic() || "_.()[]".contains(it);
    let bare = |word| str::trim_matches(word, |it: char| !it.is_alphanumeric());
    let sentence_end = |word| str::trim_end_matches(word, ['.', ',', ';']);
    let wholes = value.into_iter().chain([word]);
    let wholes = wholes.flat_map(move |word| [bare(word), sentence_end(word), word]);
    let is_address =
        word.contains("://") || word.contains('@') && word.contains('.') && word.len() > 16;
    let parts = word.split(is_apart).filter(|part| part.bytes().any(|it| it.is_ascii_digit()));
    wholes.chain(parts).filter(move |form| !is_address && (1..=LONGEST).contains(&form.len()))
}

fn looks_like_code(word: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
    word.len() >= 3
        && word.is_ascii()
        && (word.bytes().any(|it| it.is_ascii_digit()) || has_inner_capital)
}
