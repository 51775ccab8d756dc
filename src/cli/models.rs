//! `cribble models`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::model::{Card, Model, Models};

use super::json_line;

#[derive(clap::Args)]
pub struct Args {
    /// Describe these model files in place of the embedded models
    #[arg(value_name = "MODEL")]
    files: Vec<PathBuf>,
    /// The output format
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let cards: Vec<Card> = if args.files.is_empty() {
        Models::embedded_cards()?
    } else {
        args.files
            .iter()
            .map(|path| Model::open(path).map(|model| model.card))
            .collect::<Result<_, _>>()?
    };
    let text = match args.format {
        Format::Text => cards.iter().map(Card::to_string).collect::<Vec<_>>().join("\n").into(),
        Format::Json => json_line(&cards)?,
    };
    io::stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}
