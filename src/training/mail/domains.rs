//! The recipe of the table of established domains, free mail providers and brands.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use crate::evidence::domains::{Index, Reputation};
use crate::evidence::hosts::{self, List, Listing, label};
use crate::evidence::mail::{
    Brand, Prominence, SHORTEST_EDITED_LABEL, is_service_word, shape, words,
};
use crate::mail::text::normalise;
use crate::scan::{self, Inputs, ItemFacts};
use crate::training::TrainingError;
use crate::training::error::{parse, unusable};

/// Shorter names are some other firm's initials as often as not.
const SHORTEST_DISTINCTIVE_NAME: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Recipe {
    #[serde(rename = "kind")]
    _kind: String,
    known: PathBuf,
    free_mail: PathBuf,
    /// The file of often imitated brands, beside the recipe.
    brands: PathBuf,
    /// Sources whose domains are the most linked, are institutions, or all have brands' names.
    most_linked: String,
    institutions: String,
    services: String,
    /// An entry of another source is a brand if its description holds one of these words.
    trades: String,
    /// A word is ordinary if `ordinary_from` of these messages use it.
    ordinary_words: Vec<PathBuf>,
    ordinary_from: usize,
}

/// A line of the file of known domains.
#[derive(Deserialize)]
struct Entry {
    source: String,
    name: Option<String>,
    about: Option<String>,
    domains: Vec<String>,
}

#[derive(Default)]
struct Table {
    brands: String,
    keys: BTreeMap<Vec<u8>, u64>,
}

/// The bytes of the table that a recipe describes, or `None` if it describes a model.
pub fn build_domains(path: &Path, data: &Path) -> Result<Option<Vec<u8>>, TrainingError> {
    let read = |path: &Path| fs::read_to_string(path).map_err(|error| unusable(path, error));
    let text = read(path)?;
    if parse::<toml::Table>(path, &text)?.get("kind").and_then(|it| it.as_str()) != Some("domains")
    {
        return Ok(None);
    }
    let recipe: Recipe = parse(path, &text)?;
    let entries = read_entries(&data.join(&recipe.known))?;
    let mut table = Table::default();
    table.add_imitated_brands(&read(&path.with_file_name("").join(&recipe.brands))?);
    recipe.add_domains(&mut table, &entries, &read(&data.join(&recipe.free_mail))?);
    recipe.add_brands(&mut table, &entries, &recipe.ordinary_words(data)?);
    table.into_bytes().map(Some).map_err(|error| unusable(path, error))
}

fn read_entries(path: &Path) -> Result<Vec<Entry>, TrainingError> {
    let mut text = String::new();
    fs::File::open(path)
        .and_then(|file| GzDecoder::new(file).read_to_string(&mut text))
        .map_err(|error| unusable(path, error))?;
    let entries = serde_json::Deserializer::from_str(&text).into_iter();
    entries.collect::<Result<_, _>>().map_err(|error| unusable(path, error))
}

impl Recipe {
    fn add_domains(&self, table: &mut Table, entries: &[Entry], free_mail: &str) {
        let mut providers: BTreeSet<_> = free_mail.split_whitespace().collect();
        let mut disputed = HashSet::default();
        // The list of providers also holds some firms. They get neither trust nor suspicion.
        for entry in entries.iter().filter(|it| it.name.is_some()) {
            let is_provider = entry.about.as_deref().is_some_and(|about| about.contains("mail"));
            let domains = entry.domains.iter().map(String::as_str);
            disputed.extend(domains.filter(|it| !is_provider && providers.remove(it)));
        }
        for provider in providers {
            table.add(Index::Domain, provider, Reputation::FreeMail as u64);
        }
        let (institutions, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|it| it.source == self.institutions);
        for (entries, reputation) in
            [(institutions, Reputation::Institution), (others, Reputation::Established)]
        {
            for domain in entries.iter().flat_map(|entry| &entry.domains) {
                if !disputed.contains(domain.as_str()) {
                    table.add(Index::Domain, domain, reputation as u64);
                }
            }
        }
    }

    fn add_brands(&self, table: &mut Table, entries: &[Entry], ordinary: &HashSet<String>) {
        let most_linked = entries.iter().filter(|it| it.source == self.most_linked);
        let most_linked: HashSet<_> = most_linked.flat_map(|entry| &entry.domains).collect();
        let mut by_name = BTreeMap::<String, BTreeSet<&String>>::new();
        for entry in entries.iter().filter(|entry| self.is_brand(entry)) {
            let name = normalise(entry.name.as_deref().unwrap_or_default()).0;
            // A brand's official site may be a page on a social network.
            let is_own = |domain: &&String| {
                !Listing::of(&format!("www.{domain}")).has_any(List::SHARED)
                    || label(domain) == joined(&name)
            };
            let domains: Vec<_> = entry.domains.iter().filter(is_own).collect();
            by_name.entry(name).or_default().extend(domains);
        }
        for (name, domains) in by_name {
            if domains.is_empty() || joined(&name).len() < 3 || words(&name).all(is_service_word) {
                continue;
            }
            let is_prominent = domains.iter().any(|it| most_linked.contains(it));
            let brand = Brand {
                name: &name,
                prominence: if is_prominent { Prominence::Prominent } else { Prominence::Minor },
                is_ambiguous: joined(&name).len() < SHORTEST_DISTINCTIVE_NAME
                    || words(&name).all(|word| word.len() < 2 || ordinary.contains(word)),
                domains: &abridged(&joined(&name), &domains),
            };
            table.add_brand(brand, [name.as_str(), name.trim_start_matches("the ")]);
        }
    }

    fn is_brand(&self, entry: &Entry) -> bool {
        let about = entry.about.as_deref().unwrap_or_default().to_lowercase();
        entry.source == self.services || self.trades.split_whitespace().any(|it| about.contains(it))
    }

    fn ordinary_words(&self, data: &Path) -> Result<HashSet<String>, TrainingError> {
        let mut counts = HashMap::<String, usize>::default();
        for path in self.ordinary_words.iter().map(|path| data.join(path)) {
            fs::metadata(&path).map_err(|error| unusable(&path, error))?;
            let _ = scan::read_items(
                &Inputs::from_iter([path]),
                &scan::Options::default(),
                |item| match &item.facts {
                    ItemFacts::Message(mail) => prose(&mail.text).map(str::to_owned).collect(),
                    _ => HashSet::default(),
                },
                |used| {
                    used.into_iter().for_each(|word| *counts.entry(word).or_default() += 1);
                    Continue(())
                },
            );
        }
        Ok(counts.into_iter().filter(|it| it.1 >= self.ordinary_from).map(|it| it.0).collect())
    }
}

/// The words of a text, without those of links and addresses.
fn prose(text: &str) -> impl Iterator<Item = &str> {
    let chunks = text.split(' ').map(|it| it.trim_matches(|it: char| it.is_ascii_punctuation()));
    chunks.filter(|it| it.chars().all(char::is_alphabetic))
}

fn joined(name: &str) -> String {
    words(name).collect()
}

/// The domains in the short form of [`Brand::domains`].
fn abridged(name: &str, domains: &BTreeSet<&String>) -> String {
    let is_main = |domain: &str| {
        let (label, suffix) = hosts::split(domain);
        label.replace('-', "") == name && hosts::is_guarded_suffix(suffix)
    };
    let main = domains.iter().find(|it| is_main(it)).map(|it| label(it));
    let others = domains.iter().filter(|it| !(is_main(it) && Some(label(it)) == main));
    main.into_iter().chain(others.map(|it| it.as_str())).collect::<Vec<_>>().join(" ")
}

impl Table {
    /// The first value for a key stands.
    fn add(&mut self, index: Index, key: impl AsRef<[u8]>, value: u64) {
        self.keys.entry([&[index as u8], key.as_ref()].concat()).or_insert(value);
    }

    fn add_imitated_brands(&mut self, text: &str) {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        for (names, domains) in lines.filter_map(|line| line.split_once(": ")) {
            let is_ambiguous = names.starts_with('?');
            let names: Vec<_> = names.trim_start_matches('?').split(", ").collect();
            let brand = Brand {
                name: names[0],
                prominence: Prominence::OftenImitated,
                is_ambiguous,
                domains,
            };
            self.add_brand(brand, names);
        }
    }

    fn add_brand<'a>(&mut self, brand: Brand, names: impl IntoIterator<Item = &'a str>) {
        let line = self.brands.len() as u64;
        self.brands += &brand.to_line();
        for name in names {
            self.add(Index::BrandName, words(name).map(shape).collect::<String>(), line);
        }
        if brand.prominence == Prominence::Minor {
            return;
        }
        // A chain's franchises and brands all point to its site, so only a namesake stands for it.
        let held = if brand.prominence == Prominence::OftenImitated {
            brand.domains
        } else {
            brand.main_domain()
        };
        for domain in held
            .split(' ')
            .filter(|it| brand.prominence > Prominence::Prominent || !it.contains('.'))
        {
            self.add(Index::BrandLabel, label(domain), line);
        }
        let main = shape(label(brand.main_domain())).into_bytes();
        let is_edited =
            brand.prominence == Prominence::OftenImitated && main.len() >= SHORTEST_EDITED_LABEL;
        if !brand.is_ambiguous {
            self.add(Index::Misspelling, &main, line);
            for at in (0..main.len()).filter(|_| is_edited) {
                self.add(Index::Misspelling, [&main[..at], &main[at + 1..]].concat(), line);
            }
        }
    }

    fn into_bytes(self) -> Result<Vec<u8>, fst::Error> {
        let index = fst::Map::from_iter(self.keys)?.into_fst().into_inner();
        let length = (self.brands.len() as u32).to_le_bytes();
        Ok([&length, self.brands.as_bytes(), &index].concat())
    }
}
