//! Who owns a mailbox and whom they know, worked out once all of it has been counted.

use foldhash::{HashMap, HashSet};

use super::counts::{Action, Counts, FILED_AS_SENT};
use super::identity::Identity;
use crate::evidence::mail::key::{Key, key};
use crate::evidence::mail::lookalike::Lookalikes;
use crate::mail::{MailFacts, Outcome};

/// In a smaller mailbox nearly every sender is new, which says nothing.
const FEWEST_MESSAGES: u64 = 5;

/// How many messages make a sender familiar, and by what factor a familiar name or domain must
/// outweigh its look-alike. That may have been answered too: that is how payment fraud succeeds.
const FAMILIAR: u32 = 3;

/// Shorter domain names are often one edit apart by chance.
const SHORTEST_EDITED_LABEL: usize = 5;

#[derive(Debug)]
pub(super) struct Contacts {
    owners: HashSet<Key>,
    /// How often the owner did each thing.
    actions: HashMap<Action, u32>,
    /// For each familiar name, the weight of its best-known bearer.
    names: HashMap<Key, Weight>,
    /// For each familiar name, the weight of each home that uses it.
    bearers: HashMap<(Key, Key), Weight>,
    domains: Lookalikes,
}

/// How well someone is known. Being written to cannot be arranged by an outsider, so it comes first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    written_to: u32,
    received: u32,
}

impl Weight {
    fn outweighs(self, other: Self) -> bool {
        if self.written_to > 0 {
            self.written_to >= other.written_to.saturating_mul(FAMILIAR)
        } else {
            self.received >= other.received.max(1).saturating_mul(FAMILIAR)
        }
    }
}

/// What the mailbox says about one message's sender.
#[derive(Debug, Default)]
pub(in crate::evidence::mail) struct Relation {
    /// The mailbox was too large to be counted.
    pub is_unknown: bool,
    pub is_first_time: bool,
    /// The owner has written to the sender's address.
    pub is_written_to: bool,
    /// As above, and the receiver confirms that the message comes from there.
    pub is_correspondent: bool,
    /// The address is familiar, but this message lacks the authentication that it should have.
    pub is_forged: bool,
    pub owner_replied: bool,
    /// The display name is that of someone familiar, who writes from elsewhere.
    pub borrows_name: bool,
    /// The domain that the sender's or the `Reply-To` domain imitates, as `imitation for original`.
    pub imitated_domain: Option<String>,
}

impl Contacts {
    pub fn of(counts: &Counts) -> Self {
        let owners = owners(counts);
        let mut actions = HashMap::<Action, u32>::default();
        for ((writer, action), count) in &counts.written {
            if is_owners(counts, &owners, *writer) {
                *actions.entry(*action).or_default() += count;
            }
        }
        let times = |action| actions.get(&action).copied().unwrap_or(0);

        let weights = counts.names.iter().map(|(&(name, address), named)| {
            let written_to = times(Action::WroteTo(address));
            (name, named.home, Weight { written_to, received: named.messages })
        });
        let mut names = HashMap::<Key, Weight>::default();
        for (name, _, weight) in weights.clone().filter(|it| it.2.outweighs(Weight::default())) {
            names.entry(name).and_modify(|best| *best = weight.max(*best)).or_insert(weight);
        }
        let mut bearers = HashMap::<(Key, Key), Weight>::default();
        for (name, home, weight) in weights.filter(|it| names.contains_key(&it.0)) {
            bearers.entry((name, home)).and_modify(|it| *it = weight.max(*it)).or_insert(weight);
        }

        let mut domains: Vec<_> = (counts.domains.iter())
            .map(|(&home, domain)| (times(Action::WroteToDomain(home)), domain.as_str()))
            .filter(|&(times, _)| times > 0)
            .collect();
        domains.sort_unstable_by(|a, b| b.cmp(a));
        let domains = Lookalikes::new(domains.into_iter().map(|it| it.1), SHORTEST_EDITED_LABEL);
        Self { owners, actions, names, bearers, domains }
    }

    /// Whether what `writer` wrote is the owner's.
    pub fn is_owners(&self, counts: &Counts, writer: Key) -> bool {
        is_owners(counts, &self.owners, writer)
    }

    fn times(&self, action: Action) -> u32 {
        self.actions.get(&action).copied().unwrap_or(0)
    }

    pub fn relation(&self, counts: &Counts, facts: &MailFacts) -> Relation {
        let Some(sender) =
            facts.from.as_ref().filter(|_| counts.messages > 1).and_then(Identity::of)
        else {
            return Relation { is_unknown: counts.is_over_limit, ..Relation::default() };
        };
        let outcome = facts.authentication.sender;
        let seen = counts.senders.get(&sender.address).copied().unwrap_or_default();
        let is_owner = self.owners.contains(&sender.address);
        let is_written_to = !is_owner && self.times(Action::WroteTo(sender.address)) > 0;
        let others = seen.messages.saturating_sub(u32::from(outcome != Outcome::Fail));
        let is_familiar = is_owner || is_written_to || others >= FAMILIAR;
        let is_always_verified = seen.verified >= FAMILIAR.max(others - others / 10);
        let is_forged = is_familiar
            && !facts.is_list_post
            && (outcome == Outcome::Fail || (outcome == Outcome::Neutral && is_always_verified));

        let answer_to = facts.reply_to.as_ref().and_then(|it| it.address.as_deref()).map(key);
        let is_answered = |id| {
            let action = |address: Key| Action::Answered(key(&(id, address)));
            answer_to.into_iter().chain([sender.address]).any(|it| self.times(action(it)) > 0)
        };
        Relation {
            is_unknown: false,
            is_first_time: counts.messages >= FEWEST_MESSAGES && others == 0 && !is_familiar,
            is_written_to: is_written_to && !is_forged,
            is_correspondent: is_written_to && outcome == Outcome::Pass,
            is_forged,
            owner_replied: !is_forged && facts.id.as_deref().map(key).is_some_and(is_answered),
            borrows_name: !is_owner && !facts.is_list_post && self.is_borrowed(sender),
            imitated_domain: [&facts.from, &facts.reply_to]
                .into_iter()
                .find_map(|mailbox| self.imitated(mailbox.as_ref()?.domain.as_deref()?)),
        }
    }

    fn is_borrowed(&self, sender: Identity) -> bool {
        sender.name.is_some_and(|name| {
            let own = self.bearers.get(&(name, sender.home)).copied().unwrap_or_default();
            self.names.get(&name).is_some_and(|best| best.outweighs(own))
        })
    }

    fn imitated(&self, domain: &str) -> Option<String> {
        let original = self.domains.imitated_by(domain)?;
        let times = |domain: &str| self.times(Action::WroteToDomain(key(domain)));
        (times(original) >= times(domain).saturating_mul(FAMILIAR))
            .then(|| format!("{domain} for {original}"))
    }
}

/// Where sent mail is filed as such, the owner's address on other mail proves nothing.
fn is_owners(counts: &Counts, owners: &HashSet<Key>, writer: Key) -> bool {
    writer == FILED_AS_SENT || (counts.sent_from.is_empty() && owners.contains(&writer))
}

/// The senders of sent mail, or else the one address that most of the mail is meant for.
fn owners(counts: &Counts) -> HashSet<Key> {
    if !counts.sent_from.is_empty() {
        return counts.sent_from.iter().copied().collect();
    }
    let most = counts.addressees.values().copied().max().unwrap_or(0);
    let mut leaders = counts.addressees.iter().filter(|(_, count)| **count == most);
    let is_dominant = most >= 2 && u64::from(most) * 10 >= counts.messages;
    let leader = leaders.next().filter(|_| is_dominant && leaders.next().is_none());
    leader.map(|(address, _)| *address).into_iter().collect()
}
