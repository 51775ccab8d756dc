//! What kind of place a host name is, for the models.
//!
//! Stored models were fitted to these very lists, so they do not follow those in `rules/mail/`,
//! which change freely.

use super::spelling;
use crate::mail::domain::{self, has_public_suffix, is_under};

/// Where domains cost little and are seldom policed, and few established senders live.
#[rustfmt::skip]
const CHEAP_SUFFIXES: &[&str] = &[
    "autos", "bar", "beauty", "best", "bid", "boats", "bond", "buzz", "cam", "cf", "cfd", "click",
    "club", "cyou", "date", "download", "faith", "fit", "fun", "ga", "gq", "hair", "homes", "icu",
    "lat", "life", "live", "loan", "lol", "makeup", "men", "ml", "mom", "monster", "online", "pics",
    "pw", "quest", "racing", "rest", "review", "sbs", "shop", "site", "skin", "space", "store",
    "stream", "su", "tk", "top", "trade", "uno", "vip", "website", "win", "work", "world", "xyz",
];
/// Generic top-level domains in everyday use, and the reserved ones that documentation uses.
const USUAL_SUFFIXES: &[&str] = &[
    "app", "cat", "com", "coop", "dev", "edu", "example", "gov", "int", "mil", "net", "org", "test",
];
#[rustfmt::skip]
const SHORTENERS: &[&str] = &[
    "bit.do", "bit.ly", "buff.ly", "clck.ru", "cutt.ly", "goo.gl", "is.gd", "lnkd.in", "ow.ly",
    "qrco.de", "rb.gy", "rebrand.ly", "s.id", "shorturl.at", "t.co", "t.ly", "tiny.cc",
    "tinyurl.com", "u.to", "v.gd",
];
/// Hosts of anyone's pages that the private part of the public suffix list does not name.
const PAGE_HOSTS: &[&str] = &[
    "000webhostapp.com",
    "amazonaws.com",
    "backblazeb2.com",
    "cloudapp.azure.com",
    "dweb.link",
    "ipfs.io",
    "page.link",
    "script.google.com",
    "sites.google.com",
    "storage.cloud.google.com",
    "telegra.ph",
    "weebly.com",
];
const FILE_SHARES: &[&str] =
    &["1drv.ms", "docs.google.com", "drive.google.com", "forms.gle", "forms.office.com"];
/// Labels of services that send mail, count clicks and take bounces for their customers.
#[rustfmt::skip]
const MAIL_SERVICES: &[&str] = &[
    "acemlna", "actionnetwork", "amazonses", "beehiiv", "braze", "brevo", "cleverreach", "cmail",
    "constantcontact", "convertkit", "createsend", "customeriomail", "ecomail", "elasticemail",
    "emarsys", "exacttarget", "exct", "exponea", "getresponse", "hubspot", "intercom", "inxmail",
    "inxserver", "iterable", "klaviyo", "klclick", "list-manage", "mailchi", "mailerlite",
    "mailersend", "mailgun", "mailjet", "mandrillapp", "mcdlv", "mcsignup", "mcsv", "mctxapp",
    "mjt", "mktdns", "mktomail", "mlsend", "mtasv", "omnisend", "postmarkapp", "pstmrk",
    "rapidmail", "rs6", "rsgsv", "sailthru", "salesforce", "salesmanago", "sendgrid", "sendib",
    "sendinblue", "sendpulse", "shopify", "smartemailing", "smtp2go", "sparkpost", "substack",
];
/// Such services that the public suffix list marks as letting out names.
const LETTING_SERVICES: &[&str] = &[".app.link", ".awstrack.me", ".myshopify.com", ".onelink.me"];
const SOCIAL_NETWORKS: &[&str] =
    &["facebook", "instagram", "linkedin", "pinterest", "tiktok", "twitter", "x", "youtube"];

/// The label that the owner of a registrable domain chose: `shop` in `shop.co.uk`.
pub(super) fn label(domain: &str) -> &str {
    domain.split('.').next().unwrap_or(domain)
}

pub(super) fn top_level(domain: &str) -> &str {
    domain.rsplit('.').next().unwrap_or(domain)
}

/// What stands before the registrable domain.
pub(super) fn subdomain<'a>(host: &'a str, domain: &str) -> &'a str {
    host.strip_suffix(domain).unwrap_or("").trim_end_matches('.')
}

/// Whether two registrable domains go by one name.
pub(super) fn related(a: &str, b: &str) -> bool {
    spelling::same_name(label(a), label(b))
}

pub(super) fn has_cheap_suffix(domain: &str) -> bool {
    CHEAP_SUFFIXES.contains(&top_level(domain))
}

/// No country counts as rare: that would hold a sender's language against it.
pub(super) fn has_rare_suffix(domain: &str) -> bool {
    let suffix = top_level(domain);
    suffix.len() > 2
        && !suffix.starts_with("xn--")
        && !USUAL_SUFFIXES.contains(&suffix)
        && !has_cheap_suffix(domain)
}

pub(super) fn can_exist(host: &str) -> bool {
    let is_spelt_well = host.chars().all(|c| c.is_alphanumeric() || "-._".contains(c));
    host.contains('.')
        && is_spelt_well
        && (has_public_suffix(host) || USUAL_SUFFIXES.contains(&top_level(host)))
}

pub(crate) fn is_shortener(domain: &str) -> bool {
    SHORTENERS.contains(&domain)
}

pub(super) fn is_file_share(host: &str) -> bool {
    FILE_SHARES.contains(&host)
}

/// Whether anyone can have a name here within minutes.
pub(super) fn is_rented(host: &str) -> bool {
    domain::is_rented(host) || PAGE_HOSTS.iter().any(|parent| is_under(host, parent))
}

/// Services number their domains, as in `cmail20.com`, so the start of the label decides.
pub(crate) fn is_mail_service(domain: &str) -> bool {
    let initial = domain.bytes().next();
    MAIL_SERVICES
        .iter()
        .any(|service| service.bytes().next() == initial && domain.starts_with(service))
        || LETTING_SERVICES.iter().any(|service| domain.ends_with(service))
}

pub(super) fn is_social_network(domain: &str) -> bool {
    SOCIAL_NETWORKS.contains(&label(domain))
}
