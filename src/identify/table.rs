//! Every signature, extension and media type that Cribble knows.

use super::format::FileKind::{self, AndroidApp, Archive, DiskImage, Image, Office, Shortcut};
use super::format::Format::{self, *};
use super::signature::{COMPOUND_FILE, ELF, JPEG, PNG, ZIP_END, ZIP_ENTRY};

/// An offset, and the bytes that stand there.
type Signature = (usize, &'static [u8]);

/// One way in which a format shows itself. Its first row gives its name and its kind.
pub(super) struct Row {
    pub format: Format,
    pub name: &'static str,
    pub kind: FileKind,
    pub signatures: &'static [Signature],
    /// In lower case. One with a slash is a media type, and one with a dot a whole file name.
    pub labels: &'static [&'static str],
}

const fn row(
    format: Format,
    name: &'static str,
    kind: FileKind,
    signatures: &'static [Signature],
    labels: &'static [&'static str],
) -> Row {
    Row { format, name, kind, signatures, labels }
}

const fn unsupported(
    name: &'static str,
    kind: FileKind,
    signatures: &'static [Signature],
    labels: &'static [&'static str],
) -> Row {
    row(Unsupported(name), name, kind, signatures, labels)
}

const fn unanalysed(
    name: &'static str,
    kind: FileKind,
    signatures: &'static [Signature],
    labels: &'static [&'static str],
) -> Row {
    row(Unanalysed(name), name, kind, signatures, labels)
}

const OTHER: FileKind = FileKind::Other;
const PROGRAM: FileKind = FileKind::Program;
const SCRIPT: FileKind = FileKind::Script;
const PAGE: FileKind = FileKind::Html;

/// Apps, mail and whatever may hold them. The first signature that matches counts. Apps come first,
/// since Android runs one whatever else it also is, and then tar, which opens with a file name of
/// its author's choice.
#[rustfmt::skip]
pub(super) const SCANNED: &[Row] = &[
    row(Zip, "zip", Archive, &[(0, ZIP_ENTRY)], &["zip", "aab"]),
    row(Dex, "dex", OTHER, &[(0, b"dex\n0")], &["dex"]),
    row(Tar, "tar", Archive, &[(257, b"ustar\0"), (257, b"ustar  \0")], &["tar"]),
    row(Zip, "zip", Archive, &[(0, ZIP_END), (0, b"PK\x07\x08")], &[]),
    row(Zip, "zip", AndroidApp, &[], &["apk", "xapk", "apks", "apkm"]),
    row(Apk, "apk", AndroidApp, &[], &[]),
    row(ApkBundle, "apk", AndroidApp, &[], &[]),
    row(Message, "message", OTHER, &[], &["eml"]),
    row(Emlx, "emlx", OTHER, &[], &["emlx"]),
    row(Msg, "msg", OTHER, &[(0, COMPOUND_FILE)], &["msg"]),
    row(Tnef, "tnef", OTHER, &[(0, b"\x78\x9f\x3e\x22")], &["tnef", "winmail.dat"]),
    row(Mbox, "mbox", OTHER, &[], &["mbox", "mbx"]),
    row(Dbox, "dbox", OTHER, &[(0, b"2 M1e C")], &[]),
    row(Pst, "pst", OTHER, &[(0, b"!BDN")], &["pst", "ost"]),
    row(Gzip, "gzip", Archive, &[(0, b"\x1f\x8b\x08")], &["gz", "tgz"]),
    row(Xz, "xz", Archive, &[(0, b"\xfd7zXZ\0")], &["xz", "txz"]),
    row(Bzip2, "bzip2", Archive, &[(4, b"1AY&SY")], &["bz2", "tbz", "tbz2"]),
    row(Zstd, "zstd", Archive, &[(0, b"\x28\xb5\x2f\xfd"), (0, b"\x50\x2a\x4d\x18")], &["zst", "tzst"]),
    row(AdbBackup, "ab", Archive, &[(0, b"ANDROID BACKUP\n")], &[]),
    row(Rar, "rar", Archive, &[(0, b"Rar!\x1a\x07")], &["rar"]),
    row(SevenZip, "7z", Archive, &[(0, b"7z\xbc\xaf\x27\x1c")], &["7z"]),
    row(Cab, "cab", Archive, &[(0, b"MSCF\0\0\0\0")], &["cab"]),
    unsupported("lz4", Archive, &[(0, b"\x04\x22\x4d\x18")], &[]),
    unsupported("lzip", Archive, &[(0, b"LZIP\x01")], &[]),
    unsupported("compress", Archive, &[(0, b"\x1f\x9d\x90")], &[]),
    unsupported("ace", Archive, &[(7, b"**ACE**")], &["ace"]),
    unsupported("arj", Archive, &[], &["arj"]),
    unsupported("lha", Archive, &[(2, b"-lh5-")], &["lzh"]),
    unsupported("wim", Archive, &[(0, b"MSWIM\0\0\0")], &[]),
    unsupported("vhd", DiskImage, &[(0, b"conectix")], &["vhd"]),
    unsupported("vhdx", DiskImage, &[(0, b"vhdxfile")], &["vhdx"]),
    unsupported("dmg", OTHER, &[], &["dmg"]),
    unsupported("dbx", OTHER, &[(0, b"\xcf\xad\x12\xfe")], &[]),
    unsupported("mmdf", OTHER, &[(0, b"\x01\x01\x01\x01\n")], &[]),
    unsupported("olm", OTHER, &[], &["olm"]),
    unsupported("nsf", OTHER, &[], &["nsf"]),
    row(Iso, "iso", DiskImage, &[(0x8001, b"CD001\x01"), (0x8001, b"BEA01\x01")], &["iso"]),
];

/// What is looked into only when a message carries it or the user names it.
#[rustfmt::skip]
pub(super) const ATTACHED: &[Row] = &[
    row(Program, "program", PROGRAM,
        &[(0, b"MZ"), (0, ELF), (0, b"\xcf\xfa\xed\xfe"), (0, b"\xce\xfa\xed\xfe")],
        &["exe", "scr", "pif", "cpl", "msi", "msp", "msix", "msixbundle", "appx", "appxbundle",
          "xll", "wll"]),
    row(Script, "script", SCRIPT, &[],
        &["js", "jse", "vbs", "vbe", "wsf", "wsh", "bat", "cmd", "ps1", "jnlp", "reg", "msc",
          "wsc", "sct", "application", "appinstaller", "command", "scpt", "pyw"]),
    unanalysed("chm", SCRIPT, &[(0, b"ITSF\x03\0")], &["chm"]),
    row(Jar, "jar", SCRIPT, &[], &["jar"]),
    row(OneNote, "onenote", Office,
        &[(0, b"\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d\xae\xb1\x53\x78\xd0\x29\x96\xd3")], &["one"]),
    row(Lnk, "lnk", Shortcut, &[(0, b"L\0\0\0\x01\x14\x02\0")], &["lnk"]),
    row(Url, "url", Shortcut, &[],
        &["url", "scf", "iqy", "rdp", "library-ms", "search-ms", "appref-ms", "website",
          "searchconnector-ms", "settingcontent-ms", "webloc", "inetloc", "fileloc"]),
    unanalysed("img", DiskImage, &[], &["img"]),
    row(Html, "html", PAGE, &[],
        &["html", "htm", "shtml", "shtm", "xhtml", "xht", "text/html", "application/xhtml+xml"]),
    row(Html, "html", SCRIPT, &[], &["hta"]),
    row(Mhtml, "mhtml", PAGE, &[], &["mht", "mhtml"]),
    row(Svg, "svg", FileKind::Svg, &[], &["svg", "image/svg+xml"]),
    row(Pdf, "pdf", FileKind::Pdf, &[(0, b"%PDF-")], &["pdf", "application/pdf"]),
    row(Ooxml, "ooxml", Office, &[],
        &["docx", "docm", "dotx", "dotm", "xlsx", "xlsm", "xlsb", "xltx", "xltm", "xlam",
          "pptx", "pptm", "ppsx", "ppsm", "potx", "potm", "ppam"]),
    row(OpenDocument, "opendocument", Office, &[], &["odt", "ods", "odp"]),
    row(Compound, "ole", Office, &[], &["doc", "xls", "ppt", "pps"]),
    row(FlatOffice, "office xml", Office, &[], &["fodt", "fods", "fodp"]),
    row(Rtf, "rtf", Office, &[(0, b"{\\rt")], &["rtf", "text/rtf", "application/rtf"]),
    row(Calendar, "calendar", OTHER, &[(0, b"BEGIN:VCALENDAR")],
        &["ics", "vcs", "text/calendar", "application/ics"]),
    row(Vcard, "vcard", OTHER, &[(0, b"BEGIN:VCARD")], &[]),
    row(Text, "text", OTHER, &[],
        &["txt", "text", "csv", "tsv", "vcf", "md", "log", "json", "xml", "sh", "py", "desktop",
          "text/plain", "text/csv", "text/markdown"]),
    row(Png, "png", Image, &[(0, PNG)], &["png"]),
    row(Jpeg, "jpeg", Image, &[(0, JPEG)], &["jpg", "jpeg"]),
    row(Gif, "gif", Image, &[(0, b"GIF87a"), (0, b"GIF89a")], &["gif"]),
    row(Webp, "webp", Image, &[(8, b"WEBPVP8")], &["webp"]),
    row(Bmp, "bmp", Image, &[(0, b"BM")], &["bmp"]),
    row(Emf, "emf", Image, &[(40, b" EMF\0\0")], &["emf"]),
    row(Wmf, "wmf", Image, &[(0, b"\xd7\xcd\xc6\x9a"), (0, b"\x01\0\x09\0\0"), (0, b"\x02\0\x09\0\0")],
        &["wmf"]),
    row(Tiff, "tiff", Image, &[(0, b"II*\0"), (0, b"MM\0*")], &["tif", "tiff"]),
    row(Heif, "heif", Image, &[(4, b"ftyphei"), (4, b"ftypmif1"), (4, b"ftypavif")],
        &["heic", "avif"]),
    row(AppleDouble, "appledouble", OTHER, &[(0, b"\0\x05\x16\x07")], &[]),
    unanalysed("access", Office, &[(4, b"Standard Jet DB"), (4, b"Standard ACE DB")], &[]),
    unanalysed("sylk", Office, &[(0, b"ID;P")], &["slk"]),
    unanalysed("wordperfect", OTHER, &[(0, b"\xffWPC")], &[]),
    unanalysed("postscript", OTHER, &[(0, b"%!PS"), (0, b"\xc5\xd0\xd3\xc6")], &[]),
    unanalysed("djvu", OTHER, &[(0, b"AT&TFORM")], &[]),
    unanalysed("jpeg 2000", Image, &[(4, b"jP  \r\n")], &[]),
    unanalysed("jpeg xl", Image, &[(4, b"JXL \r\n")], &[]),
];

/// The entries by which a zip is a document or a Java archive. The first that is present counts.
pub(super) const ZIP_MARKS: [(&[u8], Format); 3] =
    [(b"[Content_Types].xml", Ooxml), (b"mimetype", OpenDocument), (b"META-INF/MANIFEST.MF", Jar)];

/// What stands near the start of an XML file that opens in an office program.
pub(super) const FLAT_OFFICE_MARKS: [&str; 3] =
    ["<?mso-application", "<office:document", ":wordDocument"];

/// Extensions that stand for `.tar` together with a compression.
pub(super) const COMPRESSED_TAR: [&str; 5] = ["tgz", "txz", "tbz", "tbz2", "tzst"];

/// Harmless extensions, beside those of documents and pictures, that a program may hide behind.
pub(super) const DECOYS: [&str; 3] = ["txt", "mp3", "wav"];

pub(super) fn rows() -> impl Iterator<Item = &'static Row> {
    SCANNED.iter().chain(ATTACHED)
}

fn row_of(format: Format) -> Option<&'static Row> {
    rows().find(|row| row.format == format)
}

impl Format {
    /// The name used in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unsupported(name) | Self::Unanalysed(name) => name,
            _ => row_of(self).map_or("file", |row| row.name),
        }
    }

    /// The kind of a file whose content has this format.
    pub fn kind(self) -> FileKind {
        row_of(self).map_or(FileKind::Other, |row| row.kind)
    }
}

impl From<Format> for &'static str {
    fn from(format: Format) -> Self {
        format.name()
    }
}
