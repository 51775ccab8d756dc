//! The options that say what the columns of a table are for.

use crate::training::table::Layout;

#[derive(clap::Args)]
pub struct LayoutArgs {
    /// The column that holds the class: a name, a number counted from 1, `first` or `last`
    #[arg(long, value_name = "COLUMN", default_value = "label")]
    label: String,
    /// The class to detect; every other value is negative
    #[arg(long, value_name = "VALUE", required = true)]
    positive: Vec<String>,
    /// Use only these columns: names, numbers, patterns with *, or permissions, intents or apis
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave out these columns, such as identifiers and columns that give the label away
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Rows with one value in this column, such as versions of a package, count as duplicates
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// The column that names each row's source [default: the file]
    #[arg(long, value_name = "COLUMN")]
    source: Option<String>,
    /// The column that dates each row, year first
    #[arg(long, value_name = "COLUMN")]
    date: Option<String>,
}

impl From<LayoutArgs> for Layout {
    fn from(args: LayoutArgs) -> Self {
        let LayoutArgs { label, positive, columns, ignore, group, source, date } = args;
        Self { label, positive, columns, ignore, group, source, date }
    }
}
