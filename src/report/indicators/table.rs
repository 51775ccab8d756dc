//! Indicators as CSV.

use std::io::{self, Write};

use super::Indicator;
use crate::report::csv::{cell, write_row};
use crate::report::text::{inert, printable};

pub(in crate::report) fn write(out: &mut dyn Write, indicators: &[Indicator]) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    write_row(&mut writer, ["indicator", "type", "verdict", "items", "example", "place"])?;
    for Indicator { kind, value, seen } in indicators {
        let [value, example, place] =
            [printable(value), inert(&seen.example), inert(&seen.place)].map(|it| cell(&it));
        let items = seen.items.to_string();
        write_row(&mut writer, [&value, kind.name(), seen.worst.name(), &items, &example, &place])?;
    }
    writer.flush()
}
