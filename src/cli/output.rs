//! Where a report goes, and the exit status that it leads to.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::output::AtomicFile;
use crate::record::{Record, Summary, Verdict};
use crate::report::{self, Format, Renderer, ReportFolder};
use anyhow::{Context, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::protect::evidence_kind;
use super::{FOUND, TROUBLE, warn};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the report [default: by the extension of --output, or else table]
    #[arg(long, ignore_case = true, value_parser = format_parser())]
    format: Option<Format>,
    /// Write the report to FILE, replacing it only once the report is complete
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write one report for each scanned file into DIR [default format: html]
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    output_dir: Option<PathBuf>,
    /// List benign items in the table too
    #[arg(long)]
    all: bool,
    /// The verdicts that give exit status 1, or `none` to exit with 0 once anything is judged
    #[arg(long, value_name = "VERDICT,...", value_delimiter = ',', value_parser = failing_verdict,
        default_value = "spam,phishing,malware")]
    fail_on: Vec<Option<Verdict>>,
}

const FORMATS: &[(&str, Format, &str)] = &[
    ("table", Format::Table, "Flagged and incomplete items with their main reason, then a summary"),
    ("jsonl", Format::Jsonl, "One JSON line for each item, then a summary line"),
    ("csv", Format::Csv, "One spreadsheet row for each item"),
    ("sarif", Format::Sarif, "SARIF 2.1.0, for CI"),
    ("html", Format::Html, "One self-contained page to search, read and hand over"),
    ("indicators", Format::Indicators, "The URLs, domains, senders and hashes of flagged items"),
];

fn format_parser() -> impl TypedValueParser<Value = Format> {
    let names = FORMATS.iter().map(|&(name, _, about)| PossibleValue::new(name).help(about));
    PossibleValuesParser::new(names).try_map(|chosen| {
        let row = FORMATS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&chosen));
        row.map(|&(_, format, _)| format).ok_or("no such format")
    })
}

fn failing_verdict(name: &str) -> Result<Option<Verdict>, String> {
    let name = name.trim().to_ascii_lowercase();
    match Verdict::ALL.into_iter().find(|verdict| verdict.name() == name) {
        None if name != "none" => {
            Err(format!("use none, or some of {}", Verdict::ALL.map(Verdict::name).join(", ")))
        }
        verdict => Ok(verdict),
    }
}

impl OutputArgs {
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// Whether the report appears on the screen as it is written.
    pub fn is_on_screen(&self) -> bool {
        self.file().is_none() && self.output_dir.is_none() && io::stdout().is_terminal()
    }

    /// Lends `fill` the report, and finishes it with the summary that `fill` returns.
    pub fn write(
        &self,
        fill: impl FnOnce(&mut Report) -> anyhow::Result<Summary>,
    ) -> anyhow::Result<Summary> {
        let target = self.file().or(self.output_dir.as_deref());
        let name =
            target.map_or_else(|| "standard output".to_owned(), |path| path.display().to_string());
        let (renderer, file) = self.open().with_context(|| name.clone())?;
        let mut report = Report { renderer, file, name };
        let summary = fill(&mut report)?;
        report.finish(&summary).map(|()| summary)
    }

    fn open(&self) -> anyhow::Result<(Box<dyn Renderer>, Option<AtomicFile>)> {
        let format = self.format()?;
        let plain = report::Options { all: self.all, ..report::Options::default() };
        if let Some(folder) = &self.output_dir {
            return Ok((Box::new(ReportFolder::create(folder, format, plain)?), None));
        }
        if let Some(kind) = self.file().and_then(evidence_kind) {
            bail!("this {} file would be lost; choose another output file", kind.name());
        }
        let file = self.file().map(AtomicFile::create).transpose()?;
        let (out, options): (Box<dyn Write>, _) = match &file {
            Some(file) => (Box::new(file.handle()?), plain),
            None => (
                Box::new(io::stdout().lock()),
                report::Options { all: self.all, ..screen_options() },
            ),
        };
        let capacity = if self.is_on_screen() { 0 } else { BUFFER_BYTES };
        let out = Box::new(BufWriter::with_capacity(capacity, out));
        Ok((report::renderer(format, out, options)?, file))
    }

    fn format(&self) -> anyhow::Result<Format> {
        match (self.format, self.file()) {
            (Some(format), _) => Ok(format),
            (None, Some(file)) if file.extension().is_some() => Format::from_extension(file)
                .context("no format has this extension; use .html, .csv, .jsonl, .sarif or .txt, or give --format"),
            _ if self.output_dir.is_some() => Ok(Format::Html),
            _ => Ok(Format::Table),
        }
    }

    pub fn status(&self, summary: &Summary) -> ExitCode {
        let failing: Vec<_> = self.fail_on.iter().flatten().collect();
        let only_wants_report = failing.is_empty() && summary.judged > 0;
        if failing
            .iter()
            .any(|verdict| summary.verdicts.get(verdict).is_some_and(|&count| count > 0))
        {
            ExitCode::from(FOUND)
        } else if summary.interrupted || (summary.incomplete > 0 && !only_wants_report) {
            ExitCode::from(TROUBLE)
        } else {
            ExitCode::SUCCESS
        }
    }
}

/// A report being written. Its errors say where it goes.
pub struct Report {
    renderer: Box<dyn Renderer>,
    file: Option<AtomicFile>,
    name: String,
}

impl Report {
    pub fn item(&mut self, record: &Record) -> anyhow::Result<()> {
        self.renderer.item(record).with_context(|| self.name.clone())
    }

    /// A report that was cut short must not replace a complete one.
    pub fn cut_short(&mut self) {
        if let Some(path) = self.file.as_mut().and_then(AtomicFile::spare_existing) {
            warn(format_args!("{} is kept; the partial report is {}", self.name, path.display()));
        }
    }

    fn finish(self, summary: &Summary) -> anyhow::Result<()> {
        let Self { mut renderer, file, name } = self;
        let finished = renderer.finish(summary);
        drop(renderer);
        finished.and_then(|()| file.map_or(Ok(()), AtomicFile::commit)).context(name)
    }
}

/// The colours and width that standard output can take.
pub fn screen_options() -> report::Options {
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    report::Options { colour, width, all: false }
}
