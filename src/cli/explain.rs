//! `cribble explain`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::record::Summary;
use crate::report::{self, Format};

use super::guard::Guard;
use super::options::{JudgeArgs, ReadArgs, at_address};
use super::output::screen_options;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A file, or an item inside one, as `cribble scan` lists it
    address: String,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    read: ReadArgs,
}

const AFTER_HELP: &str = "\
Give the same options as to `cribble scan`, to get the same verdict.

Examples:
  cribble explain apps/tracker.apk
  cribble explain 'inbox.mbox!12'                       message 12
  cribble explain 'inbox.mbox!12!invoice.zip!app.apk'   an app attached to it";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let file = crate::scan::file_of(&args.address).ok();
    args.judge.add_to(Guard::default().reading(file)).check_standard_output()?;
    let scanner = args.judge.scanner(args.read.options())?;
    let (address, records) = at_address(&args.address, |address| {
        Ok((address.to_owned(), scanner.scan_address(address)?))
    })?;

    let mut out = BufWriter::new(io::stdout().lock());
    match records.split_first() {
        Some((record, inside)) if record.path == address => {
            report::explain(&mut out, record, inside, screen_options())?;
        }
        // A mailbox or archive has no verdict of its own, so list what it holds.
        _ => {
            let options = report::Options { all: true, ..screen_options() };
            let mut table = report::renderer(Format::Table, Box::new(&mut out), options)?;
            let mut summary = Summary::default();
            for record in &records {
                summary.count(record);
                table.item(record)?;
            }
            table.finish(&summary)?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
