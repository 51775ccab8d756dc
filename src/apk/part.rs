//! One APK file: the base of an app, or one of its splits.

use std::sync::OnceLock;

use super::anomaly::Anomalies;
use super::archive::{Allowance, Archive, Entry};
use super::code::{Code, Dex};
use super::manifest::{self, Manifest};
use super::resources::{Document, Table};
use super::signing::Signatures;
use super::{ApkError, FIRST_DEX_ENTRY, MANIFEST_ENTRY, RESOURCES_ENTRY, audit};
use crate::blob::Blob;
use crate::limits::{self, Limit};
use crate::record::Unread;

#[derive(Debug)]
pub(super) struct Part {
    /// Empty for the base.
    pub name: String,
    pub archive: Archive,
    pub signatures: Signatures,
    /// How many APKs share each limit with this one.
    sharers: u64,
    resources: OnceLock<Table>,
}

impl Part {
    /// Opens one of `sharers` APKs that together stay within the limits of one, so that a thousand
    /// splits cannot cost a thousand times the memory.
    pub fn open(name: &str, blob: &Blob, sharers: usize) -> Result<Self, ApkError> {
        limits::APP_SIZE.check(blob.len())?;
        let (archive, sharers) = (Archive::open(blob)?, sharers as u64);
        share(limits::DIRECTORY_SIZE, sharers).check(archive.directory_size())?;
        let signatures = Signatures::read(&archive, share(limits::SIGNATURE_SIZE, sharers));
        Ok(Self { name: name.into(), archive, signatures, sharers, resources: OnceLock::new() })
    }

    /// An allowance for this part's share of a limit.
    pub fn allowance(&self, limit: Limit) -> Allowance {
        self.archive.allowance(share(limit, self.sharers))
    }

    /// How an entry of this part is named within the whole app.
    pub fn path(&self, entry: &str) -> String {
        if self.name.is_empty() { entry.into() } else { format!("{}/{entry}", self.name) }
    }

    /// The resource table, opened on first use. A missing or broken one costs only its values.
    pub fn resources(&self) -> &Table {
        self.resources.get_or_init(|| {
            let mut allowance = self.allowance(limits::RESOURCES_SIZE);
            let entry = self.archive.find(RESOURCES_ENTRY);
            let file = entry.and_then(|entry| self.archive.content(entry, &mut allowance).ok());
            file.map(|file| Table::new(&file)).unwrap_or_default()
        })
    }

    /// Android reads resources and signatures of any size, so those past a limit hide what they hold.
    pub fn oversized(&self) -> impl Iterator<Item = Unread> {
        let check = |table| self.allowance(limits::RESOURCES_SIZE).check(table).err();
        let resources = self.archive.find(RESOURCES_ENTRY).and_then(check);
        [(RESOURCES_ENTRY, resources), ("signatures", self.signatures.passed_limit)]
            .into_iter()
            .filter_map(|(what, limit)| Some(Unread::new(self.path(what), limit?)))
    }

    /// As much of the manifest as can be read, and what stopped the reading.
    pub fn manifest(
        &self,
        elements_seen: &mut u64,
        anomalies: &mut Anomalies,
    ) -> (Manifest, Option<Unread>) {
        let unread =
            |why: &dyn std::fmt::Display| Some(Unread::new(self.path(MANIFEST_ENTRY), why));
        let Some(entry) = self.archive.find(MANIFEST_ENTRY) else {
            return (Manifest::default(), unread(&"missing, so Android would not install this"));
        };
        let mut manifest = Manifest::default();
        let mut read = || {
            let file = self.archive.extract(entry, &mut self.allowance(limits::XML_SIZE))?;
            let document = Document::new(&file, elements_seen)?;
            let resolve = |id| self.resources().resolve(id);
            let mut reader = manifest::Reader::new(&resolve, anomalies);
            let outcome =
                reader.read(document.elements(), share(limits::MANIFEST_TEXT, self.sharers));
            manifest = reader.manifest;
            outcome?;
            // Only a manifest that Android can read was tampered with; any other is damaged.
            audit::readable_entry(&self.archive, entry, anomalies);
            document.audit(anomalies);
            Ok::<_, ApkError>(())
        };
        let unread = read().err().and_then(|error| unread(&error));
        (manifest, unread)
    }

    /// The entries that Android loads as code: `classes.dex`, `classes2.dex` and on to the first gap.
    pub fn dex_entries(&self) -> impl Iterator<Item = &Entry> {
        (1..).map_while(|number| match number {
            1 => self.archive.find(FIRST_DEX_ENTRY),
            _ => self.archive.find(format!("classes{number}.dex")),
        })
    }

    /// Adds this part's code to `code`, and names each file that could not be read.
    pub fn load_code(
        &self,
        code: &mut Code,
        allowance: &mut Allowance,
        anomalies: &mut Anomalies,
    ) -> Vec<Unread> {
        let mut unread = Vec::new();
        allowance.admit(&self.archive);
        for (entry, count) in self.dex_entries().zip(1..) {
            let mut load = || {
                limits::DEX_FILES.check(count)?;
                code.add(Dex::read_all(&self.archive.extract(entry, allowance)?)?)?;
                Ok(())
            };
            match load() {
                Ok(()) => audit::readable_entry(&self.archive, entry, anomalies),
                Err::<_, ApkError>(error) => {
                    unread.push(Unread::new(self.path(&entry.display_name()), error));
                    if count > limits::DEX_FILES.most {
                        break;
                    }
                }
            }
        }
        unread
    }
}

fn share(limit: Limit, sharers: u64) -> Limit {
    Limit { most: limit.most / sharers, ..limit }
}
