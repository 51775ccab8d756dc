//! When an indicator lapses, as feeds and spreadsheets write it.

use jiff::civil::{Date, date};
use jiff::{Timestamp, ToSpan};

use super::reading::{Omission, Reading};

/// With every separator made a space.
const DATE_FORMS: [&str; 7] =
    ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"];
const SPREADSHEET_DAY_ZERO: Date = date(1899, 12, 30);

/// A date without a time lasts to the end of that day, in UTC. One that can be read two ways, such
/// as 01/02/2026, counts only if both give the same answer.
pub fn has_expired(expiry: &str, reading: &mut Reading) -> bool {
    if let Some(end) = instant(expiry) {
        return end <= reading.now;
    }
    let today = jiff::tz::Offset::UTC.to_datetime(reading.now).date();
    let mut answers: Vec<bool> = days(expiry).into_iter().map(|day| day < today).collect();
    answers.dedup();
    if answers.len() != 1 {
        reading.leave_out(Omission::Expiry, expiry);
    }
    answers == [true]
}

fn instant(text: &str) -> Option<Timestamp> {
    let unix_time = || Timestamp::from_second(text.parse().ok().filter(|_| text.len() == 10)?).ok();
    text.parse().ok().or_else(unix_time)
}

/// Every day that a text can stand for.
fn days(text: &str) -> Vec<Date> {
    let whole = text.split_once('.').filter(|(whole, _)| whole.len() == 5).map_or(text, |it| it.0);
    if let Some(serial) = whole.parse::<i32>().ok().filter(|_| whole.len() == 5) {
        return SPREADSHEET_DAY_ZERO.checked_add(serial.days()).into_iter().collect();
    }
    let parts = text.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty());
    let spaced = parts.take(3).collect::<Vec<_>>().join(" ");
    let forms = DATE_FORMS.iter().map(|form| Date::strptime(form, &spaced));
    // A year of two digits would be read as one in the first century.
    forms.chain([text.parse()]).flatten().filter(|day| day.year() >= 1970).collect()
}
