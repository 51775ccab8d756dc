//! Whether the sender is who the message says. Without an address there is nothing to compare.

use super::brands::{self, Brand};
use super::lookalike;
use crate::evidence::hosts;
use crate::mail::{Address, MailFacts, Outcome, domain, link, text};

/// Shorter domain names are often one edit apart by chance.
const SHORTEST_EDITED_LABEL: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Claims {
    /// The display name, normalised.
    pub name: String,
    pub is_name_salted: bool,
    /// The brand that holds the sender's domain.
    pub brand: Option<&'static Brand>,
    /// The brand in the display name, if the address is not its own.
    pub false_brand: Option<&'static Brand>,
    /// A domain in the display name that is not the sender's.
    pub false_domain: Option<String>,
    /// What the sender's or the `Reply-To` domain imitates, as `imitation for original`.
    pub imitation: Option<String>,
}

impl Claims {
    pub fn of(facts: &MailFacts) -> Self {
        let Some(from) = &facts.from else { return Self::default() };
        let (name, salt) = text::normalise(from.name.as_deref().unwrap_or_default());
        let is_name_salted = salt.invisible + salt.mixed_words + salt.styled > 0;
        let mut claims = Self { name, is_name_salted, ..Self::default() };
        let Some(host) = from.host() else { return claims };
        let domain = from.domain.as_deref().unwrap_or(host);

        claims.brand = brands::sending_from(domain);
        claims.false_brand = brands::claimed_by(&claims.name, domain).filter(|brand| {
            // A brand's lesser domains get the benefit of the doubt, unless they fail to prove it.
            let is_doubted =
                matches!(facts.authentication.sender, Outcome::Neutral | Outcome::Fail);
            !brand.may_hold(domain) || (is_doubted && !brand.holds(domain))
        });
        claims.false_domain = named_domain(&claims.name, facts).filter(|named| {
            let is_sister = hosts::split(named).0 == hosts::split(domain).0
                || claims.brand.is_some_and(|brand| brand.holds(named));
            !is_sister && !claims.name.contains(" via ")
        });
        let reply_domain = facts.reply_to.as_ref().and_then(|it| it.domain.as_deref());
        claims.imitation = [Some(domain), reply_domain.filter(|&other| other != domain)]
            .into_iter()
            .flatten()
            .find_map(|it| Some(format!("{it} for {}", imitated(it, domain, facts)?)));
        claims
    }
}

/// The brand, the recipient's domain or the sender's own that `domain` imitates.
fn imitated<'a>(domain: &str, sender: &'a str, facts: &'a MailFacts) -> Option<&'a str> {
    let recipient = facts.recipients.first().and_then(|it| it.domain.as_deref());
    brands::misspelt_by(domain).map(|brand| brand.name).or_else(|| {
        let mut originals = recipient.into_iter().chain([sender]).filter(|&it| it != domain);
        originals.find(|original| {
            hosts::split(original).0 != hosts::split(domain).0
                && lookalike::imitates(domain, original, SHORTEST_EDITED_LABEL)
        })
    })
}

/// The domain of an address in a name, or the recipient's own domain standing in it.
fn named_domain(name: &str, facts: &MailFacts) -> Option<String> {
    let words = name.split([' ', '<', '>', '(', ')', '[', ']', '\'', '"', ',']);
    words.filter(|word| word.contains('.')).find_map(|word| {
        let address_host = word.rsplit_once('@').filter(|it| !it.0.is_empty()).map(|it| it.1);
        let named = domain::listed(link::named_host(address_host.unwrap_or(word))?)?;
        let is_recipients = |first: &Address| first.domain.as_deref() == Some(named);
        (address_host.is_some() || facts.recipients.first().is_some_and(is_recipients))
            .then(|| named.to_owned())
    })
}
