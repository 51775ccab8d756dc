//! What is known about a file that a message carries.

use serde::Serialize;

use super::facts::{Link, MailFacts, Salt};
pub use crate::identify::FileKind;
use crate::identify::Format;

/// An attachment, or a file inside one.
#[derive(Debug, Clone, Default, Serialize)]
pub struct File {
    /// The name, or the path inside its archive. Never use it as a path.
    pub name: String,
    /// Its address within the message, such as `invoice.zip!invoice.pdf`.
    pub path: String,
    /// What opening it would do: by content where that tells, else by name.
    pub kind: FileKind,
    /// How it is encoded.
    pub format: Format,
    /// The digest of its content, if all of that could be read.
    pub sha256: Option<String>,
    /// What is notable about it, such as `macros` or `double extension`.
    pub traits: Vec<&'static str>,
    /// Where it leads. [`MailFacts::links`] holds these too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// What it shows, normalised like [`MailFacts::text`].
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The tricks that were undone to make `text` readable.
    #[serde(skip)]
    pub salt: Salt,
    /// Nobody would open it as a file: a logo in the body, or a document's picture or font.
    #[serde(skip)]
    pub is_decoration: bool,
}

impl File {
    pub(crate) fn add_trait(&mut self, name: &'static str) {
        if !self.traits.contains(&name) {
            self.traits.push(name);
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.path.len() + self.text.len()
    }
}

impl MailFacts {
    /// Every file that the message carries, at any depth, each before the files inside it.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.attachments.iter().flat_map(|attachment| &attachment.files)
    }
}
