//! What is known of the world: the brands that get imitated.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::lookalike::{self, Lookalikes};
use super::spelling::{is_service_word, words};
use crate::evidence::hosts::{self, is_free_mail, is_guarded_suffix};

/// Among millions of domains, shorter names are too often one edit from a brand by chance.
const SHORTEST_EDITED_LABEL: usize = 7;

static BRANDS: LazyLock<Brands> =
    LazyLock::new(|| Brands::parse(include_str!("../../../rules/mail/brands.txt")));

#[derive(Debug)]
pub(super) struct Brand {
    /// The usual name, in lower case.
    pub name: &'static str,
    /// The name is also an ordinary word or a surname.
    is_ambiguous: bool,
    /// The first labels of the domains that it holds, the main one first.
    labels: Vec<&'static str>,
}

impl Brand {
    pub fn holds(&self, domain: &str) -> bool {
        let (label, suffix) = hosts::split(domain);
        self.labels.contains(&domain)
            || self.labels.contains(&suffix)
            || (self.labels[0] == label && is_guarded_suffix(suffix))
            || (self.labels.contains(&label) && suffix == "com")
    }

    /// Whether the domain could well be one of the brand's that is not listed.
    pub fn may_hold(&self, domain: &str) -> bool {
        let (label, suffix) = hosts::split(domain);
        let main = hosts::split(self.labels[0]).0;
        let is_related =
            label.split('-').any(|word| word.starts_with(main)) || self.labels.contains(&label);
        !is_free_mail(domain) && (self.holds(domain) || (is_related && is_guarded_suffix(suffix)))
    }
}

struct Brands {
    all: Vec<Brand>,
    /// By the shape of each name, without its spaces.
    by_name: HashMap<String, usize>,
    by_label: HashMap<&'static str, usize>,
    lookalikes: Lookalikes,
}

impl Brands {
    fn parse(table: &'static str) -> Self {
        let (mut all, mut by_name, mut by_label) =
            <(Vec<_>, HashMap<_, _>, HashMap<_, _>)>::default();
        for (names, labels) in entries(table).filter_map(|line| line.split_once(':')) {
            let is_ambiguous = names.starts_with('?');
            let mut names = names.trim_start_matches('?').split(',').map(str::trim).peekable();
            let name = names.peek().copied().unwrap_or_default();
            let labels: Vec<_> = labels.split_whitespace().collect();
            let joined = |name| lookalike::shape(&words(name).collect::<String>());
            by_name.extend(names.map(|name| (joined(name), all.len())));
            for label in &labels {
                by_label.entry(hosts::split(label).0).or_insert(all.len());
            }
            all.push(Brand { name, is_ambiguous, labels });
        }
        let distinctive = all.iter().filter(|brand| !brand.is_ambiguous);
        let main_labels = distinctive.map(|brand| brand.labels[0]);
        let lookalikes = Lookalikes::new(main_labels, SHORTEST_EDITED_LABEL);
        Self { all, by_name, by_label, lookalikes }
    }

    /// The first brand that up to three words, or a row of single letters, spell, and which words they are.
    fn named_in(&self, words: &[&str]) -> Option<(&Brand, std::ops::Range<usize>)> {
        let shapes: Vec<_> = words.iter().map(|word| lookalike::shape(word)).collect();
        let mut joined = String::new();
        (0..words.len()).find_map(|start| {
            joined.clear();
            let most = if words[start].len() == 1 { words.len() } else { 3 };
            let longest = (start..words.len().min(start + most)).filter_map(|last| {
                joined.push_str(&shapes[last]);
                Some((&self.all[*self.by_name.get(&joined)?], start..last + 1))
            });
            longest.last()
        })
    }
}

fn entries(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

/// The brand that a normalised display name claims to be, and does not merely mention.
pub(super) fn claimed_by(name: &str, domain: &str) -> Option<&'static Brand> {
    let words: Vec<_> = words(name).take(16).collect();
    let (brand, place) = BRANDS.named_in(&words)?;
    let others = words[..place.start].iter().chain(&words[place.end..]);
    let is_number = |word: &str| word.contains(|character: char| character.is_ascii_digit());
    let mut own_words = others.filter(|it| it.len() > 2 && !is_number(it) && !is_service_word(it));
    // One more word may be a product's name, unless it is the sender's: then that is a partner.
    let is_claim = own_words.next().is_none_or(|word| {
        !brand.is_ambiguous && *word != hosts::split(domain).0 && own_words.next().is_none()
    });
    (is_claim && !words.contains(&"via")).then_some(brand)
}

/// The first brand that a short normalised text names beyond doubt.
pub(super) fn mentioned_in(text: &str) -> Option<&'static Brand> {
    let words: Vec<_> = words(text).take(24).collect();
    BRANDS.named_in(&words).map(|(brand, _)| brand).filter(|brand| !brand.is_ambiguous)
}

/// The brand that holds a registrable domain.
pub(super) fn holder_of(domain: &str) -> Option<&'static Brand> {
    let brand = &BRANDS.all[*BRANDS.by_label.get(hosts::split(domain).0)?];
    brand.holds(domain).then_some(brand)
}

/// Whether a known brand holds this registrable domain.
pub(crate) fn is_brand_domain(domain: &str) -> bool {
    holder_of(domain).is_some()
}

/// The brand whose domain this one is a misspelling of.
pub(super) fn misspelt_by(domain: &str) -> Option<&'static Brand> {
    let label = hosts::split(domain).0;
    let original = hosts::split(BRANDS.lookalikes.imitated_by(domain)?).0;
    // `finance` is no misspelling of `binance`: an eye catches the first letter.
    let initial = |label| lookalike::shape(label).chars().next();
    let is_respelled = label.replace('-', "") != original.replace('-', "");
    (is_respelled && initial(label) == initial(original) && !BRANDS.by_label.contains_key(label))
        .then(|| &BRANDS.all[BRANDS.by_label[original]])
}
