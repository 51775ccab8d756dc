//! What a file is, by its content and by what its name claims.

use serde::Serialize;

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
    /// The name that rules use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Program => "program",
            Self::Script => "script",
            Self::Shortcut => "shortcut",
            Self::DiskImage => "disk image",
            Self::AndroidApp => "android app",
            Self::Html => "html",
            Self::Svg => "svg",
            Self::Pdf => "pdf",
            Self::Office => "office",
            Self::Archive => "archive",
            Self::Image => "image",
            Self::Other => "other",
        }
    }

    /// Whether opening the file runs code outside any sandbox.
    pub fn runs(self) -> bool {
        matches!(self, Self::Program | Self::Script | Self::Shortcut | Self::AndroidApp)
    }

    /// Whether a reader takes the file for something harmless to look at.
    pub(super) fn is_document(self) -> bool {
        matches!(self, Self::Pdf | Self::Office | Self::Image)
    }

    /// Whether the kind is known from a signature that text does not start with.
    pub(crate) fn is_binary(self) -> bool {
        !matches!(self, Self::Html | Self::Svg | Self::Other)
    }

    pub(crate) fn of_content(content: &[u8]) -> Self {
        let is_binary = content.iter().take(64).any(|&byte| byte == 0);
        match content {
            [b'M', b'Z', ..] | [0x7f, b'E', b'L', b'F', ..] if is_binary => Self::Program,
            [0xcf | 0xce, 0xfa, 0xed, 0xfe, ..] => Self::Program,
            [b'I', b'T', b'S', b'F', 3, 0, ..] => Self::Script,
            [b'L', 0, 0, 0, 1, 0x14, 2, 0, ..] => Self::Shortcut,
            [b'%', b'P', b'D', b'F', b'-', ..] => Self::Pdf,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Office,
            [b'P', b'K', 3, 4, ..] | [b'R', b'a', b'r', b'!', 0x1a, ..] => Self::Archive,
            [b'7', b'z', 0xbc, 0xaf, ..] | [0x1f, 0x8b, 8, ..] => Self::Archive,
            [0xff, 0xd8, 0xff, ..] | [0x89, b'P', b'N', b'G', ..] => Self::Image,
            [b'G', b'I', b'F', b'8', ..] if is_binary => Self::Image,
            _ if !is_binary => Self::of_markup(content),
            _ if content.get(0x8001..0x8006) == Some(b"CD001") => Self::DiskImage,
            _ if content.starts_with(b"vhdxfile") || content.starts_with(b"conectix") => {
                Self::DiskImage
            }
            _ => Self::Other,
        }
    }

    fn of_markup(content: &[u8]) -> Self {
        let start = content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content).trim_ascii_start();
        let starts = |tag: &str| {
            start.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag.as_bytes()))
        };
        let head = &start[..start.len().min(1024)];
        if ["<!doctype html", "<html", "<script"].into_iter().any(starts) {
            Self::Html
        } else if starts("<") && memchr::memmem::find(head, b"<svg").is_some() {
            Self::Svg
        } else {
            Self::Other
        }
    }

    /// The kind that an extension in lower case claims.
    pub(super) fn of_extension(extension: &str) -> Self {
        match extension {
            "exe" | "scr" | "pif" | "cpl" | "msi" | "msp" | "msix" | "appx" | "xll" => {
                Self::Program
            }
            "js" | "jse" | "vbs" | "vbe" | "wsf" | "wsh" | "hta" | "bat" | "cmd" | "ps1"
            | "chm" | "jar" | "jnlp" | "one" | "reg" | "msc" => Self::Script,
            "lnk" | "url" | "scf" | "iqy" | "rdp" | "library-ms" | "search-ms" | "appref-ms" => {
                Self::Shortcut
            }
            "iso" | "img" | "vhd" | "vhdx" => Self::DiskImage,
            "apk" | "xapk" | "apks" => Self::AndroidApp,
            "html" | "htm" | "shtml" | "shtm" | "xhtml" | "xht" | "mht" | "mhtml" => Self::Html,
            "svg" => Self::Svg,
            "pdf" => Self::Pdf,
            "doc" | "docx" | "docm" | "dotm" | "xls" | "xlsx" | "xlsm" | "xlsb" | "xlam"
            | "ppt" | "pptx" | "pptm" | "ppam" | "rtf" | "odt" | "ods" => Self::Office,
            "zip" | "rar" | "7z" | "gz" | "tgz" | "tar" | "xz" | "bz2" | "cab" | "ace" | "arj"
            | "lzh" => Self::Archive,
            "jpg" | "jpeg" | "png" | "gif" | "bmp" | "webp" | "tif" | "tiff" | "heic" => {
                Self::Image
            }
            _ => Self::Other,
        }
    }

    pub(super) fn of_media_type(media_type: &str) -> Self {
        match media_type {
            "text/html" | "application/xhtml+xml" => Self::Html,
            "image/svg+xml" => Self::Svg,
            "application/pdf" => Self::Pdf,
            _ if media_type.starts_with("image/") => Self::Image,
            _ => Self::Other,
        }
    }
}

impl From<FileKind> for &'static str {
    fn from(kind: FileKind) -> Self {
        kind.name()
    }
}
