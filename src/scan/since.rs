//! Leaves out the messages that are known to be older than a given time.

use std::str::FromStr;

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::Offset;
use jiff::{Timestamp, civil};

use super::found::{Found, Payload};
use crate::container::{self, guarded};
use crate::mail::encoding;
use crate::mail::header::{self, Field, Headers};

static MAIL_DATES: DateTimeParser = DateTimeParser::new().relaxed_weekday(true);

/// The time from which messages are judged. Older ones still give context.
#[derive(Debug, Clone, Copy)]
pub struct Since(Timestamp);

/// Text that is no date, or could be two.
#[derive(Debug, thiserror::Error)]
#[error("write the year first, as in 2026-03-01 or 2026-03-01T09:00+01:00")]
pub struct NotADate;

impl FromStr for Since {
    type Err = NotADate;

    /// A time without an offset is in UTC.
    fn from_str(written: &str) -> Result<Self, NotADate> {
        let written = written.trim();
        let in_utc = |time: civil::DateTime| Offset::UTC.to_timestamp(time).ok();
        let day = |layout: &&str| {
            civil::Date::strptime(layout, written).ok().filter(|it| it.year() >= 1970)
        };
        let layouts = [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%d %b %Y",
            "%d %B %Y",
            "%d-%b-%Y",
            "%b %d, %Y",
            "%B %d, %Y",
        ];
        (written.parse().ok())
            .or_else(|| in_utc(written.parse().ok()?))
            .or_else(|| MAIL_DATES.parse_timestamp(written).ok())
            .or_else(|| in_utc(layouts.iter().find_map(day)?.into()))
            .map(Self)
            .ok_or(NotADate)
    }
}

impl Since {
    /// Whether this is a message that is known to be older. One that is damaged is not.
    pub(super) fn leaves_out(self, found: &Found) -> bool {
        let Payload::Message { format, stored, .. } = &found.payload else { return false };
        let latest = || {
            let raw = container::to_mime_headers(*format, stored.bytes().ok()?).ok()?.mime;
            let converted = header::with_line_feeds(&raw);
            latest_time(&Headers::of_message(converted.as_deref().unwrap_or(&raw)))
        };
        found.unread.is_empty() && guarded(latest).ok().flatten().is_some_and(|time| time < self.0)
    }
}

/// The latest time at which a message may have arrived, unless only its sender says.
fn latest_time(headers: &Headers<'_>) -> Option<Timestamp> {
    let parse = |written: &[u8]| MAIL_DATES.parse_timestamp(encoding::unfold(written).trim()).ok();
    let date = headers.first(Field::Date).and_then(parse);
    let Some(last_hop) = headers.first(Field::Received) else {
        // What no server delivered is the owner's own.
        let delivery = [Field::DeliveredTo, Field::ReturnPath, Field::AuthenticationResults];
        return date.filter(|_| !delivery.into_iter().any(|field| headers.has(field)));
    };
    let stamp = parse(last_hop.rsplit(|&byte| byte == b';').next()?)?;
    Some(date.map_or(stamp, |date| date.max(stamp)))
}
