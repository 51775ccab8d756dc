//! What a class name says about how it was made.
//!
//! R8 and ProGuard keep the names of components, so an honest app's read as its authors wrote them.

/// Developers name a service or a receiver with one of these.
#[rustfmt::skip]
const COMPONENT_WORDS: [&str; 30] = [
    "access", "activit", "admin", "alarm", "boot", "broadcast", "event", "handler", "helper", "init",
    "job", "launch", "listen", "main", "manager", "mms", "monitor", "notif", "provider", "proxy",
    "receiv", "reciev", "schedul", "servic", "sms", "splash", "start", "update", "widget", "worker",
];

/// More consonants in a row than words have.
const CONSONANT_RUN: usize = 6;
/// A name of this many words is random if they are shorter than [`RANDOM_WORD_LENGTH`] on average.
const RANDOM_WORDS: usize = 4;
const RANDOM_WORD_LENGTH: f64 = 2.6;

/// The package of a class, or the package above a package.
pub fn parent(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(parent, _)| parent)
}

/// Whether two names start with the same two parts, which name the publisher.
pub fn have_one_publisher(first: &str, second: &str) -> bool {
    first.split('.').take(2).eq(second.split('.').take(2))
}

fn simple(class: &str) -> &str {
    class.rsplit_once('.').map_or(class, |(_, simple)| simple)
}

/// Whether the name has no word for what a component is or does, as `Gothicness`.
pub fn is_meaningless(class: &str) -> bool {
    let name = simple(class).to_ascii_lowercase();
    !COMPONENT_WORDS.iter().any(|word| name.contains(word))
}

/// Whether a package is named for a kind of component, and not for a feature.
pub fn holds_components(package: &str) -> bool {
    let name = simple(package).to_ascii_lowercase();
    ["broadcast", "listen", "receiv", "reciev", "servic"].iter().any(|word| name.contains(word))
}

pub fn is_lower_case(class: &str) -> bool {
    simple(class).starts_with(|c: char| c.is_ascii_lowercase())
}

/// Whether the name is the one that Android Studio proposes, as `MyReceiver`.
pub fn is_from_template(class: &str) -> bool {
    let rest = simple(class).strip_prefix("My");
    class.starts_with("com.example.") || rest.is_some_and(|it| it.starts_with(char::is_uppercase))
}

pub fn has_random_name(class: &str) -> bool {
    is_random(simple(class))
}

pub fn has_random_package(class: &str) -> bool {
    parent(class).split('.').any(is_random)
}

fn is_random(name: &str) -> bool {
    let words = words(name.as_bytes());
    let is_unspeakable = |word: &&[u8]| {
        let is_acronym = word.iter().all(u8::is_ascii_uppercase);
        let mut runs = word.split(|c| c.is_ascii_digit() || b"aeiouyAEIOUY".contains(c));
        let rare_pairs = word.windows(2).filter(|pair| is_rare_pair(pair[0], pair[1])).count();
        let is_long = word.len() >= CONSONANT_RUN;
        !is_acronym && is_long && (rare_pairs > 1 || runs.any(|run| run.len() >= CONSONANT_RUN))
    };
    !name.is_ascii()
        || words.iter().any(is_unspeakable)
        || (words.len() >= RANDOM_WORDS
            && (name.len() as f64) < RANDOM_WORD_LENGTH * words.len() as f64)
}

/// Whether words in the Latin alphabet hardly ever have these two letters in a row.
fn is_rare_pair(first: u8, second: u8) -> bool {
    let is_consonant = |c: u8| c.is_ascii_lowercase() && !b"aeiouy".contains(&c);
    match (first.to_ascii_lowercase(), second) {
        (b'q', next) => is_consonant(next) && !b"lqr".contains(&next),
        (b'j' | b'v', next) => is_consonant(next) && !b"klnprs".contains(&next),
        (last, b'j' | b'q' | b'x' | b'z') => is_consonant(last) && !b"bdlnrstz".contains(&last),
        _ => false,
    }
}

/// `SMSReceiver2` is `SMS`, `Receiver` and `2`.
fn words(name: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    for part in name.split(|c| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let mut start = 0;
        for at in 1..part.len() {
            let (last, this) = (part[at - 1], part[at]);
            let leads_word = part.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if last.is_ascii_digit() != this.is_ascii_digit()
                || (this.is_ascii_uppercase() && (last.is_ascii_lowercase() || leads_word))
            {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_names_are_told_from_written_ones() {
        for name in ["a.qWxTzRbK", "a.K7pQ2xV9", "a.oxkrtwzpa", "a.eqcafzuvbo", "a.ᐧᐧ"] {
            assert!(has_random_name(name), "{name}");
        }
        for name in ["a.SMSReceiver2", "a.HTTPSSLService", "a.Main$Boot", "a.lengths", "a.", ""] {
            assert!(!has_random_name(name), "{name}");
        }
    }
}
