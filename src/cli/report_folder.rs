//! One report for each scanned file, in a folder.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::coverage::{Coverage, Outcome, deliver};
use super::guard::Guard;
use crate::output::{AtomicFile, sync_folder};
use crate::record::{Record, Summary};
use crate::report::{Format, Options, Renderer, renderer};

/// With the digest and extension, a name stays far below every file system's limit.
const LONGEST_STEM: usize = 80;
/// Most reports fit, and so take one write.
const BUFFER_BYTES: usize = 64 << 10;

/// Writes the records of each scanned file, which arrive together, to a report of their own.
pub struct ReportFolder {
    folder: PathBuf,
    format: Format,
    options: Options,
    guard: Arc<Guard>,
    current: Option<Report>,
    outcome: Outcome,
    /// How often each digest has named a report, since merged scans may hold one path twice.
    uses: HashMap<u64, u32>,
}

struct Report {
    scanned: String,
    name: String,
    renderer: Box<dyn Renderer>,
    file: AtomicFile,
    summary: Summary,
    /// Whether any item's bytes were there to be hashed.
    has_content: bool,
}

impl ReportFolder {
    pub fn new(folder: &Path, format: Format, options: Options, guard: Arc<Guard>) -> Self {
        Self {
            folder: folder.to_owned(),
            format,
            options,
            guard,
            current: None,
            outcome: Outcome::Written,
            uses: HashMap::default(),
        }
    }

    pub fn item(&mut self, record: &Record) -> anyhow::Result<()> {
        if self.current.as_ref().is_none_or(|report| report.scanned != record.file()) {
            self.close(false, Coverage::Whole)?;
            self.current = Some(self.open(record.file())?);
        }
        let report = self.current.as_mut().expect("a report was just opened");
        report.summary.count(record);
        report.has_content |= record.sha256.is_some();
        report.renderer.item(record).with_context(|| report.name.clone())
    }

    pub fn finish(mut self, summary: &Summary, coverage: Coverage) -> anyhow::Result<Outcome> {
        // An interruption cuts the last report short, and a missing path spoils only its own.
        let last = if summary.interrupted { coverage } else { Coverage::Whole };
        self.close(summary.interrupted, last)?;
        sync_folder(&self.folder).with_context(|| self.folder.display().to_string())?;
        Ok(self.outcome)
    }

    fn open(&mut self, scanned: &str) -> anyhow::Result<Report> {
        let file_name = self.name(scanned);
        let path = self.folder.join(file_name);
        // The user did not choose this name, so a link there is replaced and never followed.
        if !path.is_symlink() {
            self.guard.check_replacing(&path)?;
        }
        let start = || -> io::Result<_> {
            let file = AtomicFile::in_place_of(&path)?;
            let out = BufWriter::with_capacity(BUFFER_BYTES, file.handle()?);
            Ok((renderer(self.format, Box::new(out), self.options)?, file))
        };
        let name = path.display().to_string();
        let (renderer, file) = start().with_context(|| name.clone())?;
        let (scanned, summary) = (scanned.to_owned(), Summary::default());
        Ok(Report { scanned, name, renderer, file, summary, has_content: false })
    }

    fn close(&mut self, interrupted: bool, coverage: Coverage) -> anyhow::Result<()> {
        let Some(Report { scanned, name, mut renderer, file, summary, has_content }) =
            self.current.take()
        else {
            return Ok(());
        };
        let is_gone = !has_content && summary.judged == 0 && super::is_missing(Path::new(&scanned));
        let coverage = if is_gone { Coverage::Nothing } else { coverage };
        renderer.finish(&Summary { interrupted, ..summary }).with_context(|| name.clone())?;
        drop(renderer);
        let outcome = deliver(file, AtomicFile::commit_among_many, &name, coverage, &self.guard)?;
        self.outcome = self.outcome.max(outcome);
        Ok(())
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
