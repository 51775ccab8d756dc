//! What a shortcut points to: a shell link (MS-SHLLINK), or one of the kinds that are text.

use super::windows::{ansi, split_at_nul, terminated_utf16, utf16};
use super::{Analysis, Failure, Input, remote};
use crate::little_endian::LittleEndian;
use crate::mail::{charset, encoding};

const HEADER_BYTES: usize = 76;

mod flag {
    pub const HAS_ITEMS: u32 = 0x01;
    pub const HAS_LOCATION: u32 = 0x02;
    /// A description, a relative path, a working folder, the arguments and an icon.
    pub const HAS_STRINGS: [u32; 5] = [0x04, 0x08, 0x10, HAS_ARGUMENTS, 0x40];
    pub const HAS_ARGUMENTS: u32 = 0x20;
    pub const IS_UNICODE: u32 = 0x80;
}

/// The blocks that give the target or the icon by a path with environment variables.
const PATH_BLOCKS: [u32; 2] = [0xA000_0001, 0xA000_0007];

/// `.url`, `.scf`, `.rdp`, `.iqy`, `.library-ms` and their like.
pub(super) fn analyse_text(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    let text = charset::decode("", file.bytes);
    for line in text.lines().map(str::trim) {
        if let Some(host) = line.strip_prefix("full address:s:") {
            found.add_link(&format!("//{host}"), "", "");
        } else if line.get(..4).is_some_and(|key| key.eq_ignore_ascii_case("URL=")) {
            found.add_link(
                &remote::url(&line[4..]).unwrap_or_else(|| line[4..].to_owned()),
                "",
                "",
            );
        }
    }
    // The XML kinds name their schemas by addresses that are never opened.
    let values = text.split(['\n', '<', '>']).filter(|value| !value.contains("xmlns"));
    values.for_each(|value| add_command(value, found));
    Ok(())
}

pub(super) fn analyse_link(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    let rest = read_link(file.bytes, found).ok_or("the shortcut is cut off")?;
    // The command of a dropper cuts its payload out of the shortcut itself.
    if rest.iter().any(|&byte| byte != 0) {
        found.add_trait("appended data");
        found.add_part("appended data", file.bytes.slice_ref(rest));
    }
    Ok(())
}

/// Returns what follows the link.
fn read_link<'a>(link: &'a [u8], found: &mut Analysis) -> Option<&'a [u8]> {
    let (flags, mut rest) = (link.u32_at(20)?, link.get(HEADER_BYTES..)?);
    if flags & flag::HAS_ITEMS != 0 {
        add_command(&item_names(rest.split_off(..2 + usize::from(rest.u16_at(0)?))?), found);
    }
    if flags & flag::HAS_LOCATION != 0 {
        add_command(&location(rest.split_off(..rest.size_at(0)?)?), found);
    }
    let is_wide = flags & flag::IS_UNICODE != 0;
    for present in flag::HAS_STRINGS.into_iter().filter(|bit| flags & bit != 0) {
        // Windows reads no more of a path or description, whatever length is declared.
        let most = if present == flag::HAS_ARGUMENTS { u16::MAX } else { 260 };
        let len = usize::from(rest.u16_at(0)?.min(most)) << u8::from(is_wide);
        let stored = &rest.split_off(..2 + len)?[2..];
        let text = if is_wide { utf16(stored) } else { ansi(stored) };
        if present == flag::HAS_ARGUMENTS {
            found.add_trait("runs a command");
        }
        add_command(&text, found);
    }
    while let Some(len) = rest.size_at(0).filter(|&len| len >= 8 && len <= rest.len()) {
        let block = rest.split_off(..len)?;
        if PATH_BLOCKS.contains(&block.u32_at(4)?) {
            add_command(&terminated_utf16(block.get(268..)?), found);
        }
    }
    Some(rest.strip_prefix(&[0; 4]).unwrap_or(rest))
}

/// The names in a list of shell items. Each kind has its own layout, but all spell them in UTF-16.
fn item_names(items: &[u8]) -> String {
    let aligned = [items, items.get(1..).unwrap_or_default()].map(utf16);
    let runs = aligned.iter().flat_map(|text| text.split(|it| !matches!(it, ' '..='~')));
    runs.filter(|run| run.len() >= 4).collect::<Vec<_>>().join(" ")
}

/// The target's path on a disk or a share, from a `LinkInfo`.
fn location(info: &[u8]) -> String {
    let offset = |at| info.size_at(at).filter(|&offset| offset > 0);
    let string = |offset: usize| Some(ansi(split_at_nul(info.get(offset..)?)?.0));
    let share = || Some(string(offset(20)? + offset(offset(20)? + 8)?)? + "\\");
    let base = share().or_else(|| string(offset(16)?)).unwrap_or_default();
    base + &offset(24).and_then(string).unwrap_or_default()
}

/// Adds a path or a command line as text, with the addresses and shares in it.
fn add_command(command: &str, found: &mut Analysis) {
    // The command interpreter drops carets, which are strewn in to break up words.
    let command = command.replace('^', "");
    let words = || command.split([' ', '\t', '\r', '"', '\'', '=', ',', ';', '(', ')', '&']);
    for share in words().filter_map(remote::share) {
        found.add_trait("remote share");
        found.add_link(&share, "", "");
    }
    found.add_text(&command.replace('\'', " "), "");
    // PowerShell's `-EncodedCommand`, by any abbreviation.
    let is_switch =
        |word: &&str| word.len() > 1 && "-encodedcommand".starts_with(&word.to_ascii_lowercase());
    if let Some(encoded) = command.split_whitespace().skip_while(|it| !is_switch(it)).nth(1) {
        let decoded = utf16(&encoding::base64(encoded.as_bytes()).bytes);
        if decoded.is_ascii() {
            found.add_text(&decoded.replace('\'', " "), "encoded command");
        }
    }
}
