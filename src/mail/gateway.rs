//! Unwraps the links of security gateways and redirectors, which carry their target in the URL.

use percent_encoding::percent_decode_str;

use super::domain::is_under;
use super::encoding;

/// Gateways by their domain, with the query parameter that holds the target.
const GATEWAYS: [(&str, &str); 11] = [
    ("safelinks.protection.outlook.com", "url"),
    ("safelinks.protection.office365.us", "url"),
    ("linkprotect.cudasvc.com", "a"),
    ("checkpoint.url-protection.com", "o"),
    ("trendmicro.com", "url"),
    ("clicktime.symantec.com", "u"),
    ("protect2.fireeye.com", "u"),
    ("l.facebook.com", "u"),
    ("lm.facebook.com", "u"),
    ("l.instagram.com", "u"),
    ("youtube.com", "q"),
];

pub(super) struct Unwrapped {
    pub url: String,
    /// The wrapper is none that mail systems add: the sender chose it, to borrow its good name.
    pub is_open_redirect: bool,
}

/// The target inside a link to `host`, whose path, query and fragment are `tail`.
pub(super) fn unwrap(host: &str, tail: &str) -> Option<Unwrapped> {
    let added = |url| Unwrapped { url, is_open_redirect: false };
    let chosen = |url| Unwrapped { url, is_open_redirect: true };
    match host.strip_prefix("www.").unwrap_or(host) {
        "urldefense.com" | "urldefense.us" | "urldefense.proofpoint.com" => {
            proofpoint(tail).map(added)
        }
        "secure-web.cisco.com" => Some(added(decode(tail.rsplit('/').next()?))),
        _ if host == "protect.checkpoint.com" || is_under(host, "avanan.click") => {
            check_point(tail).map(added)
        }
        // Mimecast keeps the target on its own servers, and names only its domain.
        _ if host.ends_with(".mimecast.com") || host.ends_with(".mimecastprotect.com") => {
            Some(added(format!("https://{}", parameter(tail, "domain")?)))
        }
        _ if host.ends_with(".protection.sophos.com") => {
            let target = parameter(tail, "u").and_then(|encoded| url_safe_base64(&encoded));
            target.or_else(|| Some(format!("https://{}", parameter(tail, "d")?))).map(added)
        }
        "bing.com" if tail.starts_with("/ck/a") => {
            url_safe_base64(parameter(tail, "u")?.strip_prefix("a1")?).map(chosen)
        }
        _ if is_google(host) => match tail.strip_prefix("/amp/") {
            Some(page) => {
                Some(chosen(format!("https://{}", decode(page.trim_start_matches("s/")))))
            }
            None if tail.starts_with("/url?") => {
                let target = parameter(tail, "url").or_else(|| parameter(tail, "q"))?;
                let is_amp = target.trim_start_matches('/').starts_with("amp/");
                Some(added(if is_amp {
                    format!("https://{host}/{}", target.trim_start_matches('/'))
                } else {
                    target
                }))
            }
            None => None,
        },
        _ => {
            let (_, key) = GATEWAYS.iter().find(|(gateway, _)| is_under(host, gateway))?;
            parameter(tail, key).map(added)
        }
    }
}

/// Whether the host is Google's under any country's suffix, and no `google.` of someone else.
fn is_google(host: &str) -> bool {
    let rest =
        ["www.", "maps."].iter().fold(host, |rest, label| rest.strip_prefix(label).unwrap_or(rest));
    rest.strip_prefix("google.").is_some_and(|suffix| {
        psl::suffix(suffix.as_bytes()).is_some_and(|it| {
            it.as_bytes().len() == suffix.len() && it.typ() == Some(psl::Type::Icann)
        })
    })
}

fn proofpoint(tail: &str) -> Option<String> {
    if let Some(wrapped) = tail.strip_prefix("/v3/__") {
        let ends = wrapped.rsplit_once("__;").or_else(|| wrapped.rsplit_once("__"));
        let (target, trailer) = ends.unwrap_or((wrapped, ""));
        let removed = url_safe_base64(trailer.split('!').next()?).unwrap_or_default();
        return Some(with_two_slashes(&put_back(target, &removed)));
    }
    let target = parameter(tail, "u")?;
    let is_version_2 = tail.starts_with("/v2/");
    Some(if is_version_2 { decode(&target.replace('-', "%").replace('_', "/")) } else { target })
}

/// Proofpoint's version 3 writes `*` for one removed character, and `**A` to `**_` for 2 to 65.
fn put_back(mut rest: &str, removed: &str) -> String {
    const RUN_LENGTHS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    let (mut target, mut removed) = (String::new(), removed.chars().peekable());
    while let Some((before, after)) = rest.split_once('*').filter(|_| removed.peek().is_some()) {
        target.push_str(before);
        let run = after.strip_prefix('*').and_then(|code| RUN_LENGTHS.find(code.chars().next()?));
        let mut bytes_left = run.map_or(1, |index| index + 2);
        // A run is measured in bytes of UTF-8.
        while let Some(character) = removed.next_if(|_| bytes_left > 0) {
            target.push(character);
            bytes_left = bytes_left.saturating_sub(character.len_utf8());
        }
        rest = if run.is_some() { &after[2..] } else { after };
    }
    target + rest
}

/// `/v2/___target___.signature`, with or without a region after the version.
fn check_point(tail: &str) -> Option<String> {
    let wrapped = tail.split_once("/___")?.1;
    Some(with_two_slashes(wrapped.rsplit_once("___").map_or(wrapped, |(target, _)| target)))
}

/// A target that stands in a path often loses a slash of its `://`.
fn with_two_slashes(target: &str) -> String {
    match target.split_once(":/") {
        Some((scheme, rest)) if !rest.starts_with('/') => format!("{scheme}://{rest}"),
        _ => target.to_owned(),
    }
}

fn url_safe_base64(encoded: &str) -> Option<String> {
    let encoded = encoded.replace('-', "+").replace('_', "/");
    String::from_utf8(encoding::base64(encoded.as_bytes()).bytes).ok()
}

fn parameter(tail: &str, key: &str) -> Option<String> {
    let mut pairs = tail.split_once('?')?.1.split('&');
    pairs.find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')).map(decode)
}

fn decode(encoded: &str) -> String {
    percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}
