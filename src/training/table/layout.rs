//! What the user says about a table.

/// What the columns of a table are for. A column is given by its name in any letter case, by its
/// number counted from 1, or as `first` or `last`.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    /// The column that holds the class: a name, a number counted from 1, `first` or `last`.
    pub label: String,
    /// The class to detect; every other value is negative.
    pub positive: Vec<String>,
    /// Use only these columns: names, numbers, patterns with *, or permissions, intents or apis.
    pub columns: Vec<String>,
    /// Leave out these columns, such as identifiers and columns that give the label away.
    pub ignore: Vec<String>,
    /// Rows with one value in this column, such as versions of a package, count as duplicates.
    pub group: Option<String>,
    /// The column that names each row's source, which is otherwise the file.
    pub source: Option<String>,
    /// The column that dates each row, year first.
    pub date: Option<String>,
}

impl Layout {
    /// Whether the positive class is the harmless one, as in the CIL paper.
    pub(super) fn detects_benign(&self) -> bool {
        let harmless = ["benign", "b", "goodware", "clean", "0", "false"];
        self.positive.iter().any(|class| harmless.contains(&class.to_lowercase().as_str()))
    }
}
