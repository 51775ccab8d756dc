//! The listed links of one host. A list may hold many thousands on a file host or a form service.

/// What may follow a host, with the threats of each, in order once [`Paths::sort`] has run.
#[derive(Debug)]
pub struct Paths<Threat>(Vec<(Box<[u8]>, Threat)>);

impl<Threat> Default for Paths<Threat> {
    /// Most hosts have one link, and a first push would make room for four.
    fn default() -> Self {
        Self(Vec::with_capacity(1))
    }
}

impl<Threat: Ord> Paths<Threat> {
    pub fn add(&mut self, path: Vec<u8>, threat: Threat) {
        self.0.push((path.into(), threat));
    }

    /// Also drops the threats of a path beyond `most_threats`.
    pub fn sort(&mut self, most_threats: usize) {
        self.0.sort_unstable();
        self.0.dedup();
        let mut kept = 1;
        self.0.dedup_by(|(path, _), (last, _)| {
            kept = if path == last { kept + 1 } else { 1 };
            kept > most_threats
        });
    }

    /// Passes `found` each path with which `text` starts, longest first.
    pub fn at_start_of<'a>(&'a self, mut text: &[u8], mut found: impl FnMut(&[u8], &'a Threat)) {
        let mut paths = &self.0[..];
        // Every start of the text sorts before it, and so does all that lies between the two.
        while let Some((last, _)) =
            paths[..paths.partition_point(|(path, _)| **path <= *text)].last()
        {
            let first = paths.partition_point(|(path, _)| path < last);
            let shared = last.iter().zip(text).take_while(|(a, b)| a == b).count();
            if shared == last.len() {
                let same = paths[first..].iter().take_while(|(path, _)| path == last);
                same.for_each(|(path, threat)| found(path, threat));
            }
            (text, paths) = (&text[..shared], &paths[..first]);
        }
    }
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
            listed.iter().rev().for_each(|path| paths.add(path.clone().into(), "list"));
            paths.sort(1);
            let mut found = Vec::new();
            paths.at_start_of(text.as_bytes(), |path, _| found.insert(0, path.to_vec()));
            let expected = listed.iter().filter(|&path| text.starts_with(path));
            prop_assert_eq!(found, expected.map(|path| path.as_bytes()).collect::<Vec<_>>());
        }
    }
}
