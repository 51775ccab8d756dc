//! The list of the files in one attachment, kept while it is unpacked.

use std::cell::RefCell;
use std::fmt::Display;

use crate::attachment::{Cache, Contents, OUTSIDE_BROWSER};
use crate::container::{Budget, Passwords};
use crate::identify::{FileKind, Format, Identity};
use crate::limits::{ATTACHMENT_TEXT, MESSAGE_LINKS};
use crate::mail::{File, Link};
use crate::record::Unread;

/// An archive with no more files than this exists for their sake: a payload and perhaps a decoy.
const FEW_FILES: usize = 2;

/// How a message carries a file.
#[derive(Clone, Copy)]
pub(super) struct Carried<'a> {
    pub inventory: &'a Inventory<'a>,
    pub holder: Holder<'a>,
}

/// What holds a file directly.
#[derive(Clone, Copy)]
pub(super) enum Holder<'a> {
    Message {
        media_type: &'a str,
        charset: &'a str,
        is_inline: bool,
    },
    /// The archive at this position in the inventory.
    Archive(usize),
    Document {
        is_part: bool,
    },
}

pub(super) struct Inventory<'a> {
    /// How much of a file's address leads to the message.
    prefix: usize,
    pub passwords: &'a Passwords<'a>,
    pub budget: &'a Budget,
    pub cache: &'a Cache,
    /// Each file, with the position of the archive that holds it.
    files: RefCell<Vec<(File, Option<usize>)>>,
    unread: RefCell<Vec<Unread>>,
}

impl<'a> Inventory<'a> {
    pub fn new(
        prefix: usize,
        passwords: &'a Passwords<'a>,
        budget: &'a Budget,
        cache: &'a Cache,
    ) -> Self {
        Self {
            prefix,
            passwords,
            budget,
            cache,
            files: RefCell::default(),
            unread: RefCell::default(),
        }
    }

    /// Lists a file and returns its position.
    pub fn add(
        &self,
        name: &str,
        address: &str,
        holder: Holder,
        identity: &Identity,
        sha256: Option<String>,
    ) -> usize {
        let mut file = File {
            name: name.to_owned(),
            path: address[self.prefix..].to_owned(),
            kind: identity.kind,
            format: identity.format,
            sha256,
            traits: identity.disguises.clone(),
            ..File::default()
        };
        if file.kind == FileKind::Script && !name.ends_with(".js") {
            file.add_trait(OUTSIDE_BROWSER);
        }
        let mut archive = None;
        match holder {
            Holder::Message { is_inline, .. } => {
                file.is_decoration = is_inline && file.kind == FileKind::Image;
                if file.kind.runs() {
                    file.add_trait("attached directly");
                }
            }
            Holder::Archive(position) => {
                archive = Some(position);
                file.is_decoration = file.format == Format::AppleDouble && !file.kind.runs();
            }
            Holder::Document { is_part: true }
                if matches!(file.kind, FileKind::Image | FileKind::Other) =>
            {
                file.is_decoration = true;
            }
            Holder::Document { .. } => file.add_trait("in a document"),
        }
        let mut files = self.files.borrow_mut();
        files.push((file, archive));
        files.len() - 1
    }

    pub fn add_trait(&self, position: usize, name: &'static str) {
        self.files.borrow_mut()[position].0.add_trait(name);
    }

    /// Adds what an analyser found in the file at `position`.
    pub fn add_contents(&self, position: usize, contents: &Contents) {
        for Unread { what, why } in &contents.unread {
            self.leave_unread(position, what, why);
        }
        let kept = |what, limit, amount: usize| {
            let outcome = self.budget.spend(limit, amount as u64);
            amount > 0 && outcome.map_err(|why| self.leave_unread(position, what, why)).is_ok()
        };
        let keeps_links = kept("links", MESSAGE_LINKS, contents.links.len());
        let keeps_text = kept("text", ATTACHMENT_TEXT, contents.text.len());

        let file = &mut self.files.borrow_mut()[position].0;
        contents.traits.iter().for_each(|name| file.add_trait(name));
        for link in contents.links.iter().filter(|_| keeps_links) {
            let place = within(&file.path, link.place.as_deref().unwrap_or_default());
            file.links.push(Link { place: Some(place), ..link.clone() });
        }
        if keeps_text {
            file.text.extend((!file.text.is_empty()).then_some(' '));
            file.text.push_str(&contents.text);
            file.salt = contents.salt;
        }
    }

    /// Names a part of the file at `position` that was not read, or with an empty `what` all of it.
    pub fn leave_unread(&self, position: usize, what: &str, why: impl Display) {
        let what = within(&self.files.borrow()[position].0.path, what);
        self.unread.borrow_mut().push(Unread::new(what, why));
    }

    /// The files, each before those inside it. What was not read is added to `unread`.
    pub fn finish(self, unread: &mut Vec<Unread>) -> Vec<File> {
        unread.append(&mut self.unread.into_inner());
        let files = self.files.into_inner();
        let mut members = vec![0; files.len()];
        // The Finder's notes are no company.
        let counted = files.iter().filter(|(file, _)| !file.is_decoration);
        counted.filter_map(|(_, archive)| *archive).for_each(|archive| members[archive] += 1);
        let described = files.into_iter().zip(&members).map(|((mut file, archive), &held)| {
            if file.kind == FileKind::DiskImage && held == 0 {
                file.add_trait("not opened");
            }
            match archive.map(|archive| members[archive]) {
                Some(..=FEW_FILES) => file.add_trait("alone in an archive"),
                Some(_) => file.add_trait("among many files"),
                None => {}
            }
            file
        });
        described.collect()
    }
}

fn within(path: &str, spot: &str) -> String {
    if spot.is_empty() { path.to_owned() } else { format!("{path}, {spot}") }
}
