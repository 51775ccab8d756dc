//! The formats that Cribble knows, and the broader kinds by which rules name attached files.

use serde::Serialize;

/// How a file is encoded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Format {
    /// An Android app.
    Apk,
    /// An app with its splits: XAPK, APKS or APKM.
    ApkBundle,
    /// Dalvik bytecode.
    Dex,
    /// One Internet message.
    Message,
    /// One message as Apple Mail stores it.
    Emlx,
    /// An Outlook message. A [`Format::Compound`] document has the same signature.
    Msg,
    /// Outlook's `winmail.dat`.
    Tnef,
    /// Messages one after another, each under a `From ` line.
    Mbox,
    /// A file of Dovecot's mdbox or sdbox store.
    Dbox,
    /// An Outlook data file, PST or OST.
    Pst,
    /// A zip archive. Apps, Java archives and many documents have the same signature.
    Zip,
    /// A Java archive.
    Jar,
    /// A tar archive.
    Tar,
    /// A 7-Zip archive.
    SevenZip,
    /// A RAR archive.
    Rar,
    /// A Windows cabinet.
    Cab,
    /// A disc image.
    Iso,
    /// A gzip stream.
    Gzip,
    /// An xz stream.
    Xz,
    /// A bzip2 stream.
    Bzip2,
    /// A Zstandard stream.
    Zstd,
    /// What `adb backup` writes: a tar archive behind a header.
    AdbBackup,
    /// The named format, which could hold mail or apps but cannot be opened.
    Unsupported(&'static str),
    /// A PDF document.
    Pdf,
    /// Office Open XML: Word, Excel or PowerPoint from 2007 on.
    Ooxml,
    /// An OpenDocument file or an EPUB book.
    OpenDocument,
    /// A compound file that is no message: older or encrypted Office files, and OLE objects.
    Compound,
    /// An Office or OpenDocument file that is one XML text.
    FlatOffice,
    /// Rich Text Format.
    Rtf,
    /// A OneNote section.
    OneNote,
    /// An iCalendar invitation.
    Calendar,
    /// A contact card.
    Vcard,
    /// Plain text.
    Text,
    /// A web page.
    Html,
    /// A web page saved with its parts as MIME.
    Mhtml,
    /// An SVG image.
    Svg,
    /// A Windows shell link.
    Lnk,
    /// An Internet shortcut, or another shortcut that is written as text.
    Url,
    /// The source of a script.
    Script,
    /// Native code.
    Program,
    /// A PNG picture.
    Png,
    /// A JPEG picture.
    Jpeg,
    /// A GIF picture.
    Gif,
    /// A WebP picture.
    Webp,
    /// A Windows bitmap.
    Bmp,
    /// An enhanced Windows metafile.
    Emf,
    /// A 16-bit Windows metafile.
    Wmf,
    /// A TIFF picture.
    Tiff,
    /// A HEIC or AVIF picture.
    Heif,
    /// The Finder's notes on a file, which macOS stores beside it.
    AppleDouble,
    /// The named format, which a person would open and read but no analyser does.
    Unanalysed(&'static str),
    /// Anything else.
    #[default]
    Other,
}

impl Format {
    /// Whether the format stores exactly one message.
    pub fn is_message(self) -> bool {
        matches!(self, Self::Message | Self::Emlx | Self::Msg | Self::Tnef)
    }

    /// Whether the format stores messages, which are numbered and not named.
    pub fn is_mailbox(self) -> bool {
        matches!(self, Self::Mbox | Self::Dbox | Self::Pst)
    }

    /// Whether a person would look at or run such a binary file, so that it matters if it is not read.
    pub fn is_opened_by_people(self) -> bool {
        use Format::*;
        matches!(
            self,
            Pdf | Ooxml | OpenDocument | Compound | OneNote | Lnk | Program | Unanalysed(_)
        ) || matches!(self, Png | Jpeg | Gif | Webp | Bmp | Tiff | Heif)
    }

    /// Whether the format is text, which no signature need announce.
    pub(super) fn is_text(self) -> bool {
        use Format::*;
        matches!(
            self,
            Text | Html | Mhtml | Svg | Calendar | Vcard | Url | Script | Rtf | FlatOffice
        )
    }
}

/// What opening a file would do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum FileKind {
    /// Native code or an installer.
    Program,
    /// A script or add-in that Windows runs when it is opened.
    Script,
    /// A shortcut, which starts a command or opens a remote share.
    Shortcut,
    /// A disk image, whose files lose the mark of the web.
    DiskImage,
    /// An Android app.
    AndroidApp,
    /// A web page.
    Html,
    /// An SVG image, which a browser opens like a page.
    Svg,
    /// A PDF document.
    Pdf,
    /// An Office document.
    Office,
    /// An archive.
    Archive,
    /// A picture other than SVG.
    Image,
    /// Anything else.
    #[default]
    Other,
}

impl FileKind {
    /// The names that rules use, in the order of the variants.
    pub const NAMES: [&str; 12] = [
        "program",
        "script",
        "shortcut",
        "disk image",
        "android app",
        "html",
        "svg",
        "pdf",
        "office",
        "archive",
        "image",
        "other",
    ];

    /// The name that rules use.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether opening the file runs code outside any sandbox.
    pub fn runs(self) -> bool {
        matches!(self, Self::Program | Self::Script | Self::Shortcut | Self::AndroidApp)
    }

    /// Whether a reader takes the file for something harmless to look at.
    pub(crate) fn is_document(self) -> bool {
        matches!(self, Self::Pdf | Self::Office | Self::Image)
    }
}

impl From<FileKind> for &'static str {
    fn from(kind: FileKind) -> Self {
        kind.name()
    }
}
