//! Whether links lead where they seem to.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use foldhash::HashSet;

use super::brands;
use crate::evidence::hosts::{self, List, Listing};
use crate::mail::link::{self, Parts};
use crate::mail::{Link, MailFacts, domain};

/// The links of the body and of attached files.
pub(super) fn all(facts: &MailFacts) -> impl Iterator<Item = &Link> {
    let files = facts.attachments.iter().flat_map(|attachment| &attachment.files);
    facts.links.iter().chain(files.flat_map(|file| &file.links))
}

/// A host that the message links to.
pub(super) struct Host<'a> {
    pub name: &'a str,
    pub domain: Option<&'a str>,
    pub is_foreign: bool,
}

impl Host<'_> {
    /// The brand that the host passes for, by its spelling or as in `brand.com.other.example`.
    pub fn imitated_brand(&self) -> Option<&'static str> {
        let domain = self.domain.filter(|_| self.is_foreign)?;
        let front = self.name.strip_suffix(domain)?.strip_suffix('.').unwrap_or_default();
        let labels = front.split('.');
        let in_front = labels.clone().zip(labels.skip(1)).find(|(_, next)| *next == "com");
        let named = in_front.and_then(|(label, _)| brands::holder_of(&format!("{label}.com")));
        // Content networks and proxies serve a brand's own pages under such names.
        let is_proxy = Listing::of(domain).has(List::Proxies);
        named.filter(|_| !is_proxy).or_else(|| brands::misspelt_by(domain)).map(|brand| brand.name)
    }
}

/// Each host once.
pub(super) fn hosts(facts: &MailFacts) -> Vec<Host<'_>> {
    let mut seen = HashSet::default();
    let first_to_host = all(facts).filter_map(|link| {
        let name = link.host.as_deref().filter(|name| seen.insert(*name))?;
        Some(Host { name, domain: link.domain.as_deref(), is_foreign: is_foreign(link, facts) })
    });
    first_to_host.collect()
}

/// Whether a link leaves the sender's domain, and the brand's if the sender is one.
pub(super) fn is_foreign(link: &Link, facts: &MailFacts) -> bool {
    let sender = facts.from.as_ref().and_then(|from| from.domain.as_deref());
    let (Some(sender), Some(target)) = (sender, link.domain.as_deref()) else { return true };
    sender != target && !brands::sending_from(sender).is_some_and(|brand| brand.holds(target))
}

/// The domain that a link's text names, if the link leads to another.
pub(super) fn false_text(link: &Link) -> Option<&str> {
    let named = domain::listed(link::named_host(&link.text)?)?;
    let target = link.domain.as_deref().or(link.host.as_deref())?;
    let is_same_owner = hosts::split(named).0 == hosts::split(target).0
        || brands::holder_of(named).is_some_and(|brand| brand.holds(target));
    // A redirector that spells out its target hides nothing.
    (!is_same_owner && !Parts::of(&link.url)?.tail.contains(named)).then_some(named)
}

/// The links that hand the recipient's address to another's page, which fills in its sign-in form.
pub(super) fn with_recipient(facts: &MailFacts) -> impl Iterator<Item = &Link> {
    let address = facts.recipients.first().and_then(|recipient| recipient.address.as_deref());
    let forms =
        address.map(|it| [it.to_owned(), it.replace('@', "%40"), STANDARD_NO_PAD.encode(it)]);
    all(facts).filter(move |link| {
        let names_recipient = |form: &String| link.url.trim_end_matches('=').ends_with(form);
        forms.iter().flatten().any(names_recipient)
            && is_foreign(link, facts)
            && !["subscri", "optout", "opt-out", "preferences"]
                .iter()
                .any(|it| link.url.contains(it))
    })
}
