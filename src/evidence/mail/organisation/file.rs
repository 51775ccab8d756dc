//! Reads an `--org` file, in format 1.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::banner::Banner;
use super::{Executive, Organisation, name_words};
use crate::blob::Blob;
use crate::evidence::hosts;
use crate::evidence::mail::lookalike::{Lookalikes, SHORTEST_EDITED_CONTACT};
use crate::evidence::party::{Parties, Party};
use crate::limits::ORGANISATION_SIZE;
use crate::mail::domain;

const FORMAT: i64 = 1;

/// An `--org` file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum OrganisationError {
    /// It cannot be read.
    #[error("{}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// It holds a mistake.
    #[error("{}:{line}: {why}", path.display())]
    Mistake {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        why: String,
    },
}

/// Read first, since a later format may have other keys.
#[derive(Deserialize)]
struct Versioned {
    format: Option<Spanned<i64>>,
}

type List = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    #[serde(rename = "format")]
    _format: i64,
    domains: List,
    executives: List,
    vendors: List,
    gateways: List,
    banners: List,
}

/// A mistake, and the bytes of the file that hold it.
struct Mistake(Range<usize>, String);

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        let why = error.message().replace("a sequence", r#"a list, as in ["example.org"]"#);
        Self(error.span().unwrap_or_default(), why)
    }
}

impl Organisation {
    /// Reads an `--org` file.
    pub fn load(path: &Path) -> Result<Self, OrganisationError> {
        let read = || Blob::from_reader(File::open(path)?, ORGANISATION_SIZE)?.bytes();
        let bytes =
            read().map_err(|cause| OrganisationError::Unreadable { path: path.into(), cause })?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        parse(&text).map_err(|Mistake(place, why)| {
            let line = 1 + text.bytes().take(place.start).filter(|&byte| byte == b'\n').count();
            OrganisationError::Mistake { path: path.into(), line, why }
        })
    }
}

fn parse(text: &str) -> Result<Organisation, Mistake> {
    match toml::from_str::<Versioned>(text)?.format {
        Some(format) if *format.get_ref() == FORMAT => {}
        Some(other) => {
            let why = format!("this release of Cribble reads format {FORMAT}, not {other}");
            return Err(Mistake(other.span(), why));
        }
        None => return Err(Mistake(0..0, format!("the file must begin with `format = {FORMAT}`"))),
    }
    let written: Written = toml::from_str(text)?;
    let domains: Vec<_> = each(&written.domains, own_domain)?;
    let vendors: Vec<_> = each(&written.vendors, Party::parse)?;
    let imitable = domains.iter().chain(&vendors).filter_map(|it| domain::registrable(it.host()));
    let imitable: Vec<_> = imitable.filter(|domain| !hosts::is_free_mail(domain)).collect();
    Ok(Organisation {
        executives: each(&written.executives, |it| executive(it, !domains.is_empty()))?,
        gateways: each(&written.gateways, gateway)?,
        banners: each(&written.banners, Banner::new)?,
        lookalikes: Lookalikes::new(imitable.iter().map(String::as_str), SHORTEST_EDITED_CONTACT),
        domains: Parties::from_iter(domains),
        vendors: Parties::from_iter(vendors),
    })
}

fn each<T>(list: &List, read: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Mistake> {
    let read = |it: &Spanned<String>| match it.get_ref().contains(char::REPLACEMENT_CHARACTER) {
        true => Err("this is not UTF-8; save the file as that".to_owned()),
        false => read(it.get_ref().trim()),
    };
    list.iter().map(|it| read(it).map_err(|why| Mistake(it.span(), why))).collect()
}

fn own_domain(written: &str) -> Result<Party, String> {
    match Party::parse(written)? {
        party if party.is_address() => Err(format!("`{written}` is an address, not a domain")),
        party => Ok(party),
    }
}

/// `Ann Lee` or `Ann Lee <ann@example.net>`
fn executive(written: &str, has_domains: bool) -> Result<Executive, String> {
    let bracketed = written.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    let (name, address) = bracketed.map_or((written, None), |(name, it)| (name, Some(it)));
    let address = address.map(Party::parse).transpose()?;
    let words = name_words(name);
    // Chinese, Japanese and Korean names are written without a space.
    let is_whole = words.len() > 1 || name.chars().any(|it| it >= '\u{2e80}' && it.is_alphabetic());
    if !is_whole || name.contains('@') || address.as_ref().is_some_and(|it| !it.is_address()) {
        Err(format!("`{written}` is not like `Ann Lee` or `Ann Lee <ann@example.net>`"))
    } else if address.is_none() && !has_domains {
        Err(format!("`{written}` needs an address, since there are no `domains`"))
    } else {
        Ok(Executive { name: words, address: address.map(String::from) })
    }
}

fn gateway(written: &str) -> Result<String, String> {
    let host = domain::host(written).filter(|host| domain::is_plausible(host));
    host.and_then(|host| domain::registrable(&host)).ok_or_else(|| {
        format!("`{written}` is not a server's name, as `Authentication-Results` begins with")
    })
}
