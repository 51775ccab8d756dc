//! A table that holds each distinct text once.

use std::rc::Rc;

use foldhash::HashMap;
use serde::Serialize;

use crate::report::text::{inert, printable};

/// An index into [`Texts`].
pub type Text = usize;

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Texts {
    all: Vec<Rc<str>>,
    #[serde(skip)]
    known: HashMap<Rc<str>, Text>,
    #[serde(skip)]
    bytes: usize,
}

impl Texts {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn add(&mut self, text: &str) -> Text {
        self.store(&inert(text))
    }

    pub fn add_all(&mut self, texts: &[String]) -> Vec<Text> {
        texts.iter().map(|text| self.add(text)).collect()
    }

    /// An item's address is not defanged, so that it can be copied into `cribble explain`.
    pub fn add_address(&mut self, address: &str) -> Text {
        self.store(&printable(address))
    }

    fn store(&mut self, text: &str) -> Text {
        if let Some(&known) = self.known.get(text) {
            return known;
        }
        let index = self.all.len();
        self.bytes += text.len();
        let text = Rc::<str>::from(text);
        self.all.push(text.clone());
        self.known.insert(text, index);
        index
    }
}
