//! Whether the sender is who the message says. Without an address there is nothing to compare.

use super::brands::{self, Brand};
use super::lookalike;
use super::sender::Sender;
use crate::evidence::hosts;
use crate::mail::{Address, MailFacts, Outcome, domain, link};

/// Shorter domain names are often one edit apart by chance.
const SHORTEST_EDITED_LABEL: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Impersonation {
    /// The brand in the display name, if the address is not its own.
    pub brand: Option<&'static Brand>,
    /// A domain in the display name that is not the sender's.
    pub domain: Option<String>,
    /// What the sender's or the `Reply-To` domain imitates, as `imitation for original`.
    pub lookalike: Option<String>,
}

impl Impersonation {
    pub fn of(mail: &MailFacts, sender: &Sender) -> Self {
        if !sender.is_known {
            return Self::default();
        }
        let brand = brands::claimed_by(&sender.name, sender.domain).filter(|brand| {
            // A brand's lesser domains get the benefit of the doubt, unless they fail to prove it.
            let is_doubted = matches!(sender.authentication, Outcome::Neutral | Outcome::Fail);
            !brand.may_hold(sender.domain) || (is_doubted && !brand.holds(sender.domain))
        });
        let domain = named_domain(&sender.name, mail).filter(|named| {
            let is_sister =
                hosts::label(named) == hosts::label(sender.domain) || sender.holds(named);
            !is_sister && !sender.name.contains(" via ")
        });
        let reply_domain = sender.reply_elsewhere.map(|it| it.domain);
        let lookalike = [Some(sender.domain), reply_domain]
            .into_iter()
            .flatten()
            .find_map(|it| Some(format!("{it} for {}", imitated(it, sender.domain, mail)?)));
        Self { brand, domain, lookalike }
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
