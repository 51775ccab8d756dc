//! `cribble history`

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::options::{InputArgs, ReadArgs};
use super::{TROUBLE, progress, signals, warn};
use crate::evidence::mail::HistoryDraft;
use crate::output::AtomicFile;
use crate::scan;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The history to make, or to extend if it exists
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

const AFTER_HELP: &str = "\
All paths count as one mailbox. Include the sent mail, which shows whom the owner writes to.
A message that the history already holds is not counted again.

Exit status:
  0  every message was read
  2  some could not be read, and the rest are saved; or the command failed

Examples:
  cribble history takeout.zip -o mail.history
  cribble scan new.eml --history mail.history";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (inputs, options, path) = (args.input.inputs()?, args.read.options(), &args.output);
    let name = || path.display().to_string();
    args.input.guard(&inputs).check_not_input(path)?;
    // This refuses to replace anything but a history.
    let mut history = HistoryDraft::open(path)?;
    signals::watch()?;
    let mut file = create_private(path).with_context(name)?;

    let (before, mut is_whole) = (history.messages(), true);
    let read = progress::show(&options.monitor, |bar| {
        scan::remember(&inputs, &options, &mut history, |unread| {
            is_whole = false;
            bar.suspend(|| warn(format_args!("{}: {}", unread.what, unread.why)));
        })
    })?;
    ensure!(read > 0, "no message was found, so {} is not written", name());
    let held = history.messages();
    history.write(&mut file)?;
    file.commit().with_context(name)?;
    warn(format_args!("{}: messages read {read}, new {}, held {held}", name(), held - before));
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::from(TROUBLE) })
}

/// A new history is its owner's alone, as a mailbox is. An extended one keeps its permissions.
fn create_private(path: &Path) -> io::Result<AtomicFile> {
    let file = AtomicFile::create(path)?;
    #[cfg(unix)]
    if !path.exists() {
        use std::os::unix::fs::PermissionsExt;
        file.handle()?.set_permissions(std::fs::Permissions::from_mode(0o600))?;
    }
    Ok(file)
}
