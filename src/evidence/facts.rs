//! What rules may ask of an item.

/// One fact that rules can name, such as `permission` or `link_host`.
#[derive(Debug, Clone, Copy)]
pub struct Fact<Key> {
    /// The name in rule files.
    pub name: &'static str,
    /// What the values are, for `cribble rules facts`.
    pub about: &'static str,
    /// Every value that an enumerated fact can have. Empty for a fact whose values are free text.
    pub values: &'static [&'static str],
    /// How the item's [`Facts`] knows this fact.
    pub key: Key,
}

/// An item as rules see it: each fact is a list of text values, and an empty list means "no".
///
/// Conditions are tested in the order written and stop early, so a costly fact should be
/// worked out only when it is asked for.
pub trait Facts {
    /// Tells one fact from another.
    type Key: Copy + 'static;

    /// Every fact that this kind of item has.
    const FACTS: &'static [Fact<Self::Key>];

    /// Passes each value of a fact to `visit`. Values are bytes because DEX strings are not UTF-8.
    fn values(&self, key: Self::Key, visit: &mut dyn FnMut(&[u8]));

    /// Whether a fact has exactly this value, if an index can tell without going through them all.
    fn has(&self, _key: Self::Key, _value: &str) -> Option<bool> {
        None
    }

    /// Where a matched value stands, such as the class that makes a call.
    fn place(&self, _key: Self::Key, _value: &str) -> Option<String> {
        None
    }
}
