//! The listed values, arranged for look-up.

use std::collections::hash_map;
use std::hash::Hash;
use std::net::IpAddr;
use std::sync::Arc;

use foldhash::HashMap;
use ipnet::IpNet;

use super::paths::Paths;
use crate::rules::lists::{Entry, Kind};

/// Each threat of a value becomes a finding on every item that has the value.
const MOST_THREATS_OF_A_VALUE: usize = 8;

/// The name of the malware, or else of the list.
pub type Threat = Arc<str>;

/// What the lists say of one value. Neighbours in a list share theirs, which saves memory.
pub type Mentions = Arc<[(Kind, Threat)]>;

#[derive(Debug, Default)]
pub struct Index {
    /// Hashes, names and mail addresses.
    values: HashMap<Box<[u8]>, Mentions>,
    /// The listed links of each host.
    links: HashMap<Box<[u8]>, Paths<Threat>>,
    networks: HashMap<IpNet, Mentions>,
    prefix_lengths: Vec<u8>,
    /// The lengths of the file hashes, so that no other digest is computed.
    pub file_digits: Vec<usize>,
    /// Whether a host may be listed, without which no text is searched for one.
    pub has_hosts: bool,
}

impl Index {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && !self.has_hosts
    }

    /// `mention` holds one kind and threat. Call [`Index::sort`] after the last.
    pub fn add(&mut self, entry: Entry, mention: &Mentions) {
        let (kind, threat) = &mention[0];
        let value = match entry {
            Entry::Hash(hash) => {
                if *kind != Kind::Signer && !self.file_digits.contains(&hash.len()) {
                    self.file_digits.push(hash.len());
                }
                hash
            }
            Entry::MailAddress(address) => address,
            Entry::Name(name) => {
                self.has_hosts |= *kind != Kind::Package;
                name
            }
            Entry::Link(link) => {
                self.has_hosts = true;
                let paths = self.links.entry(link.host.into_bytes().into()).or_default();
                return paths.add(link.path, threat.clone());
            }
            Entry::Networks(networks) => {
                return networks.into_iter().for_each(|network| self.add_network(network, mention));
            }
        };
        merge(&mut self.values, value.into_bytes().into(), mention);
    }

    fn add_network(&mut self, network: IpNet, mention: &Mentions) {
        self.has_hosts = true;
        if !self.prefix_lengths.contains(&network.prefix_len()) {
            self.prefix_lengths.push(network.prefix_len());
        }
        merge(&mut self.networks, network, mention);
    }

    pub fn sort(&mut self) {
        self.links.values_mut().for_each(|paths| paths.sort(MOST_THREATS_OF_A_VALUE));
    }

    /// The threats of a value. One of which its list gave no kind has every kind.
    pub fn threats(&self, kind: Kind, value: &[u8]) -> impl Iterator<Item = &Threat> + use<'_> {
        let mentions = self.values.get(value).into_iter().flat_map(|mentions| mentions.iter());
        mentions
            .filter(move |(listed, _)| [kind, Kind::Any].contains(listed))
            .map(|(_, threat)| threat)
    }

    /// The threats of every range that holds an address.
    pub fn threats_at(&self, address: IpAddr) -> impl Iterator<Item = &Threat> {
        let around = move |&length| self.networks.get(&IpNet::new(address, length).ok()?.trunc());
        let mentions = self.prefix_lengths.iter().filter_map(around);
        mentions.flat_map(|mentions| mentions.iter()).map(|(_, threat)| threat)
    }

    pub fn links_on(&self, host: &[u8]) -> Option<&Paths<Threat>> {
        self.links.get(host)
    }
}

fn merge<Key: Hash + Eq>(map: &mut HashMap<Key, Mentions>, key: Key, mention: &Mentions) {
    match map.entry(key) {
        hash_map::Entry::Vacant(place) => drop(place.insert(mention.clone())),
        hash_map::Entry::Occupied(mut known) => {
            let earlier = known.get();
            let of_its_kind = earlier.iter().filter(|(kind, _)| *kind == mention[0].0).count();
            if of_its_kind < MOST_THREATS_OF_A_VALUE && !earlier.contains(&mention[0]) {
                known.insert([earlier, &mention[..]].concat().into());
            }
        }
    }
}
