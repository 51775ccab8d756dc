//! Web addresses that are written without a scheme.

/// `example.com/a` with the scheme that PDF viewers and QR scanners open it with.
pub(super) fn with_scheme(target: &str) -> Option<String> {
    let host = target.split(['/', '?', '#', ':']).next()?.to_lowercase();
    let is_host = !host.contains(|it: char| it == '@' || it.is_whitespace())
        && psl::domain(host.as_bytes())?.suffix().is_known();
    is_host.then(|| format!("http://{target}"))
}
