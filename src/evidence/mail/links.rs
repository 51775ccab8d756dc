//! Observations about where a message's links lead.

use super::sender::Sender;
use super::spelling::related;
use crate::evidence::hosts::{self, List, Listing, label};
use crate::mail::{Link, MailFacts, domain};

pub(super) const MANY_LINKS: usize = 8;

/// Folders that hold no page of an honest site, but often the kit of whoever broke into it.
const SYSTEM_FOLDERS: &[&str] = &["/wp-admin/", "/wp-includes/", "/.well-known/", "/ipfs/"];

/// The links to one host.
pub(super) struct Site<'a> {
    pub host: &'a str,
    /// The registrable domain, or the host if it has none.
    pub domain: &'a str,
    pub listing: Listing,
    pub owner: Owner,
    /// The host is outside the sender's domain, and its brand's.
    pub is_foreign: bool,
    pub first: &'a Link,
    links: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    /// The sender, perhaps under a sister domain.
    Sender,
    MailService,
    /// A bare IP address.
    Nobody,
    Stranger,
}

pub(super) struct Links<'a> {
    /// Those of the body, then those of attached files.
    pub all: Vec<&'a Link>,
    /// Ordered by domain.
    pub sites: Vec<Site<'a>>,
    /// How many links have a host, and how many of those are the sender's.
    pub total: usize,
    pub own: usize,
    /// No link leads to the sender or to a service that hides its target.
    pub lead_elsewhere: bool,
    /// They do so, but mostly to the site that the sender's name promises.
    pub match_name: bool,
}

impl<'a> Links<'a> {
    pub fn of(mail: &'a MailFacts, sender: &Sender) -> Self {
        let all: Vec<_> = mail.links.iter().collect();
        let sites = sites(&all, sender);
        let count = |test: &dyn Fn(&Site) -> bool| count(&sites, test);
        let (total, own) = (count(&|_| true), count(&|site| site.owner == Owner::Sender));
        // A service that counts clicks hides the target, and what is hidden is neutral. One that is
        // not listed shows itself by carrying mail that the sender signed.
        let carriers = || mail.dkim_domains.iter().chain(&mail.bounce_domain);
        let is_signed = sender.is_dkim_aligned && sender.owns_domain;
        let is_service = |site: &Site| {
            site.owner == Owner::MailService
                || (is_signed && carriers().any(|domain| related(domain, site.domain)))
        };
        let lead_elsewhere =
            sender.is_direct() && total > 0 && own == 0 && !sites.iter().any(is_service);
        let is_promised = |site: &Site| {
            sender.spelt_name.as_ref().is_some_and(|name| name.is_spelt_by(label(site.domain)))
        };
        let match_name = lead_elsewhere && count(&is_promised) * 2 > total;
        Self { all, sites, total, own, lead_elsewhere, match_name }
    }

    /// Whether a good part of the links pass a test. One odd link among many ordinary ones is a
    /// citation, and not where the message leads.
    pub fn lead_to(&self, owner: Owner, test: impl Fn(&Site) -> bool) -> bool {
        let odd = count(&self.sites, |site| site.owner == owner && test(site));
        odd > 0 && odd * 4 >= self.total
    }

    pub fn lead_to_listed(&self, list: List) -> bool {
        self.lead_to(Owner::Stranger, |site| site.listing.has(list))
    }

    pub fn foreign(&self) -> impl Iterator<Item = &Site<'a>> {
        self.sites.iter().filter(|site| site.is_foreign)
    }

    pub fn social_networks(&self) -> usize {
        let domains = self.sites.chunk_by(|a, b| a.domain == b.domain);
        domains.filter(|sites| sites[0].listing.has(List::SocialNetworks)).count()
    }

    pub fn lead_into_system_folder(&self) -> bool {
        let is_inside = |link: &&Link| SYSTEM_FOLDERS.iter().any(|it| link.url.contains(it));
        self.total <= 4 && self.all.iter().any(is_inside)
    }
}

impl Site<'_> {
    pub fn is_free_hosting(&self) -> bool {
        hosts::is_free_hosting(self.host, self.listing)
    }
}

fn count(sites: &[Site], test: impl Fn(&Site) -> bool) -> usize {
    sites.iter().filter(|site| test(site)).map(|site| site.links).sum()
}

fn sites<'a>(links: &[&'a Link], sender: &Sender) -> Vec<Site<'a>> {
    let place = |&link: &&'a Link| {
        let host = link.host.as_deref()?;
        Some(((link.domain.as_deref().unwrap_or(host), host), link))
    };
    let mut places: Vec<_> = links.iter().filter_map(place).collect();
    places.sort_by_key(|place| place.0);
    let site = |run: &[((&'a str, &'a str), &'a Link)]| {
        let ((domain, host), first) = run[0];
        let (listing, is_foreign) = (Listing::of(host), !sender.holds(domain));
        let owner = if domain::is_numeric(host) {
            Owner::Nobody
        } else if sender.owns_domain && (!is_foreign || related(domain, sender.domain)) {
            Owner::Sender
        } else if listing.has(List::MailServices) {
            Owner::MailService
        } else {
            Owner::Stranger
        };
        Site { host, domain, listing, owner, is_foreign, first, links: run.len() }
    };
    places.chunk_by(|a, b| a.0 == b.0).map(site).collect()
}
