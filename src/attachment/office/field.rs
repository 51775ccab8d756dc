//! Word's field codes and Excel's formulas, which can link, fetch and start programs.

use super::{DDE, Document, Reference};

/// Word itself refuses to nest fields deeper than twenty.
const DEEPEST: usize = 32;

/// The fields that are open at one point of the text, outermost first.
#[derive(Default)]
pub(super) struct Fields {
    open: Vec<Field>,
}

#[derive(Default)]
struct Field {
    code: String,
    /// Where the text that the field shows starts, once the code has ended.
    result: Option<usize>,
}

impl Fields {
    pub fn begin(&mut self) {
        if self.open.len() < DEEPEST {
            self.open.push(Field::default());
        }
    }

    /// The code that is being written, if text now belongs to one.
    pub fn code(&mut self) -> Option<&mut String> {
        self.open.last_mut().filter(|field| field.result.is_none()).map(|field| &mut field.code)
    }

    /// `text` is all that the document has shown so far.
    pub fn separate(&mut self, text: &str) {
        if let Some(field) = self.open.last_mut() {
            field.result = Some(text.len());
        }
    }

    pub fn end(&mut self, text: &str, document: &mut Document) {
        if let Some(Field { code, result }) = self.open.pop() {
            read_code(&code, result.map_or("", |start| shown(text, start)), document);
        }
    }

    pub fn end_all(&mut self, text: &str, document: &mut Document) {
        while !self.open.is_empty() {
            self.end(text, document);
        }
    }
}

/// As much of the text from `start` on as a link's label needs.
pub(super) fn shown(text: &str, start: usize) -> &str {
    const LONGEST: usize = 512;
    &text[start..text.floor_char_boundary(start + LONGEST)]
}

/// Reads a field code such as `HYPERLINK "target" \l "anchor"` (ECMA-376 part 1, 17.16).
pub(super) fn read_code(code: &str, shown: &str, document: &mut Document) {
    // Every second piece lies between quotes.
    let pieces = code.split('"').enumerate();
    let mut words = pieces.flat_map(|(index, piece)| {
        piece
            .split(move |it: char| index % 2 == 0 && it.is_whitespace())
            .filter(|it| !it.is_empty())
    });
    let reference = match words.next().unwrap_or_default().to_ascii_uppercase().as_str() {
        "DDE" | "DDEAUTO" => {
            document.found.add_trait(DDE);
            return document.found.with_links("DDE", |links| links.add_bare(code));
        }
        "HYPERLINK" | "INCLUDEPICTURE" | "IMPORT" => Reference::Link,
        "INCLUDETEXT" | "INCLUDE" | "LINK" => Reference::Object,
        _ => return,
    };
    let words: Vec<_> = words.take(16).collect();
    let anchor = words.iter().skip_while(|&&word| word != "\\l").nth(1);
    for (index, word) in words.iter().enumerate() {
        // What follows these switches is an anchor, a tip or a frame.
        if index == 0 || !matches!(words[index - 1], "\\l" | "\\o" | "\\t") {
            let mut target = word.replace("\\\\", "\\");
            target.extend(anchor.into_iter().flat_map(|anchor| ["#", anchor]));
            if reference == Reference::Link || target.contains(['/', '\\']) {
                document.add_reference(reference, &target, shown);
            }
        }
    }
}

/// Finds the addresses in a formula, such as those of `HYPERLINK` and `WEBSERVICE`, and DDE.
pub(super) fn read_formula(formula: &str, document: &mut Document) {
    if !formula.contains(['"', '|']) {
        return;
    }
    let joined = formula.replace("\"&\"", "").replace("\" & \"", "");
    for (index, piece) in joined.split('"').enumerate() {
        if index % 2 == 1 {
            document.add_reference(Reference::Link, piece, "");
        } else if is_dde(piece) || piece.ends_with("DDE(") {
            document.found.add_trait(DDE);
        }
    }
}

/// Whether a formula has the form `program|'topic'!item`.
pub(in crate::attachment) fn is_dde(formula: &str) -> bool {
    formula.split_once('|').is_some_and(|(program, rest)| {
        program.ends_with(|last: char| last.is_ascii_alphanumeric())
            && !program.contains(['\'', '['])
            && rest.trim_start().starts_with('\'')
            && rest.contains("'!")
    })
}
