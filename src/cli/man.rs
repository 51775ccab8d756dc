//! `cribble man`

use std::io;
use std::process::ExitCode;

use anyhow::Context;
use clap::CommandFactory;
use clap_mangen::Man;

use super::Cli;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The command to describe [default: the program]
    command: Option<String>,
}

const AFTER_HELP: &str = "\
Examples:
  cribble man > ~/.local/share/man/man1/cribble.1
  cribble man scan | man -l -";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let command = match &args.command {
        Some(name) => program
            .find_subcommand(name)
            .with_context(|| format!("{name}: no such command; `cribble --help` lists them"))?,
        None => &program,
    };
    let source = concat!("cribble ", env!("CARGO_PKG_VERSION"));
    Man::new(command.clone()).source(source).render(&mut io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
