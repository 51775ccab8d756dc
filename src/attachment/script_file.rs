//! A script that is a file of its own, which the system runs when it is opened.

use super::{Analysis, Failure, Input, text};
use crate::mail::charset;

/// The trait of a script that the system runs, with the reader's rights.
pub(crate) const OUTSIDE_BROWSER: &str = "runs outside a browser";

/// All that Windows Script Host gives a script with which to reach files, programs or the network.
const HOST_OBJECTS: [&str; 4] = ["ActiveXObject", "WScript", "WSH", "GetObject"];

/// The ways in which JScript gets at an object without spelling its name.
const INDIRECTIONS: [&str; 5] = ["[", "eval", "Function", "constructor", "\\u"];

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    text::analyse(file, found)?;
    let source = charset::decode("", file.bytes);
    if HOST_OBJECTS.iter().any(|name| source.contains(name)) {
        found.add_trait(OUTSIDE_BROWSER);
    }
    if INDIRECTIONS.iter().any(|mark| source.contains(mark)) {
        return Err("what the script computes is not analysed".into());
    }
    Ok(())
}
