//! What kind of place a host name is, for the models.

use super::spelling;
use crate::evidence::hosts::{self, List, Listing};
pub(super) use crate::evidence::hosts::{is_mail_service, label, subdomain, tld as top_level};
pub(super) use crate::mail::domain::is_plausible as can_exist;

/// Whether two registrable domains go by one name.
pub(super) fn related(a: &str, b: &str) -> bool {
    spelling::same_name(label(a), label(b))
}

pub(super) fn has_cheap_suffix(domain: &str) -> bool {
    Listing::of(domain).has(List::AbusedTlds)
}

pub(super) fn has_rare_suffix(domain: &str) -> bool {
    hosts::has_unusual_tld(domain, Listing::of(domain))
}

pub(super) fn is_shortener(domain: &str) -> bool {
    Listing::of(domain).has(List::Shorteners)
}

pub(super) fn is_file_share(host: &str) -> bool {
    Listing::of(host).has(List::FileShares)
}

pub(super) fn is_rented(host: &str) -> bool {
    hosts::is_free_hosting(host, Listing::of(host))
}

pub(super) fn is_social_network(domain: &str) -> bool {
    Listing::of(domain).has(List::SocialNetworks)
}
