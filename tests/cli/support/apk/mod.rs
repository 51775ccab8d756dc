//! Builds inert APKs from readable sources. `fixtures/apps/README.md` describes the format.
//!
//! `App::named("notes").build()` is a benign app, `"screen-driver"` a suspicious one and
//! `"sms-stealer"` malware.

pub mod dex;
pub mod outline;
pub mod resources;
pub mod xml;
pub mod zip;

use std::collections::BTreeMap;

use serde::Deserialize;

use self::resources::{Encoding, Resources};
use self::xml::Layout;
use self::zip::Zip;
use super::fixture;

/// The source of one app.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    /// Where the built app is kept, under `fixtures/`.
    pub output: Option<String>,
    /// The verdict that a scan must give.
    pub verdict: Option<String>,
    /// Rules that must be among the findings.
    pub findings: Vec<String>,
    pub manifest: String,
    pub code: String,
    /// `@string/NAME` resources.
    pub strings: BTreeMap<String, String>,
    /// `@xml/NAME` resources.
    pub xml: BTreeMap<String, String>,
    /// What some of those are from Android 5.1 on, under `res/xml-v22`.
    pub newer_xml: BTreeMap<String, String>,
    /// Text files, by path.
    pub files: BTreeMap<String, String>,
    /// Other fixtures to put inside, by path.
    pub carries: BTreeMap<String, String>,
    /// The manifest's binary layout.
    pub layout: Layout,
    /// Sets the encryption flag on every entry.
    pub false_encryption: bool,
    /// Keeps only this many bytes.
    pub cut_at: Option<usize>,
    #[serde(skip)]
    pub encoding: Encoding,
}

impl App {
    /// The app described by `fixtures/apps/sources/NAME.toml`.
    pub fn named(name: &str) -> Self {
        let path = fixture(&format!("apps/sources/{name}.toml"));
        toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
    }

    /// Every source, by name.
    pub fn all() -> BTreeMap<String, Self> {
        let files = std::fs::read_dir(fixture("apps/sources")).unwrap();
        let names =
            files.map(|file| file.unwrap().path().file_stem().unwrap().display().to_string());
        names.map(|name| (name.clone(), Self::named(&name))).collect()
    }

    pub fn new(manifest: &str, code: &str) -> Self {
        Self { manifest: manifest.into(), code: code.into(), ..Self::default() }
    }

    /// An app without code that requests these permissions.
    pub fn requesting(package: &str, permissions: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let request = |name: &str| format!(r#"<uses-permission android:name="{name}"/>"#);
        let requests: String = permissions.map(|name| request(name.as_ref())).collect();
        Self::new(
            &format!(r#"<manifest package="{package}">{requests}<application/></manifest>"#),
            "",
        )
    }

    /// The app's entries, for a test to bend before it calls [`Zip::build`].
    pub fn zip(&self) -> Zip {
        let resources = Resources::new(&self.strings, self.xml.keys());
        let mut zip = Zip::default();
        zip.add("AndroidManifest.xml", xml::compile(&self.manifest, &resources, &self.layout));
        if !self.code.is_empty() {
            zip.add("classes.dex", dex::compile(&self.code));
        }
        if !self.strings.is_empty() || !self.xml.is_empty() {
            zip.add("resources.arsc", resources.compile(self.encoding, !self.newer_xml.is_empty()));
        }
        for (name, source) in &self.xml {
            zip.add(
                resources::xml_path(name),
                xml::compile(source, &resources, &Layout::default()),
            );
        }
        for (name, source) in &self.newer_xml {
            let path = resources::newer_path(&resources::xml_path(name));
            zip.add(path, xml::compile(source, &resources, &Layout::default()));
        }
        for (path, text) in &self.files {
            zip.add(path, text.as_bytes());
        }
        for (path, name) in &self.carries {
            zip.add(path, Self::named(name).build());
        }
        zip.entries.iter_mut().for_each(|entry| entry.flags |= u16::from(self.false_encryption));
        zip
    }

    pub fn build(&self) -> Vec<u8> {
        let mut bytes = self.zip().build();
        bytes.truncate(self.cut_at.unwrap_or(usize::MAX));
        bytes
    }
}

/// Appends little-endian numbers, of whatever integer type the caller has at hand.
pub trait Put {
    fn put(&mut self, width: usize, number: impl TryInto<u64>) -> &mut Self;
    fn u16(&mut self, number: impl TryInto<u64>) -> &mut Self {
        self.put(2, number)
    }
    fn u32(&mut self, number: impl TryInto<u64>) -> &mut Self {
        self.put(4, number)
    }
    fn u64(&mut self, number: impl TryInto<u64>) -> &mut Self {
        self.put(8, number)
    }
    fn align(&mut self);
}

impl Put for Vec<u8> {
    fn put(&mut self, width: usize, number: impl TryInto<u64>) -> &mut Self {
        self.extend(&number.try_into().ok().unwrap().to_le_bytes()[..width]);
        self
    }

    fn align(&mut self) {
        self.resize(self.len().next_multiple_of(4), 0);
    }
}
