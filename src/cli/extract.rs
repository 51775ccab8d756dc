//! `cribble extract`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::output::AtomicFile;
use crate::scan;
use anyhow::{Context, bail};

use super::guard::Guard;
use super::options::{ReadArgs, at_address};
use super::signals;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The item's address, as `cribble scan` prints it
    address: String,
    /// The file to write, or - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

const EXAMPLES: &str = "\
Examples:
  cribble extract 'inbox.mbox!12' -o message.eml
  cribble extract 'inbox.mbox!12!invoice.zip!app.apk' -o app.apk";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let options = args.read.options();
    let item = at_address(&args.address, |address| {
        let guard = Guard::default().reading([scan::file_of(address)?]);
        match args.output.to_str() {
            Some("-") => guard.check_standard_output()?,
            _ => guard.check_not_input(&args.output)?,
        }
        Ok(scan::extract(address, &options)?)
    })?;
    let mut content = item.reader();
    if args.output == Path::new("-") {
        if io::stdout().is_terminal() {
            bail!(
                "not writing raw content to a terminal, where its escape sequences would run; use a file or a pipe"
            );
        }
        io::copy(&mut content, &mut io::stdout().lock()).context("standard output")?;
    } else {
        let mut write = || {
            signals::watch()?;
            let mut file = AtomicFile::create(&args.output)?;
            io::copy(&mut content, &mut file)?;
            file.commit()
        };
        write().with_context(|| args.output.display().to_string())?;
    }
    Ok(ExitCode::SUCCESS)
}
