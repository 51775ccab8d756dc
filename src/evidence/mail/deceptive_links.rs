//! Links that do not lead where they seem to.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::brands;
use super::links::Site;
use super::message::MailEvidence;
use crate::evidence::hosts::{self, List, label};
use crate::mail::link::{self, Parts};
use crate::mail::{Link, domain};

/// The brand that a host passes for, by its spelling or as in `brand.com.other.example`.
pub(super) fn imitated_brand(site: &Site) -> Option<&'static str> {
    let front = site.host.strip_suffix(site.domain)?.strip_suffix('.').unwrap_or_default();
    let labels = front.split('.');
    let in_front = labels.clone().zip(labels.skip(1)).find(|(_, next)| *next == "com");
    let named = in_front.and_then(|(label, _)| brands::holder_of(&format!("{label}.com")));
    let named = named.filter(|_| !site.listing.has(List::Proxies));
    named
        .or_else(|| brands::misspelt_by(site.domain).filter(|_| !hosts::is_listed(site.domain)))
        .map(|brand| brand.name)
}

/// The domain that a link's text names, if the link leads to another.
fn misleading_text(link: &Link) -> Option<&str> {
    let named = domain::listed(link::named_host(&link.text)?)?;
    let target = link.domain.as_deref().or(link.host.as_deref())?;
    let is_same_owner = label(named) == label(target)
        || brands::holder_of(named).is_some_and(|brand| brand.holds(target));
    // A redirector that spells out its target hides nothing.
    (!is_same_owner && !Parts::of(&link.url)?.tail.contains(named)).then_some(named)
}

impl MailEvidence<'_> {
    fn foreign_links(&self) -> impl Iterator<Item = &Link> {
        let is_own = |link: &Link| link.domain.as_deref().is_some_and(|it| self.sender.holds(it));
        self.links.all.iter().copied().filter(move |link| !is_own(link))
    }

    /// For each misleading link whose text names a domain that `counts`, both domains.
    pub(super) fn misleading_links(
        &self,
        counts: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = String> {
        self.foreign_links().filter_map(move |link| {
            let named = misleading_text(link).filter(|named| counts(named))?;
            Some(format!("{named} leads to {}", link.host.as_deref()?))
        })
    }

    /// The links that hand the recipient's address to another's page, which fills in its sign-in form.
    pub(super) fn links_with_recipient(&self) -> impl Iterator<Item = &Link> {
        const UNSUBSCRIBING: [&str; 4] = ["subscri", "optout", "opt-out", "preferences"];
        let address = self.mail.recipients.first().and_then(|it| it.address.as_deref());
        let forms =
            address.map(|it| [it.to_owned(), it.replace('@', "%40"), STANDARD_NO_PAD.encode(it)]);
        self.foreign_links().filter(move |link| {
            let names_recipient = |form: &String| link.url.trim_end_matches('=').ends_with(form);
            forms.iter().flatten().any(names_recipient)
                && !UNSUBSCRIBING.iter().any(|it| link.url.contains(it))
        })
    }
}
