//! Who else would be hit by blocking a host.

use super::hosts::{self, List, Listing};
use super::mail::is_brand_domain;
use crate::mail::domain::registrable;

/// Who stands behind a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Nobody known, so the whole host may be the sender's.
    Stranger,
    /// Many people, each with a path or an address of their own.
    Everyone,
    /// Someone whose name is borrowed.
    Reputable,
}

const SHARED: &[List] = &[
    List::PageHosts,
    List::Shorteners,
    List::FileShares,
    List::UserContentHosts,
    List::MailServices,
];

pub(crate) fn owner(host: &str) -> Owner {
    let Some(domain) = registrable(host) else { return Owner::Stranger };
    let listing = Listing::of(host);
    let has_tenants = Listing::of(&format!("www.{domain}")).has(List::TenantHosts);
    if has_tenants && !hosts::is_free_mail(&domain) {
        let is_bare = host.trim_start_matches("www.") == domain;
        if is_bare { Owner::Reputable } else { Owner::Stranger }
    } else if psl::suffix_str(host) == Some(host)
        || hosts::is_free_mail(&domain)
        || listing.has_any(SHARED)
    {
        Owner::Everyone
    } else if hosts::is_institution(host) && !is_brand_domain(&domain) {
        // Their accounts get stolen.
        Owner::Everyone
    } else if is_brand_domain(&domain)
        || listing.has_any(&[List::SocialNetworks, List::TemplateSites])
    {
        Owner::Reputable
    } else {
        Owner::Stranger
    }
}
