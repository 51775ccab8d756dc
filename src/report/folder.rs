//! One report for each scanned file, in a folder.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::{Format, Options, Renderer, renderer};
use crate::output::AtomicFile;
use crate::record::{Record, Summary};

/// With the digest and extension, a name stays far below every file system's limit.
const LONGEST_STEM: usize = 80;
/// Most reports fit, and so take one write.
const BUFFER_BYTES: usize = 64 << 10;

/// Writes the records of each scanned file, which arrive together, to a report of their own.
pub struct ReportFolder {
    folder: PathBuf,
    format: Format,
    options: Options,
    current: Option<Report>,
    /// How often each digest has named a report, since merged scans may hold one path twice.
    uses: HashMap<u64, u32>,
}

struct Report {
    scanned: String,
    renderer: Box<dyn Renderer>,
    file: AtomicFile,
    summary: Summary,
}

impl ReportFolder {
    /// Makes the folder if it is missing.
    pub fn create(folder: &Path, format: Format, options: Options) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            format,
            options,
            current: None,
            uses: HashMap::default(),
        })
    }

    fn open(&mut self, scanned: &str) -> io::Result<Report> {
        let name = self.name(scanned);
        let file = AtomicFile::create(&self.folder.join(name))?;
        let renderer = renderer(
            self.format,
            Box::new(BufWriter::with_capacity(BUFFER_BYTES, file.handle()?)),
            self.options,
        )?;
        Ok(Report { scanned: scanned.to_owned(), renderer, file, summary: Summary::default() })
    }

    fn close(&mut self, interrupted: bool) -> io::Result<()> {
        let Some(Report { mut renderer, file, summary, .. }) = self.current.take() else {
            return Ok(());
        };
        renderer.finish(&Summary { interrupted, ..summary })?;
        drop(renderer);
        file.commit_unsynced()
    }

    /// The scanned name only helps the eye. The digest of the whole path keeps reports apart.
    fn name(&mut self, scanned: &str) -> String {
        let file_name = scanned.rsplit(['/', '\\']).next().unwrap_or(scanned);
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let stem: String = file_name.chars().take(LONGEST_STEM).map(plain).collect();
        let stem = stem.trim_start_matches('-');
        let digest =
            Sha256::digest(scanned)[..6].iter().fold(0, |all, &byte| all << 8 | u64::from(byte));
        let uses = self.uses.entry(digest).or_default();
        *uses += 1;
        let repeat = if *uses > 1 { format!("-{uses}") } else { String::new() };
        format!("{stem}_{digest:012x}{repeat}.{}", self.format.extension())
    }
}

impl Renderer for ReportFolder {
    fn item(&mut self, record: &Record) -> io::Result<()> {
        if self.current.as_ref().is_none_or(|report| report.scanned != record.file()) {
            self.close(false)?;
            self.current = Some(self.open(record.file())?);
        }
        let report = self.current.as_mut().expect("a report was just opened");
        report.summary.count(record);
        report.renderer.item(record)
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.close(summary.interrupted)
    }
}
