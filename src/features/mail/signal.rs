//! The signals of the structure model, each with the weight that reasoning gives it.

/// Declares [`Signal`] from one table, so that a name, its prior and its wording stay together.
macro_rules! signals {
    ($($name:ident $prior:literal $reason:literal,)*) => {
        /// One observation about a message's sender, links, body or attachments.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Signal {
            $(#[doc = $reason] $name,)*
        }

        impl Signal {
            /// Every signal, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The name under which a model file stores the signal's weight. It never changes.
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            /// The log-odds of unwanted mail that the signal is thought to add. Training starts
            /// here, is drawn back here, and never changes the sign.
            pub fn prior(self) -> f64 {
                match self { $(Self::$name => $prior,)* }
            }

            /// The signal in a reader's words.
            pub fn reason(self) -> &'static str {
                match self { $(Self::$name => $reason,)* }
            }
        }
    };
}

signals! {
    // An honest sender uses one name throughout. Each part is cheap to fake, the whole is not.
    NameMatchesDomain -1.0 "the sender's name matches its domain",
    NameMatchesMailbox -0.3 "the sender's name matches its mailbox",
    NameUnrelated 0.9 "the sender's name has nothing in common with its address",
    DomainInText -0.8 "the text names the sender's domain",
    DomainNotInText 0.4 "the text never names the sender's domain",
    SignedBySender -0.4 "signed in the name of the sender's domain",
    SignedByOthers 0.4 "signed only in the name of other domains",
    NotAuthenticated 0.6 "the receiver could not confirm the sender's domain",
    AuthenticationFailed 1.0 "the receiver recorded that the sender's domain is forged",
    BouncesToSender -0.1 "bounces go to the sender's domain",
    BouncesElsewhere 0.7 "bounces go to an unrelated domain",
    LinksToSender -0.6 "links lead to the sender's domain",
    OwnSite -0.8 "many links, and most lead to the sender's domain",
    LinksElsewhere 0.5 "no link leads to the sender's domain",
    NothingAgrees 1.2 "designed mail whose name, text and links all differ from its domain",
    BorrowedName 1.1 "designed mail whose name and text both ignore its domain",
    Consistent -1.0 "name, domain and signature or links all agree",
    RepliesElsewhere 0.4 "replies go to another domain",
    RepliesToFreeMail 1.5 "replies go to a different, free mailbox",

    // The shape of the sender.
    FreeMailSender 0.4 "sent from a free mailbox",
    FreeMailCampaign 0.8 "designed mail with links, sent from a free mailbox",
    SenderNotADomain 1.2 "the sender's domain cannot exist",
    SenderCheapSuffix 1.3 "the sender's top-level domain is much abused",
    SenderRareSuffix 0.5 "the sender's top-level domain is unusual",
    SenderRented 1.0 "the sender's domain is a name rented from a host",
    SenderDomainRandom 0.9 "the sender's domain looks machine-made",
    SenderHostRandom 0.7 "the sender's subdomain looks machine-made",
    MailboxRandom 0.7 "the sender's mailbox looks machine-made",
    NameDecorated 0.8 "the sender's name holds symbols or styled letters",
    NameIsSentence 0.4 "the sender's name reads like a subject line",
    TenantSignature 0.5 "signed with a mail host's default key",

    // How the message came to be sent.
    MailingList -0.5 "posted to a discussion list",
    DeliveryReport -1.5 "a mail server's report on a delivery",
    Unsubscribe -0.4 "has a List-Unsubscribe header",
    InThread -1.2 "answers an earlier message",
    FalseReply 0.4 "the subject claims a reply, but no earlier message is named",

    // Links.
    LinkShortened 1.0 "a link is shortened",
    LinkRented 1.2 "a link leads to rented hosting",
    LinkToAddress 1.4 "a link leads to a bare IP address",
    LinkCheapSuffix 1.1 "a link's top-level domain is much abused",
    LinkRareSuffix 0.4 "a link's top-level domain is unusual",
    LinkHostRandom 0.7 "a link's host looks machine-made",
    LinkToSharedFile 0.6 "a link leads to a shared file or form",
    LinkToScript 0.4 "a link leads into a site's plumbing",
    LinkMatchesName -0.4 "a link leads to the site that the sender's name promises",
    FewLinks 0.4 "designed mail with only one or two targets",
    ManyLinks -0.7 "many different links",
    SocialLinks -0.5 "links to profiles on several social networks",

    // The subject, the body and attachments.
    SubjectShouts 0.6 "the subject is in capitals",
    SubjectStyled 1.2 "the subject holds styled or invisible letters",
    SubjectPadded 0.7 "the subject ends in a machine-made tag",
    SubjectHasAddress 0.8 "the subject greets the reader by address",
    SaltedText 1.0 "words hold invisible, styled or look-alike letters",
    MostlyImage 0.7 "a linked picture with hardly any text",
    HiddenText 0.5 "more text is hidden than shown",
    BareAttachment 0.6 "an attachment with hardly any text",
    WebAttachment 1.0 "a web page is attached",
    ArchiveAttachment 0.4 "an archive or disk image is attached",
}

/// A set of signals.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Signals(u128);

impl Signals {
    pub(super) fn set(&mut self, signal: Signal, holds: bool) {
        self.0 |= u128::from(holds) << signal as u32;
    }

    /// Drops signs of good faith that the rest of the message belies.
    pub(super) fn withdraw(&mut self, signals: &[Signal]) {
        signals.iter().for_each(|&signal| self.0 &= !(1 << signal as u32));
    }

    /// Whether the signal is in the set.
    pub fn has(self, signal: Signal) -> bool {
        self.0 >> signal as u32 & 1 == 1
    }

    /// The signals in the set.
    pub fn iter(self) -> impl Iterator<Item = Signal> {
        Signal::ALL.iter().copied().filter(move |&signal| self.has(signal))
    }
}
