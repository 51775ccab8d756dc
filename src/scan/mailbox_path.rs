//! Tells from a file's path which mailbox and which mail folder it belongs to.

use std::ffi::OsStr;
use std::path::Path;

use crate::mail::folder::Folder;

/// Names of mail folders that other directories bear as often.
const COMMON_NAMES: [&str; 4] = ["bin", "bulk", "chat", "draft"];

/// A file's place among mail folders.
pub(super) struct MailboxPath<'a> {
    /// The directory that stands for the whole mailbox.
    pub root: &'a Path,
    /// The mail folder, where the layout is a mail program's. A file that has none and is a mailbox
    /// or an archive itself is a mailbox of its own; single messages always join `root`.
    pub folder: Option<String>,
}

impl<'a> MailboxPath<'a> {
    /// `has_index` says that Thunderbird keeps a `.msf` index for the file.
    pub fn of(file: &'a Path, has_index: bool) -> Self {
        let mut mailbox = Self::of_directory(parent(file));
        let name = name(file);
        let stem = name.split('.').next().unwrap_or_default();
        if has_index || folder_suffix(parent(file)) == Some("sbd") {
            let parents = mailbox.folder.map(|parents| parents + "/");
            mailbox.folder = Some(parents.unwrap_or_default() + name);
        } else if mailbox.folder.is_none() && is_standard(stem) {
            mailbox.folder = Some(stem.to_owned());
        }
        mailbox
    }

    pub fn of_directory(directory: &'a Path) -> Self {
        // Thunderbird nests `Name.sbd` directories, and Apple Mail `Name.mbox` directories.
        let nested: Vec<_> =
            directory.ancestors().filter(|one| folder_suffix(one).is_some()).collect();
        if let Some(outermost) = nested.last() {
            let names = nested.iter().rev().filter_map(|one| one.file_stem()?.to_str());
            return Self::in_folder(parent(outermost), &names.collect::<Vec<_>>().join("/"));
        }
        let is_maildir = ["cur", "new", "tmp"].contains(&name(directory))
            && (name(directory) != "tmp" || directory.with_file_name("cur").is_dir());
        let holder = if is_maildir { parent(directory) } else { directory };
        match name(holder).strip_prefix('.') {
            Some(dotted) if is_maildir => {
                Self::in_folder(parent(holder), &dotted.replace('.', "/"))
            }
            _ if is_standard(name(holder)) => Self::in_folder(parent(holder), name(holder)),
            _ if is_maildir => Self::in_folder(holder, "Inbox"),
            _ => Self { root: directory, folder: None },
        }
    }

    fn in_folder(root: &'a Path, folder: &str) -> Self {
        Self { root, folder: Some(folder.to_owned()) }
    }
}

fn folder_suffix(directory: &Path) -> Option<&'static str> {
    let suffix = directory.extension()?;
    ["sbd", "mbox"].into_iter().find(|known| suffix.eq_ignore_ascii_case(known))
}

/// Such a folder only makes sense as part of a larger mailbox.
fn is_standard(name: &str) -> bool {
    Folder::named(name).is_some()
        && !COMMON_NAMES.iter().any(|common| name.eq_ignore_ascii_case(common))
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

pub(super) fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
