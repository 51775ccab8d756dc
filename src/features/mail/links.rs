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
    links: usize,
}

pub(super) fn describe(mail: &MailFacts, sender: Option<&Sender>, signals: &mut Signals) {
    let links = &mail.links[..mail.links.len().min(MOST_LINKS)];
    let sites = sites(links);
    let total: usize = sites.iter().map(|site| site.links).sum();
    let is_own = |site: &Site| {
        sender.is_some_and(|s| s.owns_domain() && hosts::related(site.domain, s.domain))
    };

    // One odd link among many ordinary ones is a citation, and not where the message leads.
    let mut lead_to = |signal, test: &dyn Fn(&Site) -> bool| {
        let count: usize = sites.iter().filter(|site| test(site)).map(|site| site.links).sum();
        signals.set(signal, count > 0 && count * 4 >= total);
    };
    let is_address = |site: &Site| is_numeric(site.host);
    let is_foreign =
        |site: &Site| !is_own(site) && !is_address(site) && !hosts::is_mail_service(site.domain);
    lead_to(LinkToAddress, &is_address);
    lead_to(LinkShortened, &|site| hosts::is_shortener(site.domain));
    lead_to(LinkToSharedFile, &|site| !is_own(site) && hosts::is_file_share(site.host));
    lead_to(LinkRented, &|site| is_foreign(site) && hosts::is_rented(site.host));
    lead_to(LinkCheapSuffix, &|site| is_foreign(site) && hosts::has_cheap_suffix(site.domain));
    lead_to(LinkRareSuffix, &|site| is_foreign(site) && hosts::has_rare_suffix(site.domain));
    lead_to(LinkHostRandom, &|site| is_foreign(site) && looks_random(site.host));

    let mut networks: Vec<_> =
        sites.iter().map(|site| site.domain).filter(|d| hosts::is_social_network(d)).collect();
    networks.dedup();
    signals.set(SocialLinks, networks.len() >= 2);
    signals.set(ManyLinks, total >= MANY_LINKS);
    signals.set(FewLinks, mail.is_html && mail.images > 0 && (1..=2).contains(&total));
    signals.set(
        LinkToScript,
        total <= 4
            && links.iter().any(|link| PLUMBING.iter().any(|folder| link.url.contains(folder))),
    );

    let Some(sender) = sender else { return };
    let links_to_sender = sites.iter().any(is_own);
    let is_promised =
        |site: &Site| sender.name.as_ref().is_some_and(|name| name.is_spelt_by(label(site.domain)));
    // A service that counts clicks hides the target, and what is hidden is neutral.
    let is_carrier = |site: &Site| {
        signals.has(SignedBySender)
            && mail
                .dkim_domains
                .iter()
                .chain(&mail.bounce_domain)
                .any(|domain| hosts::related(domain, site.domain))
    };
    let is_hidden = sites.iter().any(|site| {
        hosts::is_mail_service(site.domain) || (is_carrier(site) && !sender.is_free_mail)
    });
    signals.set(LinksToSender, links_to_sender);
    if !links_to_sender && !is_hidden && !sender.is_conversing && total > 0 {
        signals.set(LinksElsewhere, true);
        let promised: usize =
            sites.iter().filter(|site| is_promised(site)).map(|site| site.links).sum();
        signals.set(LinkMatchesName, promised * 2 > total);
    }
    let own: usize = sites.iter().filter(|site| is_own(site)).map(|site| site.links).sum();
    signals.set(OwnSite, total >= MANY_LINKS && own * 2 > total);
    signals.set(
        NothingAgrees,
        mail.is_html
            && signals.has(NameUnrelated)
            && signals.has(LinksElsewhere)
            && !signals.has(LinkMatchesName),
    );
    signals.set(
        BorrowedName,
        signals.has(NameUnrelated)
            && signals.has(DomainNotInText)
            && !signals.has(LinksElsewhere)
            && !signals.has(ManyLinks),
    );
    let is_vouched = signals.has(SignedBySender) && !signals.has(LinksElsewhere)
        || links_to_sender && signals.has(BouncesToSender);
    signals
        .set(Consistent, is_vouched && signals.has(NameMatchesDomain) && signals.has(DomainInText));
}

/// The hosts that links lead to, ordered by domain.
fn sites(links: &[Link]) -> Vec<Site<'_>> {
    let mut places: Vec<_> = links
        .iter()
        .filter_map(|link| {
            let host = link.host.as_deref()?;
            Some((link.domain.as_deref().unwrap_or(host), host))
        })
        .collect();
    places.sort_unstable();
    let runs = places.chunk_by(|a, b| a == b);
    runs.map(|run| Site { domain: run[0].0, host: run[0].1, links: run.len() }).collect()
}
