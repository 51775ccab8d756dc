//! `cribble filter`

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::process::ExitCode;

use bytes::Bytes;
use clap::CommandFactory;

use super::options::{JudgeArgs, ReadArgs};
use super::{Cli, warn};
use crate::container::guarded;
use crate::report::{Stamp, envelope_length};

/// `EX_TEMPFAIL`, on which a mail server keeps the message and tries again.
const TRY_AGAIN: u8 = 75;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    read: ReadArgs,
}

const AFTER_HELP: &str = "\
Adds X-Cribble-Verdict, X-Cribble-Score and X-Cribble-Reason, and removes any X-Cribble header that
the message came with. If it cannot be scanned, as after a mistake in an option, a rule file or a
list, it is still written, with the verdict unknown.

Exit status:
  0   the message was written, whatever its verdict
  75  it could not be read or written; deliver the original, or try again

Example:
  cribble filter --indicators blocked.txt < in.eml > out.eml";

pub fn run(args: Args) -> ExitCode {
    pass_on(|message| {
        anyhow::ensure!(!message.trim_ascii().is_empty(), "standard input holds no message");
        let scanner = args.judge.scanner(args.read.options())?;
        let records = scanner.scan_message(message);
        records.first().map(Stamp::of).ok_or_else(|| anyhow::anyhow!("the scan was stopped"))
    })
}

/// Whether a command line that does not parse was meant to filter a message that is waiting.
pub fn was_meant() -> bool {
    let cli = Cli::command();
    let command = std::env::args_os().skip(1).find(|it| cli.find_subcommand(it).is_some());
    command.is_some_and(|name| name == "filter") && !io::stdin().is_terminal()
}

pub fn run_despite(error: &clap::Error) -> ExitCode {
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
    pass_on(|_| anyhow::bail!("{cause}"))
}

/// A failure to judge still exits with 0. Otherwise the original would be delivered, with any
/// verdict that its sender wrote.
fn pass_on(judge: impl FnOnce(Bytes) -> anyhow::Result<Stamp>) -> ExitCode {
    let mut message = Vec::new();
    if let Err(error) = io::stdin().read_to_end(&mut message) {
        warn(format_args!("standard input: {error}"));
        return ExitCode::from(TRY_AGAIN);
    }
    let message = Bytes::from(message);
    let judged = guarded(|| judge(message.slice(envelope_length(&message)..)));
    let stamp = judged.unwrap_or_else(|panic| Err(panic.into())).unwrap_or_else(|error| {
        warn(format_args!("{error:#}"));
        // The cause may quote files on the server, and headers travel on when mail is forwarded.
        Stamp::not_scanned("cribble filter failed; its standard error says why")
    });
    let mut out = BufWriter::new(io::stdout().lock());
    match stamp.write_on(&message, &mut out).and_then(|()| out.flush()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            warn(format_args!("standard output: {error}"));
            ExitCode::from(TRY_AGAIN)
        }
    }
}
