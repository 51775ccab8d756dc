//! Learns the typical manifests of each malware family.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::App;
use crate::model::family::{Families, LEAST_SHARED, Profile};

/// A name that this share of any benign source declares marks no family.
const COMMON_SHARE: f64 = 0.25;
/// A name or a profile must recur, or it is one sample's accident.
const LEAST_SAMPLES: usize = 2;
/// A manifest that is this similar to one of its family's profiles needs none of its own.
const COVERED: f64 = 0.9;
const MOST_PROFILES_OF_A_FAMILY: usize = 8;

pub fn learn(apps: &[&App]) -> Families {
    let mut families = Families { markers: markers(apps), profiles: Vec::new() };
    let mut manifests = BTreeMap::<&str, BTreeMap<Vec<u32>, usize>>::new();
    for (family, app) in apps.iter().filter_map(|app| Some((app.row.family.as_ref()?, app))) {
        let markers = families.markers_of(&app.declared);
        *manifests.entry(family).or_default().entry(markers).or_default() += 1;
    }
    let mut spread = vec![0; families.markers.len()];
    for (family, manifests) in manifests {
        let held: BTreeSet<u32> = manifests.keys().flatten().copied().collect();
        held.into_iter().for_each(|marker| spread[marker as usize] += 1);
        families.profiles.extend(profiles(family, manifests));
    }
    for profile in &mut families.profiles {
        profile.markers.sort_by_key(|&marker| spread[marker as usize]);
    }
    families
}

fn markers(apps: &[&App]) -> Vec<String> {
    let mut samples = BTreeMap::<&str, usize>::new();
    let mut benign = BTreeMap::<usize, (usize, BTreeMap<&str, usize>)>::new();
    for app in apps {
        let counts = if app.row.is_malware() {
            &mut samples
        } else {
            let (size, counts) = benign.entry(app.source).or_default();
            *size += 1;
            counts
        };
        for name in BTreeSet::from_iter(app.declared.names()) {
            *counts.entry(name).or_default() += 1;
        }
    }
    let is_common = |name: &str| {
        benign.values().any(|(size, counts)| {
            counts.get(name).is_some_and(|&count| count as f64 >= COMMON_SHARE * *size as f64)
        })
    };
    // Names of an app's own making change with every build.
    let marks = |&(name, count): &(&str, usize)| {
        count >= LEAST_SAMPLES && name.starts_with("android.") && !is_common(name)
    };
    samples.into_iter().filter(marks).map(|(name, _)| name.to_owned()).collect()
}

/// The most frequent of a family's manifests, each standing for those that are much like it.
fn profiles(family: &str, manifests: BTreeMap<Vec<u32>, usize>) -> Vec<Profile> {
    let mut manifests = Vec::from_iter(manifests);
    manifests.retain(|(markers, _)| markers.len() >= LEAST_SHARED);
    manifests.sort_by_key(|&(_, count)| Reverse(count));
    let mut profiles = Vec::<(Profile, usize)>::new();
    for (markers, count) in manifests {
        match profiles.iter_mut().find(|(profile, _)| profile.similarity(&markers) >= COVERED) {
            Some((_, samples)) => *samples += count,
            None => profiles.push((Profile { family: family.to_owned(), markers }, count)),
        }
    }
    profiles.retain(|&(_, samples)| samples >= LEAST_SAMPLES);
    profiles.sort_by_key(|&(_, samples)| Reverse(samples));
    profiles.into_iter().take(MOST_PROFILES_OF_A_FAMILY).map(|(profile, _)| profile).collect()
}
