//! Which known malware family an app's manifest resembles, if it is close to one.

use std::fmt;

use super::error::{FormatError, damaged};
use crate::features::manifest::Declared;

/// The least Jaccard similarity, and the fewest shared markers, that make a resemblance.
const LEAST_SIMILARITY: f64 = 0.85;
pub(crate) const LEAST_SHARED: usize = 8;
const MARKERS_SHOWN: usize = 5;

/// The typical manifests of known families.
#[derive(Debug, Clone, Default)]
pub(crate) struct Families {
    /// Permissions and intent actions that benign apps seldom declare, sorted.
    pub(crate) markers: Vec<String>,
    pub(crate) profiles: Vec<Profile>,
}

/// What some samples of one family declare.
#[derive(Debug, Clone)]
pub(crate) struct Profile {
    pub(crate) family: String,
    /// Positions in [`Families::markers`], those that the fewest families have first.
    pub(crate) markers: Vec<u32>,
}

pub(crate) struct Resemblance<'a> {
    pub(crate) family: &'a str,
    shared: Vec<&'a str>,
    /// How many markers the app or the profile has.
    either: usize,
}

impl Families {
    /// The positions of the markers that an app declares, sorted.
    pub(crate) fn markers_of(&self, app: &Declared) -> Vec<u32> {
        let position = |name| self.markers.binary_search_by(|it| it.as_str().cmp(name)).ok();
        let mut found: Vec<u32> = app.names().filter_map(position).map(|at| at as u32).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The one family that the app is close to. Families that share a builder are close together,
    /// and then none is named.
    pub(crate) fn closest(&self, app: &Declared) -> Option<Resemblance<'_>> {
        let declared = self.markers_of(app);
        let close: Vec<_> = (self.profiles.iter())
            .map(|profile| (profile, profile.similarity(&declared)))
            .filter(|&(_, similarity)| similarity >= LEAST_SIMILARITY)
            .collect();
        let &(best, _) = close.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let shared: Vec<&str> =
            best.shared(&declared).map(|at| self.markers[at as usize].as_str()).collect();
        let either = (declared.len() + best.markers.len()).saturating_sub(shared.len());
        let is_alone = close.iter().all(|(other, _)| other.family == best.family);
        (is_alone && shared.len() >= LEAST_SHARED).then_some(Resemblance {
            family: &best.family,
            shared,
            either,
        })
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        let mut used = self.profiles.iter().flat_map(|profile| &profile.markers);
        let is_sound = used.all(|&at| (at as usize) < self.markers.len());
        if is_sound { Ok(()) } else { Err(damaged("a family's marker has no name")) }
    }
}

impl Profile {
    fn shared(&self, sorted: &[u32]) -> impl Iterator<Item = u32> {
        self.markers.iter().copied().filter(|at| sorted.binary_search(at).is_ok())
    }

    /// The Jaccard similarity to the markers of an app.
    pub(crate) fn similarity(&self, sorted: &[u32]) -> f64 {
        let shared = self.shared(sorted).count();
        shared as f64 / (sorted.len() + self.markers.len() - shared) as f64
    }
}

impl fmt::Display for Resemblance<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { family, shared, either } = self;
        let shown = shared.iter().take(MARKERS_SHOWN).filter_map(|name| name.rsplit('.').next());
        write!(
            f,
            "resembles the {family} family: it shares {} of {either} uncommon permissions and \
             intent actions, such as {}",
            shared.len(),
            Vec::from_iter(shown).join(", ")
        )
    }
}
