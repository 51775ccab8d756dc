//! The lists of `--files-from` and `--list-units`. A name in them need not be UTF-8.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::scan::Unit;
use encoding_rs::Encoding;

use super::json_line;

/// The paths in a file, or on standard input for `-`.
pub fn read(list: &Path) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    if list == Path::new("-") {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(list)?;
    }
    if let Some((encoding, _)) = Encoding::for_bom(&bytes) {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes();
    }
    let ends: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\n\r" };
    Ok(bytes.split(|byte| ends.contains(byte)).filter_map(listed_path).collect())
}

/// Windows' "Copy as path" adds quotes, and editors leave spaces; a real name may have either.
fn listed_path(line: &[u8]) -> Option<PathBuf> {
    let trimmed = str::from_utf8(line).map_or(line.trim_ascii(), |text| text.trim().as_bytes());
    let unquoted = trimmed.strip_prefix(b"\"").unwrap_or(trimmed);
    let unquoted = unquoted.strip_suffix(b"\"").unwrap_or(unquoted);
    let is_as_written = unquoted == line || path(line).exists();
    (!trimmed.is_empty()).then(|| path(if is_as_written { line } else { unquoted }))
}

#[cfg(unix)]
fn path(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Writes a unit as one line of JSON.
pub fn write_unit(out: &mut impl Write, unit: &Unit) -> io::Result<()> {
    let paths = unit.paths.iter().map(|path| escaped(path)).collect::<io::Result<Vec<_>>>()?;
    out.write_all(b"{\"paths\":[\"")?;
    out.write_all(&paths.join(&b"\",\""[..]))?;
    writeln!(out, "\"],\"bytes\":{}}}", unit.bytes)
}

/// The inside of a JSON string. A byte that is not UTF-8 becomes a lone surrogate, as in PEP 383.
fn escaped(path: &Path) -> io::Result<Vec<u8>> {
    let mut escaped = Vec::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        let line = json_line(&chunk.valid())?;
        escaped.extend(&line["\"".len()..line.len() - "\"\n".len()]);
        chunk.invalid().iter().try_for_each(|byte| write!(escaped, "\\udc{byte:02x}"))?;
    }
    Ok(escaped)
}
