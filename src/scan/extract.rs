//! Fetches the bytes of one nested item.

use std::ops::ControlFlow::{self, Break, Continue};

use super::address::{self, AddressError, is_within};
use super::found::{Found, Payload};
use super::item::{Item, ItemFacts};
use super::options::Options;
use super::unpacker::{Scope, Unpacker};
use super::walk::{self, Inputs};
use crate::attachment::Cache;
use crate::blob::Blob;

/// The bytes at an address: a message, any attachment, or any entry of an archive.
pub fn extract(address: &str, options: &Options) -> Result<Blob, AddressError> {
    let sources = walk::walk(&Inputs::from_iter([address::file_of(address)?]));
    let mut search =
        Search { address, options, outcome: Err(AddressError::NoItem(address.into())) };
    for source in &sources {
        // The outcome tells how the search ended.
        let _ = Unpacker::file(source, options, Scope::BytesOf(address), &mut |found| {
            search.visit(found)
        });
    }
    search.outcome
}

struct Search<'a> {
    address: &'a str,
    options: &'a Options,
    outcome: Result<Blob, AddressError>,
}

impl Search<'_> {
    fn visit(&mut self, found: Found) -> ControlFlow<()> {
        if let Payload::Bytes(blob) = found.payload {
            self.outcome = Ok(blob);
            return Break(());
        }
        let on_the_way =
            Item::read(found).filter(|item| is_within(self.address, &item.place.address));
        let Some(mut item) = on_the_way else { return Continue(()) };
        if let ItemFacts::Unreadable = item.facts {
            let why = item.unread.swap_remove(0).why;
            self.outcome = Err(AddressError::Unreadable { address: item.place.address, why });
            return Continue(());
        }
        let unpacker = item.unpacker(self.options, Scope::BytesOf(self.address));
        item.unpack(&unpacker, &Cache::default(), &mut |found| self.visit(found))
    }
}
