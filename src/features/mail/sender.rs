//! Signals about the sender: its shape, and whether the headers agree on who it is.

use super::hosts::{self, label, related};
use super::signal::{Signal::*, Signals};
use super::spelling::{self, Name, looks_random};
use crate::evidence::hosts::is_free_mail;
use crate::mail::{MailFacts, Outcome};

/// Domains under which mail hosts sign for customers who set up no key of their own.
const TENANT_SIGNERS: &[&str] = &["onmicrosoft.com", "gappssmtp.com"];

/// A `From` header whose address can be read.
pub(super) struct Sender<'a> {
    pub(super) address: &'a str,
    mailbox: &'a str,
    host: &'a str,
    pub(super) domain: &'a str,
    pub(super) name: Option<Name>,
    pub(super) is_free_mail: bool,
    /// The domain is the sender's own, so that agreeing with it means something.
    pub(super) owns_domain: bool,
    /// A discussion list or a thread: people, who neither sign with nor link to their domain.
    pub(super) is_conversing: bool,
}

impl<'a> Sender<'a> {
    pub(super) fn of(mail: &'a MailFacts) -> Option<Self> {
        let from = mail.from.as_ref()?;
        let address = from.address.as_deref()?;
        let (mailbox, host) = address.rsplit_once('@')?;
        let domain = from.domain.as_deref().unwrap_or(host);
        let name = from.name.as_deref().filter(|name| !name.eq_ignore_ascii_case(address));
        let is_free_mail = is_free_mail(domain);
        Some(Self {
            address,
            mailbox,
            host,
            domain,
            name: name.and_then(Name::of),
            is_free_mail,
            owns_domain: !is_free_mail && hosts::can_exist(host),
            is_conversing: is_delivery_report(mail, mailbox)
                || mail.is_list_post
                || super::body::is_in_thread(mail),
        })
    }

    pub(super) fn describe(&self, mail: &MailFacts, signals: &mut Signals) {
        if is_delivery_report(mail, self.mailbox) {
            return signals.set(DeliveryReport, true);
        }
        self.describe_shape(mail, signals);
        self.describe_name(mail, signals);
        self.describe_route(mail, signals);
    }

    fn describe_shape(&self, mail: &MailFacts, signals: &mut Signals) {
        let is_designed = mail.is_html && mail.images > 0 && !mail.links.is_empty();
        signals.set(FreeMailSender, self.is_free_mail && !self.is_conversing);
        signals.set(FreeMailCampaign, self.is_free_mail && !self.is_conversing && is_designed);
        signals.set(
            MailboxRandom,
            !self.mailbox.contains(['+', '=', '#']) && looks_random(self.mailbox),
        );
        signals.set(SenderRented, self.domain.ends_with("onmicrosoft.com"));
        if !self.owns_domain {
            return signals.set(SenderNotADomain, !self.is_free_mail);
        }
        let subdomain = hosts::subdomain(self.host, self.domain);

        signals.set(SenderCheapSuffix, hosts::has_cheap_suffix(self.domain));
        signals.set(SenderRareSuffix, hosts::has_rare_suffix(self.domain));
        signals.set(SenderRented, hosts::is_rented(self.host));
        signals.set(SenderDomainRandom, looks_random(label(self.domain)));
        signals.set(SenderHostRandom, looks_random(subdomain) || subdomain.split('.').count() > 3);
    }

    fn describe_name(&self, mail: &MailFacts, signals: &mut Signals) {
        let written = mail.from.as_ref().and_then(|from| from.name.as_deref()).unwrap_or("");
        let is_ornament =
            |c| matches!(c, '!' | '#' | '$' | '*' | '_' | '\u{2600}'..='\u{27BF}' | '\u{1F000}'..);
        let is_decorated = written.contains(is_ornament) || spelling::is_disguised(written);
        signals.set(NameDecorated, is_decorated && !written.contains('@'));
        signals.set(NameIsSentence, !self.is_conversing && written.split(' ').count() >= 6);

        let is_in_text = self.owns_domain && spelling::text_names(&mail.text, label(self.domain));
        // Organisations sign their designed mail. People who write plain text need not.
        let has_text = mail.is_html && mail.text.len() >= 200;
        signals.set(DomainInText, is_in_text);
        signals.set(
            DomainNotInText,
            !is_in_text && has_text && self.owns_domain && !self.is_conversing,
        );

        let Some(name) = &self.name else { return };
        let matches_domain = self.owns_domain && name.is_spelt_by(label(self.domain));
        // A bulk sender can call its mailbox anything, so there only the domain and the text count.
        let is_nameless_bulk = mail.has_unsubscribe && signals.has(DomainNotInText);
        let rest = [self.mailbox, hosts::subdomain(self.host, self.domain)];
        let matches_rest = !is_nameless_bulk && rest.iter().any(|part| name.is_spelt_by(part));
        signals.set(NameMatchesDomain, matches_domain);
        signals.set(NameMatchesMailbox, !matches_domain && matches_rest);
        // A person may write for an organisation, which then names itself in the text.
        signals.set(
            NameUnrelated,
            !(matches_domain || matches_rest || is_in_text || self.is_conversing),
        );
    }

    fn describe_route(&self, mail: &MailFacts, signals: &mut Signals) {
        let is_own = |domain: &String| related(domain, self.domain);
        let checked = mail.authentication.sender;
        let is_signed = checked != Outcome::Fail && mail.dkim_domains.iter().any(is_own);
        let is_tenant = |domain: &String| TENANT_SIGNERS.iter().any(|host| domain.ends_with(host));
        let is_stranger = |domain: &String| !is_own(domain) && !hosts::is_mail_service(domain);
        signals.set(SignedBySender, is_signed && self.owns_domain);
        signals.set(
            BouncesToSender,
            self.owns_domain && mail.bounce_domain.as_ref().is_some_and(is_own),
        );
        // A list signs, takes bounces and collects replies in its own name.
        if self.is_conversing {
            return;
        }
        signals.set(AuthenticationFailed, checked == Outcome::Fail);
        signals.set(NotAuthenticated, checked == Outcome::Neutral && !is_signed);
        signals.set(TenantSignature, !is_signed && mail.dkim_domains.iter().any(is_tenant));
        signals.set(SignedByOthers, !is_signed && mail.dkim_domains.iter().any(is_stranger));
        // A stranger's signature and a stranger's bounce address are one fact, counted once.
        signals.set(
            BouncesElsewhere,
            !is_signed
                && !signals.has(SignedByOthers)
                && mail.bounce_domain.as_ref().is_some_and(is_stranger),
        );

        let reply_to =
            mail.reply_to.as_ref().filter(|to| to.address.as_deref() != Some(self.address));
        if let Some(domain) = reply_to.and_then(|to| to.domain.as_ref()) {
            let is_free = is_free_mail(domain);
            signals.set(RepliesToFreeMail, is_free);
            signals.set(RepliesElsewhere, !is_free && is_stranger(domain));
        }
    }
}

/// A real report is plain text, or returns the message or its status.
fn is_delivery_report(mail: &MailFacts, mailbox: &str) -> bool {
    let returns_message =
        mail.attachments.iter().any(|part| part.media_type.starts_with("message/"));
    matches!(mailbox, "mailer-daemon" | "postmaster") && (returns_message || !mail.is_html)
}
