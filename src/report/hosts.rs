//! Which hosts belong on a block list.

use std::net::Ipv4Addr;

pub(super) use crate::evidence::{Owner, owner};
use crate::mail::domain::is_under;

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
