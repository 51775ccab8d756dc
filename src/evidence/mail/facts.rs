//! A message as rules see it.

use std::cell::OnceCell;

use super::links::Host;
use super::mailbox::Context;
use super::sender::Claims;
use super::standing::Relation;
use super::{brands, links, lookalike};
use crate::evidence::hosts;
use crate::evidence::{Fact, Facts};
use crate::mail::{Attachment, File, FileKind, MailFacts, Outcome, domain, text};

/// Below this many bytes, the text is little more than the subject and a button.
const LITTLE_TEXT: usize = 250;

/// Letters and notices fit in this many bytes. Newsletters and threads, which mention all sorts of
/// things, seldom do.
const SHORT_TEXT: usize = 3000;

/// Honest mail hides a preview line, and perhaps a second layout of the same text.
const MUCH_HIDDEN_TEXT: usize = 1000;

macro_rules! facts {
    ($($key:ident $name:literal $about:literal)*) => {
        /// Tells one fact of a message from another.
        #[derive(Debug, Clone, Copy)]
        pub enum MailFact {
            $(#[doc = $about] $key),*
        }

        const FACTS: &[Fact<MailFact>] =
            &[$(Fact { name: $name, about: $about, values: &[], key: MailFact::$key }),*];
    };
}

facts! {
    Text "text" "The subject and the visible body, normalised and in lower case"
    Subject "subject" "The subject alone, normalised"
    Shape "shape" "`list post`, `unsubscribe header`, `reply`, `delivery report`, `second from`, `html`, `form`, `password field`, `image`, `little text`, `short text`, `much hidden text`"
    Salt "salt" "`invisible characters` in words, `mixed-script words`, `styled letters`, `salted sender name`"
    Sender "sender" "The `From` address"
    SenderName "sender_name" "The `From` display name, normalised"
    SenderHost "sender_host" "The host of the `From` address"
    SenderKind "sender_kind" "`free mail`, `brand`, `rented host`, `no real domain`, `recipient's address`, `recipient's domain`"
    Authentication "authentication" "As the receiver recorded it: `sender passed`, `sender failed`, `sender unproven`, `dmarc failed`, `spf passed`, `dkim passed`"
    ReplyTo "reply_elsewhere" "The `Reply-To` address, if someone other than the sender controls it"
    ReplyToFreeMail "reply_to_free_mail" "The same, if it is at a free mail provider"
    FalseBrand "name_claims_brand" "The brand in the display name, if the address is not that brand's"
    FalseDomain "name_claims_domain" "An address's domain, or the recipient's, in the display name, if the sender's is another"
    SubjectBrand "subject_claims_brand" "A brand in the subject that neither the sender nor any link belongs to"
    SenderImitates "sender_imitates" "A `From` or `Reply-To` domain that is a misspelling of a brand's, the recipient's or the other's"
    MixedScripts "mixed_script_host" "A sender's or link's host that mixes alphabets"
    Link "link" "Each link's target, without gateway wrappers, in the body and in attached pages and PDFs"
    LinkHost "link_host" "The host of each link"
    LinkText "link_text" "The text of each link, normalised"
    OwnHost "own_link_host" "The hosts of links that stay within the sender's domain, or its brand's"
    ForeignHost "foreign_link_host" "The hosts of links that leave the sender's domain"
    RentedHost "rented_link_host" "Those of them that the public suffix list knows as let out to customers"
    LinkDisguise "link_disguise" "`numeric host`, `encoded host`, `decoy before the host`, `open redirect`, `content in place of a host`"
    FalseText "link_text_misleads" "A link whose text names one domain and whose target is another, not the sender's"
    FalseBrandText "link_text_claims_brand" "The same, if the text names a brand's or the recipient's domain"
    LinkImitates "link_imitates" "A link's host that passes for a brand's"
    RecipientInLink "recipient_in_link" "A link to another's site that ends in the recipient's address, plain or in base64"
    FileName "file_name" "The name of each attachment and of each file in an attached zip, in lower case"
    FileKind "file_kind" "`program`, `script`, `shortcut`, `disk image`, `android app`, `html`, `svg`, `pdf`, `office`, `archive`, `image`, `other`"
    FileTrait "file_trait" "What is notable about a file, after its kind, such as `office: macros`"
    Mailbox "mailbox" "What the rest of the mailbox says, as in the record's `context`"
    Imitated "imitates_correspondent" "A `From` or `Reply-To` domain that looks like one that the owner writes to"
}

/// One message together with what its mailbox says about it.
pub struct InMailbox<'a> {
    facts: &'a MailFacts,
    relation: Relation,
    claims: Claims,
    hosts: Vec<Host<'a>>,
    subject: OnceCell<String>,
    /// Many rules ask for these.
    shape: OnceCell<Vec<&'static str>>,
    sender_kinds: OnceCell<Vec<&'static str>>,
}

impl<'a> InMailbox<'a> {
    /// Sets a message against the context of its mailbox.
    pub fn new(facts: &'a MailFacts, context: &'a Context) -> Self {
        let claims = Claims::of(facts);
        let mut relation = context.standing().relation(context, facts);
        // Services put their users' names on their own notices.
        relation.borrows_name &=
            claims.brand.is_none() || facts.authentication.sender == Outcome::Fail;
        Self {
            facts,
            relation,
            claims,
            hosts: links::hosts(facts),
            subject: OnceCell::new(),
            shape: OnceCell::new(),
            sender_kinds: OnceCell::new(),
        }
    }

    /// What the mailbox says about the sender, for the message's record.
    pub fn notes(&self) -> Vec<String> {
        let imitation = self.relation.imitated_domain.iter();
        let imitation = imitation.map(|domains| format!("look-alike domain: {domains}"));
        self.relations().map(str::to_owned).chain(imitation).collect()
    }

    fn relations(&self) -> impl Iterator<Item = &'static str> {
        let relation = &self.relation;
        those_that_hold([
            ("first-time sender", relation.is_first_time),
            ("known correspondent", relation.is_correspondent),
            ("known address, not verified", relation.is_written_to && !relation.is_correspondent),
            ("known address, forged", relation.is_forged),
            ("known name on a new address", relation.borrows_name),
            ("owner replied", relation.owner_replied),
            ("mailbox too large for context", relation.is_unknown),
        ])
    }

    fn subject(&self) -> &str {
        self.subject.get_or_init(|| text::normalise(self.facts.subject.as_deref().unwrap_or("")).0)
    }

    fn shape(&self) -> impl Iterator<Item = &'static str> {
        let facts = self.facts;
        let is_report = |part: &Attachment| part.media_type.ends_with("delivery-status");
        those_that_hold([
            ("list post", facts.is_list_post),
            ("unsubscribe header", facts.has_unsubscribe),
            ("reply", !facts.references.is_empty()),
            ("delivery report", facts.attachments.iter().any(is_report)),
            ("html", facts.is_html),
            ("second from", facts.has_second_from),
            ("form", facts.has_form),
            ("password field", facts.has_password_field),
            ("image", facts.images > 0),
            ("little text", facts.text.len() < LITTLE_TEXT),
            ("short text", facts.text.len() < SHORT_TEXT),
            ("much hidden text", facts.hidden_chars > MUCH_HIDDEN_TEXT.max(2 * facts.text.len())),
        ])
    }

    fn salt(&self) -> impl Iterator<Item = &'static str> {
        let salt = self.facts.salt;
        // One or two come from pasting, or from a slip between keyboard layouts.
        those_that_hold([
            ("invisible characters", salt.invisible >= 8),
            ("mixed-script words", salt.mixed_words >= 3),
            ("styled letters", salt.styled >= 8),
            ("salted sender name", self.claims.is_name_salted),
        ])
    }

    fn sender_kinds(&self) -> impl Iterator<Item = &'static str> {
        let from = self.facts.from.as_ref();
        let host = from.and_then(|from| from.host());
        let domain = self.sender_domain();
        let is_free = domain.is_some_and(hosts::is_free_mail);
        let recipient = self.facts.recipients.first().filter(|_| host.is_some());
        let is_recipient = recipient.zip(from).is_some_and(|(to, from)| to.address == from.address);
        those_that_hold([
            ("free mail", is_free),
            ("brand", self.claims.brand.is_some()),
            ("rented host", host.is_some_and(domain::is_rented)),
            ("no real domain", host.is_some_and(|host| !domain::is_plausible(host))),
            ("recipient's address", is_recipient),
            (
                "recipient's domain",
                !is_free && domain.is_some() && domain == self.recipient_domain(),
            ),
        ])
    }

    fn authentication(&self) -> impl Iterator<Item = &'static str> {
        let recorded = &self.facts.authentication;
        those_that_hold([
            ("sender passed", recorded.sender == Outcome::Pass),
            ("sender failed", recorded.sender == Outcome::Fail),
            ("sender unproven", recorded.sender == Outcome::Neutral),
            ("dmarc failed", recorded.dmarc == Outcome::Fail),
            ("spf passed", recorded.spf == Outcome::Pass),
            ("dkim passed", recorded.dkim == Outcome::Pass),
        ])
    }

    fn sender_domain(&self) -> Option<&'a str> {
        self.facts.from.as_ref()?.domain.as_deref()
    }

    fn recipient_domain(&self) -> Option<&'a str> {
        self.facts.recipients.first()?.domain.as_deref()
    }

    /// The `Reply-To` address if it is another's, and whether it is free mail.
    fn reply_elsewhere(&self) -> Option<(&str, bool)> {
        let (from, reply_to) = (self.facts.from.as_ref()?, self.facts.reply_to.as_ref()?);
        let (address, domain) = (reply_to.address.as_deref()?, reply_to.domain.as_deref()?);
        let is_free = hosts::is_free_mail(domain);
        let is_other = address != from.address.as_deref()?
            && (is_free || Some(domain) != from.domain.as_deref());
        is_other.then_some((address, is_free))
    }

    fn subject_brand(&self) -> Option<&'static str> {
        let sender = self.sender_domain()?;
        let brand = brands::mentioned_in(self.subject()).filter(|brand| !brand.may_hold(sender))?;
        let mut targets = self.hosts.iter().filter_map(|host| host.domain);
        (!targets.any(|target| brand.holds(target))).then_some(brand.name)
    }

    fn foreign_hosts(&self) -> impl Iterator<Item = &str> {
        self.hosts.iter().filter(|host| host.is_foreign).map(|host| host.name)
    }

    /// For each misleading link whose text names a domain that `counts`, both domains.
    fn false_texts(&self, counts: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
        links::all(self.facts).filter_map(move |link| {
            let named = links::false_text(link).filter(|named| counts(named))?;
            let host = link.host.as_deref().filter(|_| links::is_foreign(link, self.facts))?;
            Some(format!("{named} leads to {host}"))
        })
    }

    fn files(&self) -> impl Iterator<Item = &File> {
        self.facts.attachments.iter().flat_map(|it| {
            let is_decoration = |file: &&File| it.is_inline && file.kind == FileKind::Image;
            it.files.iter().filter(move |file| !is_decoration(file))
        })
    }
}

fn those_that_hold<const N: usize>(
    labels: [(&'static str, bool); N],
) -> impl Iterator<Item = &'static str> {
    labels.into_iter().filter_map(|(label, holds)| holds.then_some(label))
}

fn each(values: impl IntoIterator<Item = impl AsRef<str>>, visit: &mut dyn FnMut(&[u8])) {
    for value in values.into_iter().filter(|value| !value.as_ref().is_empty()) {
        visit(value.as_ref().as_bytes());
    }
}

fn trait_value(file: &File, name: &str) -> String {
    [file.kind.name(), ": ", name].concat()
}

impl Facts for InMailbox<'_> {
    type Key = MailFact;

    const FACTS: &'static [Fact<MailFact>] = FACTS;

    fn values(&self, key: MailFact, visit: &mut dyn FnMut(&[u8])) {
        let (facts, claims) = (self.facts, &self.claims);
        let sender_host = || facts.from.as_ref().and_then(|from| from.host());
        let hosts = self.hosts.iter().map(|host| host.name);
        match key {
            MailFact::Text => each([&facts.text], visit),
            MailFact::Subject => each([self.subject()], visit),
            MailFact::Shape => each(self.shape.get_or_init(|| self.shape().collect()), visit),
            MailFact::Salt => each(self.salt(), visit),
            MailFact::Sender => each(facts.from.iter().flat_map(|from| &from.address), visit),
            MailFact::SenderName => each([&claims.name], visit),
            MailFact::SenderHost => each(sender_host(), visit),
            MailFact::SenderKind => {
                each(self.sender_kinds.get_or_init(|| self.sender_kinds().collect()), visit);
            }
            MailFact::Authentication => each(self.authentication(), visit),
            MailFact::ReplyTo => each(self.reply_elsewhere().map(|it| it.0), visit),
            MailFact::ReplyToFreeMail => {
                each(self.reply_elsewhere().filter(|it| it.1).map(|it| it.0), visit);
            }
            MailFact::FalseBrand => each(claims.false_brand.map(|brand| brand.name), visit),
            MailFact::FalseDomain => each(&claims.false_domain, visit),
            MailFact::SubjectBrand => each(self.subject_brand(), visit),
            MailFact::SenderImitates => each(&claims.imitation, visit),
            MailFact::MixedScripts => {
                each(hosts.chain(sender_host()).filter_map(lookalike::with_mixed_scripts), visit);
            }
            MailFact::Link => each(links::all(facts).map(|link| &link.url), visit),
            MailFact::LinkHost => each(hosts, visit),
            MailFact::LinkText => each(links::all(facts).map(|link| &link.text), visit),
            MailFact::OwnHost => {
                each(self.hosts.iter().filter(|it| !it.is_foreign).map(|it| it.name), visit)
            }
            MailFact::ForeignHost => each(self.foreign_hosts(), visit),
            MailFact::RentedHost => {
                each(self.foreign_hosts().filter(|it| domain::is_rented(it)), visit)
            }
            MailFact::LinkDisguise => {
                each(links::all(facts).filter_map(|link| link.disguise), visit)
            }
            MailFact::FalseText => each(self.false_texts(|_| true), visit),
            MailFact::FalseBrandText => {
                let is_trusted = |named: &str| {
                    Some(named) == self.recipient_domain() || brands::holder_of(named).is_some()
                };
                each(self.false_texts(is_trusted), visit);
            }
            MailFact::LinkImitates => {
                let imitations = self.hosts.iter().filter_map(|host| {
                    let brand = host.imitated_brand()?;
                    Some(format!("{} for {brand}", host.name))
                });
                each(imitations, visit);
            }
            MailFact::RecipientInLink => {
                each(links::with_recipient(facts).map(|it| &it.url), visit)
            }
            MailFact::FileName => each(self.files().map(|file| file.name.to_lowercase()), visit),
            MailFact::FileKind => each(self.files().map(|file| file.kind.name()), visit),
            MailFact::FileTrait => {
                for file in self.files() {
                    each(file.traits.iter().map(|name| trait_value(file, name)), visit);
                }
            }
            MailFact::Mailbox => each(self.relations(), visit),
            MailFact::Imitated => each(&self.relation.imitated_domain, visit),
        }
    }

    fn place(&self, key: MailFact, value: &str) -> Option<String> {
        let file_that = |holds: &dyn Fn(&File) -> bool| {
            self.files().find(|file| holds(file)).map(|file| &*file.name)
        };
        let place = match key {
            MailFact::FileKind => file_that(&|file| file.kind.name() == value),
            MailFact::FileTrait => {
                file_that(&|file| file.traits.iter().any(|name| trait_value(file, name) == value))
            }
            MailFact::LinkDisguise => {
                links::all(self.facts).find(|link| link.disguise == Some(value))?.host.as_deref()
            }
            MailFact::FalseBrand
            | MailFact::FalseDomain
            | MailFact::SenderKind
            | MailFact::Mailbox => self.facts.from.as_ref()?.address.as_deref(),
            MailFact::Authentication => Some("as recorded by the receiver"),
            _ => None,
        };
        place.filter(|place| !place.is_empty()).map(str::to_owned)
    }
}
