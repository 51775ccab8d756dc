//! Observations about the sender: its address, and whether the headers agree on who it is.

use super::brands::{self, Brand};
use super::content::Content;
use super::spelling::{self, Name, related};
use crate::evidence::hosts::{self, List, Listing, label};
use crate::mail::text::normalise;
use crate::mail::{Address, MailFacts, Outcome, Salt, domain};

/// A sender whose address is missing or masked is the default, which raises nothing.
#[derive(Default)]
pub(super) struct Sender<'a> {
    /// The `From` header holds an address.
    pub is_known: bool,
    pub address: &'a str,
    pub local_part: &'a str,
    pub host: &'a str,
    pub domain: &'a str,
    pub listing: Listing,
    /// The display name as it is written, and normalised.
    pub written_name: &'a str,
    pub name: String,
    pub is_name_obfuscated: bool,
    /// Present if the name can be compared with an address.
    pub spelt_name: Option<Name>,
    pub authentication: Outcome,
    /// The brand that holds the domain.
    pub brand: Option<&'static Brand>,

    pub is_free_mail: bool,
    pub is_impossible: bool,
    /// The domain is the sender's own, so that agreeing with it means something.
    pub owns_domain: bool,
    pub is_on_free_hosting: bool,
    /// A list post, a reply or a delivery report. People neither sign with nor link to their domain.
    pub is_conversing: bool,

    pub name_matches_domain: bool,
    /// The name matches the local part or the subdomain, and not the domain.
    pub name_matches_address: bool,
    pub is_named_in_text: bool,
    /// An organisation signs its HTML mail, but this text never names the domain.
    pub is_unnamed_in_text: bool,
    pub is_dkim_aligned: bool,
    pub is_return_path_aligned: bool,
    /// The `Reply-To` address, if someone else controls it.
    pub reply_elsewhere: Option<ReplyTo<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct ReplyTo<'a> {
    pub address: &'a str,
    pub domain: &'a str,
    pub is_free_mail: bool,
}

impl<'a> Sender<'a> {
    pub fn of(mail: &'a MailFacts, content: &Content) -> Self {
        let written_name = mail.from.as_ref().and_then(|it| it.name.as_deref()).unwrap_or_default();
        let (name, salt) = normalise(written_name);
        let mut sender = Self {
            written_name,
            name,
            is_name_obfuscated: salt != Salt::default(),
            authentication: mail.authentication.sender,
            is_conversing: content.is_delivery_report || content.is_reply || mail.is_list_post,
            ..Self::default()
        };
        if mail.from.as_ref().and_then(|from| sender.read_address(from)).is_some() {
            sender.compare_name(mail);
            sender.compare_route(mail);
        }
        sender
    }

    fn read_address(&mut self, from: &'a Address) -> Option<()> {
        self.address = from.address.as_deref()?;
        (self.local_part, self.host) = self.address.rsplit_once('@')?;
        self.domain = from.domain.as_deref().unwrap_or(self.host);
        self.is_known = true;
        self.listing = Listing::of(self.host);
        self.is_free_mail = hosts::is_free_mail(self.domain);
        self.is_impossible = !domain::is_plausible(self.host);
        self.owns_domain = !self.is_free_mail && !self.is_impossible;
        self.is_on_free_hosting =
            hosts::is_free_hosting(self.host, self.listing) || self.listing.has(List::TenantHosts);
        self.brand = brands::holder_of(self.domain).filter(|_| !self.is_free_mail);
        Some(())
    }

    fn compare_name(&mut self, mail: &MailFacts) {
        let label = label(self.domain);
        self.is_named_in_text = self.owns_domain && spelling::text_names(&mail.text, label);
        self.is_unnamed_in_text = self.owns_domain
            && !self.is_named_in_text
            && !self.is_conversing
            && mail.is_html
            && mail.text.len() >= 200;
        self.spelt_name = Name::of(&self.name).filter(|_| self.name != self.address);
        let Some(name) = &self.spelt_name else { return };
        self.name_matches_domain = self.owns_domain && name.is_spelt_by(label);
        // A bulk sender can call its address anything, so there only the domain and the text count.
        let is_nameless_bulk = mail.has_unsubscribe && self.is_unnamed_in_text;
        self.name_matches_address = !self.name_matches_domain
            && !is_nameless_bulk
            && [self.local_part, self.subdomain()].iter().any(|part| name.is_spelt_by(part));
    }

    fn compare_route(&mut self, mail: &'a MailFacts) {
        let is_own = |domain: &String| related(domain, self.domain);
        self.is_dkim_aligned =
            self.authentication != Outcome::Fail && mail.dkim_domains.iter().any(is_own);
        self.is_return_path_aligned = mail.bounce_domain.as_ref().is_some_and(is_own);
        self.reply_elsewhere = mail.reply_to.as_ref().and_then(|reply_to| {
            let (address, domain) = (reply_to.address.as_deref()?, reply_to.domain.as_deref()?);
            let is_free_mail = hosts::is_free_mail(domain);
            let is_other = address != self.address && (is_free_mail || domain != self.domain);
            is_other.then_some(ReplyTo { address, domain, is_free_mail })
        });
    }

    pub fn subdomain(&self) -> &'a str {
        hosts::subdomain(self.host, self.domain)
    }

    /// A person may write for an organisation, which then names itself in the text.
    pub fn is_name_unrelated(&self) -> bool {
        let agrees = self.name_matches_domain || self.name_matches_address || self.is_named_in_text;
        self.spelt_name.is_some() && !agrees && !self.is_conversing
    }

    /// Whether a domain is neither the sender's nor a mail service's.
    pub fn is_unrelated_to(&self, domain: &str) -> bool {
        !related(domain, self.domain) && !hosts::is_mail_service(domain)
    }

    /// Whether the sender holds a registrable domain, itself or as a brand.
    pub fn holds(&self, domain: &str) -> bool {
        domain == self.domain || self.brand.is_some_and(|brand| brand.holds(domain))
    }

    /// A list signs, takes bounces and collects replies in its own name.
    pub fn is_direct(&self) -> bool {
        self.is_known && !self.is_conversing
    }

    pub fn has_decorated_name(&self) -> bool {
        let is_ornament =
            |c| matches!(c, '!' | '#' | '$' | '*' | '_' | '\u{2600}'..='\u{27BF}' | '\u{1F000}'..);
        (self.written_name.contains(is_ornament) || self.is_name_obfuscated)
            && !self.written_name.contains('@')
    }
}
