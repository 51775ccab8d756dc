//! Numbers as spreadsheets write them.

/// The mark before a number's fraction. The other one may group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark that a table uses. `1,234` fits both, so the cells that fit only one decide.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let vote = |cell| {
            i64::from(Self::Comma.read(cell).is_some())
                - i64::from(Self::Point.read(cell).is_some())
        };
        let for_comma: i64 = cells.filter(|cell| cell.contains(['.', ','])).map(vote).sum();
        if for_comma > 0 { Self::Comma } else { Self::Point }
    }

    /// The value of a cell that holds a finite number, a percentage or a truth value.
    pub fn read(self, cell: &str) -> Option<f32> {
        let is_any = |words: [&str; 2]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
        if is_any(["true", "yes"]) {
            Some(1.0)
        } else if is_any(["false", "no"]) {
            Some(0.0)
        } else if let Some(percentage) = cell.strip_suffix('%') {
            self.number(percentage.trim_end()).map(|number| number / 100.0)
        } else {
            self.number(cell)
        }
    }

    fn number(self, cell: &str) -> Option<f32> {
        if let Ok(plain) = cell.parse::<f32>()
            && (self == Self::Point || !cell.contains('.'))
        {
            return plain.is_finite().then_some(plain);
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = cell.replace('\u{2212}', "-");
        let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
        let groups: Vec<&str> = whole.split([other, ' ', '\'', '\u{a0}', '\u{202f}']).collect();
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
        {
            let leads = first.trim_start_matches(['-', '+']).parse::<u16>();
            let is_group = |group: &&str| group.len() == 3 && group.parse::<u16>().is_ok();
            if !(leads.is_ok_and(|lead| (1..1000).contains(&lead)) && rest.iter().all(is_group)) {
                return None;
            }
        }
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{}{point}{fraction}", groups.concat()).parse().ok().filter(|n: &f32| n.is_finite())
    }
}

/// Whether a cell is a number under either mark.
pub fn is_number(cell: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].iter().any(|mark| mark.read(cell.trim()).is_some())
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{self, Comma, Point};

    #[test]
    fn cells_that_fit_one_mark_decide_the_rest() {
        assert_eq!(DecimalMark::of(["1,234", "0,125"].into_iter()), Comma);
        assert_eq!(DecimalMark::of(["1,234", "2.5"].into_iter()), Point);
        assert_eq!(Comma.read("1.234,5"), Some(1234.5));
        assert_eq!(Point.read("-1,234.5"), Some(-1234.5));
        assert_eq!(Point.read("1e-3"), Some(0.001));
        assert_eq!([Point.read("1,23"), Point.read("inf"), Comma.read("1.5")], [None; 3]);
    }
}
