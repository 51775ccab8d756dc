//! The listed links of one host. A list may hold many thousands on a file host or a form service.

use super::{MOST_THREATS_OF_A_VALUE, Threat};

/// What may follow a host, in order once [`Paths::sort`] has run.
#[derive(Debug, Default)]
pub struct Paths(Vec<(Box<[u8]>, Threat)>);

impl Paths {
    pub fn add(&mut self, path: &str, threat: Threat) {
        // Most hosts have one link, and a first push would make room for four.
        self.0.reserve_exact(usize::from(self.0.is_empty()));
        self.0.push((without_port(path.as_bytes()).into(), threat));
    }

    pub fn sort(&mut self) {
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// Passes `found` each path with which `text` starts, longest first.
    pub fn at_start_of<'a>(&'a self, text: &[u8], mut found: impl FnMut(&[u8], &'a Threat)) {
        let (mut text, mut paths) = (without_port(text), &self.0[..]);
        // Every start of the text sorts before it, and so does all that lies between the two.
        while let Some((last, _)) =
            paths[..paths.partition_point(|(path, _)| **path <= *text)].last()
        {
            let first = paths.partition_point(|(path, _)| path < last);
            let shared = last.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == last.len() {
                let same = paths[first..].iter().take_while(|(path, _)| path == last);
                same.take(MOST_THREATS_OF_A_VALUE).for_each(|(path, threat)| found(path, threat));
            }
            (text, paths) = (&text[..shared], &paths[..first]);
        }
    }
}

/// What follows a host, from its path on.
fn without_port(rest: &[u8]) -> &[u8] {
    let port =
        rest.strip_prefix(b":").map(|port| port.iter().take_while(|b| b.is_ascii_digit()).count());
    &rest[port.map_or(0, |digits| digits + 1)..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Paths;

    proptest! {
        #[test]
        fn the_search_finds_what_trying_every_path_finds(
            listed in prop::collection::btree_set("[ab]{0,4}", 0..12),
            text in "[ab]{0,6}",
        ) {
            let mut paths = Paths::default();
            listed.iter().rev().for_each(|path| paths.add(path, "list".into()));
            paths.sort();
            let mut found = Vec::new();
            paths.at_start_of(text.as_bytes(), |path, _| found.insert(0, path.to_vec()));
            let expected = listed.iter().filter(|&path| text.starts_with(path));
            prop_assert_eq!(found, expected.map(|path| path.as_bytes()).collect::<Vec<_>>());
        }
    }
}
