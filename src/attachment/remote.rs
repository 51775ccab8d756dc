//! Tells a target on another network from a path on the author's own machine or intranet.

use percent_encoding::percent_decode_str;

use crate::mail::link::Parts;

/// The web address or share that a target leads to, without the schemes that Office wraps it in.
pub(super) fn url(target: &str) -> Option<String> {
    let target = target.trim();
    let lower = target.to_ascii_lowercase();
    let is_local_path = lower.starts_with("file:") || lower.get(1..2) == Some(":");
    // As in `mhtml:https://…!x-usc:…` and `ms-word:ofe|u|https://…`.
    let web = ["http:", "https:", "ftp:"].iter().filter_map(|scheme| lower.find(scheme)).min();
    if let Some(start) =
        web.filter(|&start| start == 0 || (!is_local_path && lower[..start].contains(':')))
    {
        return target[start..].split("!x-usc:").next().map(str::to_owned);
    }
    // As in `search-ms:query=a&crumb=location:\\host\share`.
    if let Some(crumb) = lower.find("crumb=location:").filter(|_| starts_a_handler(target)) {
        let location = target[crumb..].split('&').next()?.split_once(':')?.1;
        return share(&percent_decode_str(location).decode_utf8_lossy());
    }
    share(target).or_else(|| lower.starts_with("www.").then(|| target.to_owned()))
}

/// A UNC path or `file:` URL to a host that is not a bare intranet name, as a `file:` URL.
pub(super) fn share(target: &str) -> Option<String> {
    let path = target.trim().replace('\\', "/");
    let has_scheme = path.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"));
    let path = if has_scheme { &path[5..] } else { &path };
    let rest = path.trim_start_matches('/');
    // Three slashes leave the host empty.
    let slashes = Some(path.len() - rest.len()).filter(|&count| count == 2 || count > 3);
    let (server, tail) = rest.split_at(slashes.and(rest.find('/').or(Some(rest.len())))?);
    // WebDAV puts `@SSL` and a port after the host.
    let url = format!("file://{}{tail}", server.split('@').next()?);
    let host = Parts::of(&url)?.host;
    let is_routable = host.trim_matches('.').contains('.')
        || host.starts_with(['[', '0'])
        || host.parse::<u32>().is_ok();
    is_routable.then_some(url)
}

/// Whether Windows hands the target to a program, as it does `ms-msdt:` and `search-ms:`.
pub(super) fn starts_a_handler(target: &str) -> bool {
    target.trim().split_once(':').is_some_and(|(scheme, _)| {
        scheme.len() > 1
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && !scheme.eq_ignore_ascii_case("file")
    })
}
