//! Joins a loose base APK with the splits that lie beside it.

use std::path::Path;

use foldhash::HashMap;

use super::mailbox_path::parent;
use super::walk::Source;
use crate::apk;
use crate::container::guarded;

/// An APK's part in its app. The numbers are positions in the walk.
#[derive(Debug, Clone)]
pub(super) enum Part {
    Base(Vec<usize>),
    /// Judged with its base.
    Split,
}

/// Finds the splits of a directory when its first app is met, since most directories have none.
pub(super) struct Splits<'a> {
    sources: &'a [Source],
    unseen: HashMap<&'a Path, Vec<usize>>,
    parts: HashMap<usize, Part>,
}

impl<'a> Splits<'a> {
    pub fn new(sources: &'a [Source]) -> Self {
        let mut unseen: HashMap<_, Vec<_>> = HashMap::default();
        for (index, source) in sources.iter().enumerate() {
            unseen.entry(parent(&source.path)).or_default().push(index);
        }
        unseen.retain(|_, files| files.len() > 1);
        Self { sources, unseen, parts: HashMap::default() }
    }

    /// `None` for a file that stands alone, as a split without its base does.
    pub fn part(&mut self, index: usize) -> Option<&Part> {
        if let Some(files) = self.unseen.remove(parent(&self.sources[index].path)) {
            self.join(&files);
        }
        self.parts.get(&index)
    }

    fn join(&mut self, files: &[usize]) {
        let mut apps: HashMap<_, (Vec<_>, Vec<_>)> = HashMap::default();
        for &index in files {
            let identity = guarded(|| {
                let blob = self.sources[index].open().ok()?;
                blob.head(2).ok().filter(|head| head.as_ref() == b"PK")?;
                apk::split_identity(&blob)
            });
            if let Ok(Some(identity)) = identity {
                let (bases, splits) =
                    apps.entry((identity.package, identity.version_code)).or_default();
                let file = self.sources[index].path.to_string_lossy();
                match identity.split {
                    Some(split) => splits.push((index, file, split)),
                    None => bases.push((index, file)),
                }
            }
        }
        let is_whole = |(bases, splits): &(Vec<_>, Vec<_>)| !bases.is_empty() && !splits.is_empty();
        for (bases, splits) in apps.into_values().filter(is_whole) {
            let dealt = apk::splits_of(
                &Vec::from_iter(bases.iter().map(|(_, file)| &**file)),
                &Vec::from_iter(splits.iter().map(|(_, file, split)| (&**file, &**split))),
            );
            self.parts.extend(splits.iter().map(|&(split, ..)| (split, Part::Split)));
            for ((base, _), dealt) in bases.into_iter().zip(dealt) {
                let own = dealt.into_iter().map(|position| splits[position].0);
                self.parts.insert(base, Part::Base(own.collect()));
            }
        }
    }
}
