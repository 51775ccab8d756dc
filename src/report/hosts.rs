//! Who else would be hit by blocking a host.

use std::net::Ipv4Addr;

use crate::evidence::mail::{is_brand_domain, is_free_mail};
use crate::features::mail::{is_mail_service, is_shortener};
use crate::mail::domain::{is_under, registrable};

/// Hosts whose pages, files or redirects belong to many, told apart by the path. Subdomains count.
const SHARED: &str = "
    1drv.ms activehosted.com amazonaws.com app.link archive.org bitbucket.org box.com
    calendly.com canva.com cloudflare-ipfs.com cudasvc.com discord.com discord.gg discordapp.com
    docs.google.com doubleclick.net drive.google.com dropbox.com encurtador.com.br forms.gle
    forms.office.com geni.us github.com githubusercontent.com gitlab.com goo.su googleapis.com
    googleusercontent.com hotm.art imgur.com ipfs.io jotform.com linktr.ee mediafire.com
    medium.com mega.nz mimecast.com mimecastprotect.com notion.so onedrive.live.com onelink.me
    pastebin.com proofpoint.com protection.outlook.com script.google.com secure-web.cisco.com
    sites.google.com sophos.com sourceforge.net storage.cloud.google.com t.me telegra.ph
    trendmicro.com typeform.com urldefense.com urldefense.us urlz.fr wa.me we.tl wetransfer.com
    x.gd";

/// Domains that give each customer a subdomain, beyond those on the public suffix list.
const LANDLORDS: &str =
    "000webhostapp.com godaddysites.com mystrikingly.com sharepoint.com weebly.com wordpress.com";

/// Sites that footers and templates link to, and that are no imitated brand.
const BYSTANDERS: &str = "
    avast.com avg.com cloudflare.com gstatic.com mozilla.org pinterest.com reddit.com schema.org
    tiktok.com twitter.com w3.org wikipedia.org x.com";

/// Labels in the suffixes of governments and universities, whose accounts get stolen.
const INSTITUTIONS: &str = "ac edu gob gouv gov mil";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// Nobody known, so the whole host may be the sender's.
    Stranger,
    /// Many people, each with a path or an address of their own.
    Everyone,
    /// Someone whose name is borrowed.
    Reputable,
}

pub fn owner(host: &str) -> Owner {
    let Some(domain) = registrable(host) else { return Owner::Stranger };
    let is_among = |list: &str| list.split_whitespace().any(|parent| is_under(host, parent));
    let is_bare = host.trim_start_matches("www.") == domain;
    if is_among(LANDLORDS) {
        if is_bare { Owner::Reputable } else { Owner::Stranger }
    } else if is_among(SHARED)
        || is_free_mail(&domain)
        || is_shortener(&domain)
        || is_mail_service(&domain)
        || psl::suffix_str(host) == Some(host)
    {
        Owner::Everyone
    } else if is_brand_domain(&domain) || is_among(BYSTANDERS) {
        Owner::Reputable
    } else if is_institution(host) {
        Owner::Everyone
    } else {
        Owner::Stranger
    }
}

fn is_institution(host: &str) -> bool {
    let first_label = psl::suffix_str(host).and_then(|suffix| suffix.split('.').next());
    INSTITUTIONS.split(' ').any(|label| Some(label) == first_label)
}

/// Whether the host means the same thing on every network.
pub fn is_public(host: &str) -> bool {
    match host.parse::<Ipv4Addr>() {
        Ok(ip) => {
            !(ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_unspecified())
        }
        Err(_) => {
            let local = ["local", "localdomain", "localhost", "internal"];
            host.contains('.') && !local.iter().any(|suffix| is_under(host, suffix))
        }
    }
}
