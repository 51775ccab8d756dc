//! Splits a page's content into instructions.
//!
//! To tell where an inline picture ends, hayro parses what follows each `EI`, pictures included,
//! which takes exponential time. It is therefore never shown much more than the next `EI`.

use hayro_syntax::content::{Instruction, UntypedIter};
use hayro_syntax::object::Object;
use memchr::memmem;

use crate::container::Budget;
use crate::limits::{LimitExceeded, PDF_CONTENT};

/// hayro reports an operand that it cannot parse as the end, so the true end is marked.
const END: &[u8] = b"EndOfContent";

/// How often in a row reading goes on after such an operand.
const RETRIES: usize = 4;

/// `EI` without a space before it is more likely a picture's data. So many are passed over.
const DOUBTFUL_ENDS: usize = 3;

/// What starting to parse costs, in bytes of content.
const START_COST: u64 = 64;

/// Whether all of the content could be parsed.
pub(super) fn follow(
    mut content: Vec<u8>,
    budget: &Budget,
    mut step: impl FnMut(&Instruction) -> Result<(), LimitExceeded>,
) -> Result<bool, LimitExceeded> {
    content.extend_from_slice(END);
    let is_space = |at: usize| content[at] == 0 || content[at].is_ascii_whitespace();
    let mut doubtful = 0;
    let ends = memmem::find_iter(&content, "EI").filter(|&at| is_space(at + 2)).filter(|&at| {
        doubtful =
            if is_space(at.saturating_sub(1)) { 0 } else { (doubtful + 1) % (DOUBTFUL_ENDS + 1) };
        doubtful == 0
    });
    // An `EI` in a string cuts an instruction short, and the next piece starts with it again.
    let mut done = 0;
    for end in ends.map(|at| at + "EI ".len()).chain([content.len()]) {
        budget.spend(PDF_CONTENT, START_COST + (end - done) as u64)?;
        let (mut instructions, mut failures) = (UntypedIter::new(&content[done..end]), 0);
        while failures < RETRIES {
            let Some(instruction) = instructions.next() else {
                failures += 1;
                continue;
            };
            if **instruction.operator == *END {
                return Ok(true);
            }
            if let Some(after) = end_of(&instruction, &content) {
                (done, failures) = (after, 0);
                step(&instruction)?;
            }
        }
    }
    Ok(false)
}

/// `None` for an operator with escapes, which viewers do not know.
fn end_of(instruction: &Instruction, content: &[u8]) -> Option<usize> {
    let after = |part: &[u8]| Some(content.element_offset(part.last()?)? + 1);
    if **instruction.operator == *b"BI"
        && let Some(Object::Stream(picture)) = instruction.operands().last()
    {
        return Some(after(&picture.raw_data())? + "EI".len());
    }
    after(instruction.operator)
}
