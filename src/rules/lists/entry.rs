//! One indicator, in the one spelling that lists and scanned items are both brought to.

use std::borrow::Cow;
use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Subnets, Ipv6Subnets};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::mail::domain;

/// Hexadecimal digits in an MD5, a SHA-1 and a SHA-256 hash.
pub const MD5_DIGITS: usize = 32;
pub const SHA1_DIGITS: usize = 40;
pub const SHA256_DIGITS: usize = 64;

/// A run of digits this long is meant as a hash, so a wrong length is a mistake and not a title.
const MEANT_AS_HASH: usize = 24;

const DEFANGED: [(&str, &str); 13] = [
    ("[.]", "."),
    ("(.)", "."),
    ("{.}", "."),
    ("[dot]", "."),
    ("(dot)", "."),
    ("[://]", "://"),
    ("[:]", ":"),
    ("[//]", "//"),
    ("[/]", "/"),
    ("[@]", "@"),
    ("(@)", "@"),
    ("[at]", "@"),
    ("(at)", "@"),
];

/// What a list says that a value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The list does not say.
    Any,
    File,
    Signer,
    Package,
    Sender,
    /// A domain, an IP address, a range or a URL.
    Network,
}

/// One value, in lower case.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    Hash(String),
    /// A package name or a domain: their spelling does not tell them apart.
    Name(String),
    /// One IP address, or a range as the blocks that make it up.
    Networks(Vec<IpNet>),
    Link(Link),
    MailAddress(String),
}

impl Entry {
    /// Reads a value that stands alone, if it can be of this kind.
    pub fn parse(text: &str, kind: Kind) -> Option<Self> {
        let text = refanged(text.trim());
        match kind {
            Kind::File | Kind::Signer => hash(&text),
            Kind::Package => is_package_name(&text).then(|| Self::Name(text.into_owned())),
            Kind::Sender => sender(&text),
            Kind::Network => network(&text),
            Kind::Any if is_address(&text) => sender(&text),
            Kind::Any => hash(&text).or_else(|| network(&text)),
        }
    }

    pub fn is_hash(&self) -> bool {
        matches!(self, Self::Hash(_))
    }
}

/// A URL as a browser would request it, without scheme, user and port.
#[derive(Debug, PartialEq, Eq)]
pub struct Link {
    pub host: String,
    /// All that follows the host, percent-decoded and in lower case.
    pub path: Vec<u8>,
}

impl Link {
    pub fn parse(text: &str) -> Option<Self> {
        // Defanged and unknown schemes must resolve their host as `http` does.
        let url = Url::parse(&["http://", after_scheme(text).unwrap_or(text)].concat()).ok()?;
        let mut path: Vec<u8> = percent_decode_str(&url[Position::BeforePath..]).collect();
        path.make_ascii_lowercase();
        Some(Self { host: domain::host(url.host_str()?)?, path })
    }
}

/// The address of a host in the form that [`Link`] gives it.
pub fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok().map(|address: IpAddr| address.to_canonical())
}

/// An address in lower case, with its domain resolved as a link's host is.
pub fn mail_address(text: &str) -> Option<String> {
    let (local, host) = text.rsplit_once('@')?;
    Some(format!("{}@{}", local.to_lowercase(), domain::host(host)?))
}

/// Whether a resolved host is a name of several labels, or an IPv4 address.
pub fn is_host_name(host: &str) -> bool {
    let is_in_label = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    host.contains('.')
        && host.split('.').all(|label| !label.is_empty() && label.bytes().all(is_in_label))
}

pub fn is_meant_as_hash(word: &str) -> bool {
    hex_digits(word).is_some_and(|digits| digits >= MEANT_AS_HASH)
}

fn refanged(text: &str) -> Cow<'_, str> {
    let has_capital = text.bytes().fold(false, |any, byte| any | byte.is_ascii_uppercase());
    let mut text = if has_capital { text.to_ascii_lowercase().into() } else { Cow::from(text) };
    // Behind a working scheme and host, brackets are part of the URL.
    let after_scheme = text.strip_prefix("http://").or(text.strip_prefix("https://"));
    let start = after_scheme.and_then(|rest| rest.split('/').next()).unwrap_or(&text);
    if memchr::memchr3(b'(', b'[', b'{', start.as_bytes()).is_some() {
        for (defanged, plain) in DEFANGED {
            text = text.replace(defanged, plain).into();
        }
    }
    text
}

fn after_scheme(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once(':')?;
    let is_web = ["http", "https", "ftp"].iter().any(|web| scheme.eq_ignore_ascii_case(web));
    let is_scheme =
        rest.starts_with("//") && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_web || is_scheme).then_some(rest)
}

fn hash(text: &str) -> Option<Entry> {
    let labels = ["sha256:", "sha1:", "md5:"];
    let text = labels.iter().find_map(|label| text.strip_prefix(label)).unwrap_or(text);
    let digits = hex_digits(text)?;
    // An IPv6 address can have as many digits as an MD5 hash, in groups of four.
    let is_fingerprint = || text.split(':').all(|pair| pair.len() == 2);
    match [MD5_DIGITS, SHA1_DIGITS, SHA256_DIGITS].contains(&digits) {
        true if digits == text.len() => Some(Entry::Hash(text.to_owned())),
        true if is_fingerprint() => Some(Entry::Hash(text.replace(':', ""))),
        _ => None,
    }
}

/// How many digits a hash has that is written plain or as a fingerprint, `AB:CD:…`.
fn hex_digits(word: &str) -> Option<usize> {
    // Without an early exit these compile to vector code, and random digits cost no branch.
    let digits = word.bytes().filter(u8::is_ascii_hexdigit).count();
    let colons = word.bytes().filter(|&byte| byte == b':').count();
    (digits + colons == word.len()).then_some(digits)
}

/// Android's own package has no dot.
fn is_package_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
}

fn is_address(text: &str) -> bool {
    text.split_once('@').is_some_and(|(before, _)| !before.contains('/'))
}

/// `@example.org` and `*@example.org` stand for the whole domain.
fn sender(text: &str) -> Option<Entry> {
    let in_brackets = text.strip_suffix('>').and_then(|text| text.rsplit_once('<'));
    let text = in_brackets.map_or(text, |(_, address)| address);
    let text = text.strip_prefix("mailto:").unwrap_or(text);
    let (local, host) = text.rsplit_once('@').unwrap_or(("", text));
    let host = domain::host(host).filter(|host| is_host_name(host))?;
    match local {
        "" | "*" => Some(Entry::Name(host)),
        _ => mail_address(text).map(Entry::MailAddress),
    }
}

fn network(text: &str) -> Option<Entry> {
    if let Some(networks) = networks(text) {
        return (!networks.is_empty()).then_some(Entry::Networks(networks));
    }
    let has_scheme = after_scheme(text).is_some();
    let text = after_scheme(text).unwrap_or(text).trim_start_matches(['/', '*', '.']);
    // A date, a version or a range with a mistake would resolve as an IPv4 address.
    let (written_host, rest) = text.split_at(text.find(['/', ':']).unwrap_or(text.len()));
    let is_numbers = |text: &str| !text.contains(char::is_alphabetic);
    let is_whole_address = written_host.split('.').count() == 4;
    let has_mask = rest.len() > 1 && rest.starts_with('/') && is_numbers(rest);
    if !has_scheme
        && !text.starts_with('[')
        && is_numbers(written_host)
        && (!is_whole_address || has_mask)
    {
        return None;
    }
    // Nearly every entry of a long list is a bare name, which needs no URL parser.
    let link = match is_host_name(text) {
        true => Link { host: domain::host(text)?, path: Vec::new() },
        false => Link::parse(without_cut(text))?,
    };
    let address = ip_address(&link.host);
    match address {
        None if !is_host_name(&link.host) => None,
        _ if link.path.len() > 1 => Some(Entry::Link(link)),
        Some(address) => Some(Entry::Networks(vec![address.into()])),
        None => Some(Entry::Name(link.host)),
    }
}

/// A link matches by its start, so a closing wildcard or the mark of a cut adds nothing.
fn without_cut(link: &str) -> &str {
    match link.strip_suffix('…') {
        Some(start) => {
            start.rfind('%').filter(|at| start.len() - at < 3).map_or(start, |at| &start[..at])
        }
        None if link.contains('/') => link.trim_end_matches('*'),
        None => link,
    }
}

/// An address, `192.0.2.0/24` or `192.0.2.1-192.0.2.9`.
fn networks(text: &str) -> Option<Vec<IpNet>> {
    if let Ok(address) = text.parse::<IpAddr>() {
        return Some(vec![address.to_canonical().into()]);
    }
    if let Ok(network) = text.parse::<IpNet>() {
        return Some(vec![network.trunc()]);
    }
    let (first, last) = text.split_once(['-', '–'])?;
    Some(match (first.trim().parse().ok()?, last.trim().parse().ok()?) {
        (IpAddr::V4(first), IpAddr::V4(last)) => {
            Ipv4Subnets::new(first, last, 0).map(Into::into).collect()
        }
        (IpAddr::V6(first), IpAddr::V6(last)) => {
            Ipv6Subnets::new(first, last, 0).map(Into::into).collect()
        }
        _ => return None,
    })
}
