//! Where a report goes, and the exit status that it leads to.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::ValueEnum;
use cribble::output::AtomicFile;
use cribble::record::{Summary, Verdict};
use cribble::report::{self, Format, Renderer};

use super::{FOUND, TROUBLE};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the report [default: by the extension of --output, or else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write the report to FILE, replacing it only once the report is complete
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List benign items in the table too
    #[arg(long)]
    all: bool,
    /// The verdicts that give exit status 1, or `none` to always exit with 0
    #[arg(long, value_name = "VERDICT,...", value_delimiter = ',', value_parser = failing_verdict,
        default_value = "spam,phishing,malware")]
    fail_on: Vec<Option<Verdict>>,
}

fn failing_verdict(name: &str) -> Result<Option<Verdict>, String> {
    match name.trim() {
        name if name.eq_ignore_ascii_case("none") => Ok(None),
        name => Verdict::from_str(name, true).map(Some).map_err(|_| {
            let names: Vec<_> = Verdict::value_variants().iter().map(|one| one.name()).collect();
            format!("use none, or some of {}", names.join(", "))
        }),
    }
}

impl OutputArgs {
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// Whether the report appears on the screen as it is written.
    pub fn is_on_screen(&self) -> bool {
        self.file().is_none() && io::stdout().is_terminal()
    }

    /// Lends `fill` a renderer, and finishes the report with the summary that it returns.
    pub fn write(
        &self,
        fill: impl FnOnce(&mut dyn Renderer) -> io::Result<Summary>,
    ) -> anyhow::Result<Summary> {
        let format =
            self.format.or_else(|| Format::from_extension(self.file()?)).unwrap_or_default();
        let render = |out: &mut dyn Write, options| {
            let capacity = if self.is_on_screen() { 0 } else { BUFFER_BYTES };
            let mut renderer = report::renderer(
                format,
                Box::new(BufWriter::with_capacity(capacity, out)),
                options,
            );
            let summary = fill(renderer.as_mut())?;
            renderer.finish(&summary).map(|()| summary)
        };
        let plain = report::Options { all: self.all, ..report::Options::default() };
        let Some(path) = self.file() else {
            let colour =
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
            let width =
                terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
            let options = report::Options { colour, width, ..plain };
            return render(&mut io::stdout().lock(), options).context("standard output");
        };
        let to_file = || {
            let mut file = AtomicFile::create(path)?;
            let summary = render(&mut file, plain)?;
            file.commit().map(|()| summary)
        };
        to_file().with_context(|| path.display().to_string())
    }

    pub fn status(&self, summary: &Summary) -> ExitCode {
        let failing: Vec<_> = self.fail_on.iter().flatten().collect();
        if failing
            .iter()
            .any(|verdict| summary.verdicts.get(verdict).is_some_and(|&count| count > 0))
        {
            ExitCode::from(FOUND)
        } else if summary.interrupted || (summary.incomplete > 0 && !failing.is_empty()) {
            ExitCode::from(TROUBLE)
        } else {
            ExitCode::SUCCESS
        }
    }
}
