//! What is known about one message.

use bytes::Bytes;

use crate::record::Unread;

/// One message as its reader would see it. A fact that is missing or hidden is `None` or empty.
#[derive(Debug, Clone, Default)]
pub struct MailFacts {
    /// `Message-ID`, without its angle brackets.
    pub id: Option<String>,
    /// `Subject`, decoded.
    pub subject: Option<String>,
    /// `Date`, as written.
    pub date: Option<String>,
    /// The first `From` mailbox.
    pub from: Option<Address>,
    /// The first `Reply-To` mailbox.
    pub reply_to: Option<Address>,
    /// `To` and `Cc`.
    pub recipients: Vec<Address>,
    /// The registrable domain of `Return-Path`.
    pub bounce_domain: Option<String>,
    /// The registrable domains that DKIM signatures claim.
    pub dkim_domains: Vec<String>,
    /// The ids in `In-Reply-To` and `References`.
    pub references: Vec<String>,
    /// `List-Id` is present.
    pub has_list_id: bool,
    /// `List-Unsubscribe` is present.
    pub has_unsubscribe: bool,
    /// The subject and the visible body, in lower case, with invisible characters removed,
    /// styled letters made plain and each run of white space made one space.
    pub text: String,
    /// How many characters of text the HTML hides from the reader.
    pub hidden_chars: usize,
    /// The body that is shown is HTML.
    pub is_html: bool,
    /// How many images the HTML shows.
    pub images: usize,
    /// The distinct links.
    pub links: Vec<Link>,
    /// Every part that is not shown as the body.
    pub attachments: Vec<Attachment>,
    /// Damage that was worked around.
    pub repairs: Vec<&'static str>,
    /// What could not be read.
    pub unread: Vec<Unread>,
}

/// A mailbox from an address header.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Address {
    /// The display name, decoded.
    pub name: Option<String>,
    /// `local@host` in lower case.
    pub address: Option<String>,
    /// The registrable domain of the host, by the public suffix list.
    pub domain: Option<String>,
}

/// A link that the reader can follow.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Link {
    /// The target, with gateway wrappers removed.
    pub url: String,
    /// The target's host in lower case.
    pub host: Option<String>,
    /// The registrable domain of the host.
    pub domain: Option<String>,
    /// The text that the link shows.
    pub text: String,
}

/// A part that is not shown as the body.
#[derive(Debug, Clone, Default)]
pub struct Attachment {
    /// The file name, decoded. Never use it as a path.
    pub name: Option<String>,
    /// The declared media type in lower case.
    pub media_type: String,
    /// The content, with its transfer encoding removed.
    pub content: Bytes,
}
