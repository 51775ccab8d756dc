//! `cribble completions`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The shell to write for
    #[arg(ignore_case = true)]
    shell: Shell,
}

const AFTER_HELP: &str = "\
Examples:
  cribble completions bash > ~/.local/share/bash-completion/completions/cribble
  cribble completions fish > ~/.config/fish/completions/cribble.fish";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "cribble", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
