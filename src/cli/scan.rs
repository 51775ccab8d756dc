//! `cribble scan`

use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::scan::{self, Inputs, Options};

use super::options::{InputArgs, JudgeArgs, ReadArgs};
use super::output::OutputArgs;
use super::protect::protect_inputs;
use super::{INTERRUPTED, path_lists, progress, warn};

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// Scan nothing; print the groups of files that can be scanned apart, as JSON lines
    #[arg(long)]
    list_units: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    read: ReadArgs,
}

const AFTER_HELP: &str = "\
Exit status:
  1    an item is spam, phishing or malware (see --fail-on)
  2    otherwise, if anything could not be read in full
  0    otherwise
  130  stopped with Ctrl-C

Examples:
  cribble scan apps/
  cribble scan takeout.zip --output report.html
  cribble scan apps/ --indicators stalkerware.stix2 --format jsonl > results.jsonl
  cribble scan samples.zip --password infected --all";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (inputs, options, output) = (args.input.inputs()?, args.read.options(), args.output);
    if args.list_units {
        return list_units(&inputs, &options);
    }
    if let Some(file) = output.file() {
        let scanned = inputs.named.iter().chain(&inputs.listed).map(PathBuf::as_path);
        protect_inputs(file, scanned.chain(args.input.list()).chain(args.judge.files()))?;
    }
    let monitor = options.monitor.clone();
    let scanner = args.judge.scanner(options)?;
    progress::stop_on_interrupt(monitor.clone())?;

    let on_screen = output.is_on_screen();
    let summary = output.write(|report| {
        let mut written = anyhow::Ok(());
        let summary = progress::show(&monitor, |bar| {
            scanner.scan(&inputs, |record| {
                let mut write = || report.item(&record);
                written =
                    if on_screen && bar.length().is_some() { bar.suspend(write) } else { write() };
                if written.is_ok() { Continue(()) } else { Break(()) }
            })
        });
        written?;
        if summary.interrupted {
            report.cut_short();
        }
        Ok(summary)
    })?;

    if summary.interrupted {
        warn(format_args!("interrupted after {} items; the rest was not read", summary.found));
        return Ok(ExitCode::from(INTERRUPTED));
    }
    Ok(output.status(&summary))
}

fn list_units(inputs: &Inputs, options: &Options) -> anyhow::Result<ExitCode> {
    let mut lines = Vec::new();
    for unit in scan::units(inputs, options) {
        path_lists::write_unit(&mut lines, &unit)?;
    }
    io::stdout().write_all(&lines)?;
    Ok(ExitCode::SUCCESS)
}
