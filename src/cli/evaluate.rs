//! `cribble evaluate`

mod plan;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::learn::{Threshold, Validation};
use crate::output::AtomicFile;
use crate::training;
use anyhow::Context;
use clap::ValueEnum;

use self::plan::PlanArgs;
use super::json_line;
use super::labelled::{Input, Loaded};
use super::pipeline::PipelineArgs;
use super::progress::show_fitting;

const EXAMPLES: &str = "\
Examples:
  cribble evaluate apk --benign good/ --malicious bad/ --split duplicates
  cribble evaluate mail --benign ham/ --malicious spam/ --select afsga:5 --learner knn
  cribble evaluate table cmc.data --label last --positive 2 --balance cil --repeats 5
  cribble evaluate table apps.csv --positive malware --learner ga-stack --holdout 0.3 -o stack.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    input: Input<Options>,
}

#[derive(clap::Args)]
struct Options {
    #[command(flatten)]
    plan: PlanArgs,
    /// Flag items above this probability, or `inner` for the best F1 on folds of the training part
    #[arg(long, value_name = "P", default_value = "0.5", value_parser = threshold)]
    threshold: Threshold,
    /// The report format [default: by the extension of --output, or else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write the report to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "table")]
    Text,
    Json,
    Html,
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    match text.parse() {
        Ok(probability @ 0.0..=1.0) => Ok(Threshold::Fixed(probability)),
        _ if text.eq_ignore_ascii_case("inner") => Ok(Threshold::InnerFolds),
        _ => Err("use a number from 0 to 1, or inner"),
    }
}

pub fn run(Args { input }: Args) -> anyhow::Result<ExitCode> {
    match &input.options().output {
        Some(output) => input.guard().check(output)?,
        None => input.guard().check_standard_output()?,
    }
    let is_grouped = matches!(&input, Input::Table { layout, .. } if layout.group.is_some());
    let Loaded { corpus, usual, options } = input.load()?;
    let report = show_fitting(|progress| {
        let (pipeline, fitting) =
            (options.pipeline.pipeline(usual), options.pipeline.fitting(progress));
        let validation = Validation { pipeline, fitting, threshold: options.threshold };
        training::evaluate(corpus.as_ref(), &options.plan.plan(is_grouped), &validation)
    })?;

    let by_extension = |path: &Path| Format::from_str(path.extension()?.to_str()?, true).ok();
    let text = match options.format.or_else(|| by_extension(options.output.as_ref()?)) {
        None | Some(Format::Text) => report.to_string().into(),
        Some(Format::Json) => json_line(&report)?,
        Some(Format::Html) => report.to_html()?.into(),
    };
    match &options.output {
        Some(path) => AtomicFile::write(path, &text).with_context(|| path.display().to_string())?,
        None => io::stdout().write_all(&text)?,
    }
    Ok(ExitCode::SUCCESS)
}
