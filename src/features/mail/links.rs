//! Signals about where a message's links lead.

use super::hosts::{self, label};
use super::sender::Sender;
use super::signal::{Signal::*, Signals};
use super::spelling::looks_random;
use crate::mail::domain::is_numeric;
use crate::mail::{Link, MailFacts};

/// Links past this many add nothing to the picture.
pub(super) const MOST_LINKS: usize = 200;
const MANY_LINKS: usize = 8;
/// Folders that hold no page of an honest site, but often the kit of whoever broke into it.
const PLUMBING: &[&str] = &["/wp-admin/", "/wp-includes/", "/.well-known/", "/ipfs/"];

/// The links to one host.
struct Site<'a> {
    host: &'a str,
    domain: &'a str,
    owner: Owner,
    links: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Sender,
    MailService,
    /// A bare IP address.
    Nobody,
    Stranger,
}

pub(super) fn describe(mail: &MailFacts, sender: Option<&Sender>, signals: &mut Signals) {
    let links = &mail.links[..mail.links.len().min(MOST_LINKS)];
    let sites = sites(links, sender);
    let total = count(&sites, |_| true);
    let is_plumbing = |link: &Link| PLUMBING.iter().any(|folder| link.url.contains(folder));
    let mut networks: Vec<_> = sites
        .iter()
        .map(|site| site.domain)
        .filter(|domain| hosts::is_social_network(domain))
        .collect();
    networks.dedup();
    signals.set(SocialLinks, networks.len() >= 2);
    signals.set(ManyLinks, total >= MANY_LINKS);
    signals.set(FewLinks, mail.is_html && mail.images > 0 && (1..=2).contains(&total));
    signals.set(LinkToScript, total <= 4 && links.iter().any(is_plumbing));
    describe_hosts(&sites, total, signals);
    if let Some(sender) = sender {
        describe_agreement(mail, sender, &sites, total, signals);
    }
}

fn describe_hosts(sites: &[Site], total: usize, signals: &mut Signals) {
    // One odd link among many ordinary ones is a citation, and not where the message leads.
    let mut lead_to = |signal, owner, test: fn(&Site) -> bool| {
        let odd = count(sites, |site| site.owner == owner && test(site));
        signals.set(signal, odd > 0 && odd * 4 >= total);
    };
    lead_to(LinkToAddress, Owner::Nobody, |_| true);
    lead_to(LinkShortened, Owner::Stranger, |site| hosts::is_shortener(site.domain));
    lead_to(LinkToSharedFile, Owner::Stranger, |site| hosts::is_file_share(site.host));
    lead_to(LinkRented, Owner::Stranger, |site| hosts::is_rented(site.host));
    lead_to(LinkCheapSuffix, Owner::Stranger, |site| hosts::has_cheap_suffix(site.domain));
    lead_to(LinkRareSuffix, Owner::Stranger, |site| hosts::has_rare_suffix(site.domain));
    lead_to(LinkHostRandom, Owner::Stranger, |site| looks_random(site.host));
}

/// Completes what [`Sender::describe`] found with whether the links agree.
fn describe_agreement(
    mail: &MailFacts,
    sender: &Sender,
    sites: &[Site],
    total: usize,
    signals: &mut Signals,
) {
    let own = count(sites, |site| site.owner == Owner::Sender);
    let is_signed = signals.has(SignedBySender);
    // A service that counts clicks hides the target, and what is hidden is neutral. One that is not
    // listed shows itself by carrying mail that the sender signed.
    let carriers = || mail.dkim_domains.iter().chain(&mail.bounce_domain);
    let is_service = |site: &Site| {
        site.owner == Owner::MailService
            || (is_signed && carriers().any(|domain| hosts::related(domain, site.domain)))
    };
    let leads_elsewhere =
        total > 0 && own == 0 && !sender.is_conversing && !sites.iter().any(is_service);
    let is_promised =
        |site: &Site| sender.name.as_ref().is_some_and(|name| name.is_spelt_by(label(site.domain)));
    let keeps_promise = leads_elsewhere && count(sites, is_promised) * 2 > total;
    signals.set(LinksToSender, own > 0);
    signals.set(OwnSite, total >= MANY_LINKS && own * 2 > total);
    signals.set(LinksElsewhere, leads_elsewhere);
    signals.set(LinkMatchesName, keeps_promise);

    let is_unrelated = mail.is_html && signals.has(NameUnrelated);
    let is_unnamed = signals.has(DomainNotInText);
    signals.set(NothingAgrees, is_unrelated && leads_elsewhere && !keeps_promise);
    signals.set(BorrowedName, is_unrelated && is_unnamed && !leads_elsewhere && total < MANY_LINKS);
    let is_vouched = (is_signed && !leads_elsewhere) || (own > 0 && signals.has(BouncesToSender));
    signals
        .set(Consistent, is_vouched && signals.has(NameMatchesDomain) && signals.has(DomainInText));
}

/// The number of links to the sites that pass a test.
fn count(sites: &[Site], test: impl Fn(&Site) -> bool) -> usize {
    sites.iter().filter(|site| test(site)).map(|site| site.links).sum()
}

/// The hosts that links lead to, ordered by domain.
fn sites<'a>(links: &'a [Link], sender: Option<&Sender>) -> Vec<Site<'a>> {
    let place = |link: &'a Link| {
        let host = link.host.as_deref()?;
        Some((link.domain.as_deref().unwrap_or(host), host))
    };
    let mut places: Vec<_> = links.iter().filter_map(place).collect();
    places.sort_unstable();
    let site = |run: &[(&'a str, &'a str)]| {
        let (domain, host) = run[0];
        let owner = if is_numeric(host) {
            Owner::Nobody
        } else if sender.is_some_and(|it| it.owns_domain && hosts::related(domain, it.domain)) {
            Owner::Sender
        } else if hosts::is_mail_service(domain) {
            Owner::MailService
        } else {
            Owner::Stranger
        };
        Site { host, domain, owner, links: run.len() }
    };
    places.chunk_by(|a, b| a == b).map(site).collect()
}
