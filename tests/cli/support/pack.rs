//! Puts test content into archives and messages.

use std::io::{Cursor, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::GzEncoder;
use liblzma::read::XzEncoder;
use zip::ZipWriter;
use zip::write::{FileOptions, SimpleFileOptions};

/// A path and the content of the file there.
pub type Entry<'a> = (&'a str, &'a [u8]);

fn collect(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    collect(GzEncoder::new(content, Compression::default()))
}

pub fn xz(content: &[u8]) -> Vec<u8> {
    collect(XzEncoder::new(content, 0))
}

pub fn tar(entries: &[Entry]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn zip(entries: &[Entry]) -> Vec<u8> {
    zip_with(entries, SimpleFileOptions::default())
}

pub fn zip_with(entries: &[Entry], options: FileOptions<()>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in entries {
        archive.start_file(path, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A harmless message with one attachment.
pub fn carrying(name: &str, content: &[u8]) -> String {
    format!(
        "From: Facilities <facilities@example.org>\nTo: staff@example.org\nSubject: As discussed\n\
         MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n\n\
         --part\nContent-Type: text/plain\n\nThe file from the meeting is attached.\n\
         --part\nContent-Type: application/octet-stream; name=\"{name}\"\n\
         Content-Transfer-Encoding: base64\n\n{}\n--part--\n",
        STANDARD.encode(content)
    )
}

/// A message as Apple Mail stores it.
pub fn emlx(message: &str) -> String {
    let list = "<?xml version=\"1.0\"?>\n<plist version=\"1.0\"><dict/></plist>\n";
    format!("{:<10}\n{message}{list}", message.len())
}
