//! Tells what a file is from its first bytes, and what its name claims it to be.

pub(crate) mod headers;

/// How much of a file [`by_content`] wants. A disc image shows its signature only after 32 KiB.
pub const HEAD_BYTES: usize = 33 << 10;

/// What a file is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A zip archive, which may be an app, a bundle of apps or a document.
    Zip,
    /// Dalvik bytecode.
    Dex,
    /// One Internet message.
    Message,
    /// One message as Apple Mail stores it.
    Emlx,
    /// A compound file: an Outlook message or an old Office document.
    Msg,
    /// Outlook's `winmail.dat`.
    Tnef,
    /// Messages one after another, each under a `From ` line.
    Mbox,
    /// An Outlook data file, PST or OST.
    Pst,
    /// A tar archive.
    Tar,
    /// A gzip stream.
    Gzip,
    /// An xz stream.
    Xz,
    /// The named kind of archive, which could hold mail or apps but cannot be opened.
    Unsupported(&'static str),
    /// Nothing that Cribble judges.
    Other,
}

impl Kind {
    /// The name used in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zip => "zip",
            Self::Dex => "dex",
            Self::Message => "message",
            Self::Emlx => "emlx",
            Self::Msg => "msg",
            Self::Tnef => "tnef",
            Self::Mbox => "mbox",
            Self::Pst => "pst",
            Self::Tar => "tar",
            Self::Gzip => "gzip",
            Self::Xz => "xz",
            Self::Unsupported(name) => name,
            Self::Other => "file",
        }
    }
}

/// Offset, bytes and kind. Apps come first, since Android runs one whatever else it also is.
/// Tar comes next, because it opens with a file name of its author's choice.
const SIGNATURES: &[(usize, &[u8], Kind)] = &[
    (0, b"PK\x03\x04", Kind::Zip),
    (0, b"dex\n0", Kind::Dex),
    (257, b"ustar\0", Kind::Tar),
    (257, b"ustar  \0", Kind::Tar),
    (0, b"PK\x05\x06", Kind::Zip),
    (0, b"PK\x07\x08", Kind::Zip),
    (0, b"\x1f\x8b\x08", Kind::Gzip),
    (0, b"\xfd7zXZ\0", Kind::Xz),
    (0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", Kind::Msg),
    (0, b"\x78\x9f\x3e\x22", Kind::Tnef),
    (0, b"!BDN", Kind::Pst),
    (0, b"Rar!\x1a\x07", Kind::Unsupported("rar")),
    (0, b"7z\xbc\xaf\x27\x1c", Kind::Unsupported("7z")),
    (0, b"MSCF\0\0\0\0", Kind::Unsupported("cab")),
    (4, b"1AY&SY", Kind::Unsupported("bzip2")),
    (0, b"\x28\xb5\x2f\xfd", Kind::Unsupported("zstd")),
    (0, b"\x04\x22\x4d\x18", Kind::Unsupported("lz4")),
    (0, b"LZIP\x01", Kind::Unsupported("lzip")),
    (0, b"\x1f\x9d\x90", Kind::Unsupported("compress")),
    (7, b"**ACE**", Kind::Unsupported("ace")),
    (2, b"-lh5-", Kind::Unsupported("lha")),
    (0, b"MSWIM\0\0\0", Kind::Unsupported("wim")),
    (0, b"conectix", Kind::Unsupported("vhd")),
    (0, b"vhdxfile", Kind::Unsupported("vhdx")),
    (0, b"\xcf\xad\x12\xfe", Kind::Unsupported("dbx")),
    (0, b"\x01\x01\x01\x01\n", Kind::Unsupported("mmdf")),
    (0x8001, b"CD001\x01", Kind::Unsupported("iso")),
    (0x8001, b"BEA01\x01", Kind::Unsupported("iso")),
];

/// The kind of the file that starts with `head`: its first [`HEAD_BYTES`], or all of a shorter one.
///
/// Documents share their signatures with [`Kind::Zip`] and [`Kind::Msg`];
/// [`is_document`](crate::container::is_document) tells them apart.
pub fn by_content(head: &[u8]) -> Kind {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let signed = |&&(offset, signature, _): &&(usize, &[u8], Kind)| {
        head.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };
    // A sender chooses the bytes deep inside a message, so text outranks a signature found there.
    match SIGNATURES.iter().find(signed) {
        Some(&(offset, _, kind)) if head[..offset.min(512)].contains(&0) || offset < 8 => kind,
        found => text_kind(head).or(found.map(|&(_, _, kind)| kind)).unwrap_or(Kind::Other),
    }
}

fn text_kind(head: &[u8]) -> Option<Kind> {
    let text = headers::skip_blank_start(head);
    let (first_line, rest) = headers::split_line(text);
    let count = first_line.trim_ascii();
    if headers::opens_mailbox(text) {
        Some(Kind::Mbox)
    } else if !count.is_empty() && count.iter().all(u8::is_ascii_digit) {
        headers::is_message(rest).then_some(Kind::Emlx)
    } else {
        headers::is_message(text).then_some(Kind::Message)
    }
}

/// The kind that a file name's last extension claims, in any letter case.
///
/// A file that is not what it claims is reported as unread instead of being skipped.
pub fn claimed_by_name(name: &str) -> Option<Kind> {
    let base = name.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    // macOS keeps the Finder's notes on `x.eml` in `._x.eml`.
    if base.starts_with("._") {
        return None;
    }
    Some(match base.rsplit_once('.')?.1 {
        "apk" | "xapk" | "apks" | "apkm" | "aab" | "zip" => Kind::Zip,
        "dex" => Kind::Dex,
        "eml" => Kind::Message,
        "emlx" => Kind::Emlx,
        "msg" => Kind::Msg,
        "tnef" => Kind::Tnef,
        "dat" if base == "winmail.dat" => Kind::Tnef,
        "mbox" | "mbx" => Kind::Mbox,
        "pst" | "ost" => Kind::Pst,
        "tar" => Kind::Tar,
        "gz" | "tgz" => Kind::Gzip,
        "xz" | "txz" => Kind::Xz,
        "rar" => Kind::Unsupported("rar"),
        "7z" => Kind::Unsupported("7z"),
        "iso" => Kind::Unsupported("iso"),
        "arj" => Kind::Unsupported("arj"),
        "lzh" => Kind::Unsupported("lha"),
        "dmg" => Kind::Unsupported("dmg"),
        "vhd" => Kind::Unsupported("vhd"),
        "olm" => Kind::Unsupported("olm"),
        "nsf" => Kind::Unsupported("nsf"),
        _ => return None,
    })
}

/// The name of what a compressed file holds: `x.mbox` for `x.mbox.gz`, `x.tar` for `x.tgz`.
pub fn decompressed_name(name: &str) -> String {
    match name.rsplit_once('.').map(|(stem, extension)| (stem, extension.to_ascii_lowercase())) {
        Some((stem, extension)) if extension == "gz" || extension == "xz" => stem.to_owned(),
        Some((stem, extension)) if extension == "tgz" || extension == "txz" => {
            format!("{stem}.tar")
        }
        _ => name.to_owned(),
    }
}

/// Whether the content starts with the signature of a format that is not text.
pub fn is_binary_file(content: &[u8]) -> bool {
    crate::mail::FileKind::of_content(content).is_binary()
}
