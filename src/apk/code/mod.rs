//! An app's Dalvik code: what it refers to, and which part of it makes a call.

mod bytecode;
mod dex;
mod icon;
mod libraries;
mod usage;

use std::sync::OnceLock;

use bytes::Bytes;
use foldhash::HashMap;

pub(super) use dex::{Dex, decode_mutf8, is_dex};
pub(super) use libraries::Ownership;
pub(super) use usage::Usage;

use crate::limits::{self, LimitExceeded};

const API_PREFIXES: [&[u8]; 3] = [b"Landroid/", b"Ljava/", b"Ljavax/"];

/// A class and the number of the file that defines it.
type Definition = (usize, dex::Class);

/// All DEX files of an app and its splits, in the order that Android searches them.
#[derive(Debug, Default)]
pub(super) struct Code {
    files: Vec<Dex>,
    /// The length of all API references as text.
    api_bytes: u64,
    definitions: OnceLock<HashMap<Bytes, Definition>>,
}

impl Code {
    pub fn add(&mut self, files: Vec<Dex>) -> Result<(), LimitExceeded> {
        limits::DEX_FILES.check((self.files.len() + files.len()) as u64)?;
        let lengths =
            files.iter().flat_map(api_methods).map(|(owner, name)| owner.len() + name.len());
        let api_bytes = self.api_bytes + lengths.sum::<usize>() as u64;
        limits::API_REFERENCES.check(api_bytes)?;
        self.api_bytes = api_bytes;
        self.files.extend(files);
        self.definitions.take();
        Ok(())
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Every `Lclass;->method` under `android/`, `java/` and `javax/`, sorted and distinct.
    pub fn api_refs(&self) -> Vec<String> {
        let mut methods: Vec<_> = self.files.iter().flat_map(api_methods).collect();
        // Each file's part is already in order, which a stable sort makes use of.
        methods.sort();
        methods.dedup();
        methods.into_iter().map(|(owner, name)| reference(owner, name)).collect()
    }

    /// Passes on every method reference, whoever owns the method.
    pub fn references(&self, visit: &mut dyn FnMut(&[u8])) {
        for dex in &self.files {
            for method in dex.methods() {
                visit(reference(dex.descriptor(method.owner), dex.name(method.name)).as_bytes());
            }
        }
    }

    /// Whether any method table lists this `Lclass;->method`.
    pub fn refers_to(&self, reference: &str) -> bool {
        reference.split_once("->").is_some_and(|(owner, name)| {
            self.files.iter().any(|dex| dex.refers_to(owner.as_bytes(), name.as_bytes()))
        })
    }

    pub fn strings(&self) -> impl Iterator<Item = &[u8]> {
        let files = Dex::with_own_strings(&self.files);
        files.flat_map(|dex| (0..dex.string_count()).map(|index| dex.string(index)))
    }

    pub fn has_string(&self, text: &str) -> bool {
        if text.is_ascii() {
            self.files.iter().any(|dex| dex.find_string(text.as_bytes()).is_some())
        } else {
            self.strings().any(|string| string == text.as_bytes())
        }
    }

    /// The descriptor of every type that is defined or mentioned.
    pub fn types(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().flat_map(|dex| (0..dex.type_count()).map(|id| dex.descriptor(id)))
    }

    pub fn mentions(&self, descriptor: &str) -> bool {
        self.files.iter().any(|dex| dex.find_type(descriptor.as_bytes()).is_some())
    }

    /// Whether a class, named as in a manifest, is defined.
    pub fn defines(&self, class: &str) -> bool {
        self.definition(descriptor(class).as_bytes()).is_some()
    }

    fn definition(&self, descriptor: &[u8]) -> Option<Definition> {
        let index = || {
            let mut definitions = HashMap::default();
            definitions.reserve(self.files.iter().map(|dex| dex.classes().count()).sum());
            for (file, dex) in self.files.iter().enumerate() {
                for class in dex.classes() {
                    let name = dex.data.slice_ref(dex.descriptor(class.type_id));
                    definitions.entry(name).or_insert((file, class));
                }
            }
            definitions
        };
        self.definitions.get_or_init(index).get(descriptor).copied()
    }
}

/// The owner and name of each method of the platform's namespaces.
fn api_methods(dex: &Dex) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut last = (u32::MAX, None);
    dex.methods().filter_map(move |method| {
        if last.0 != method.owner {
            let owner = dex.descriptor(method.owner);
            let is_api = API_PREFIXES.iter().any(|prefix| owner.starts_with(prefix));
            last = (method.owner, is_api.then_some(owner));
        }
        Some((last.1?, dex.name(method.name)))
    })
}

fn reference(owner: &[u8], name: &[u8]) -> String {
    [&decode_mutf8(owner), "->", &decode_mutf8(name)].concat()
}

/// From `com.example.Main` to `Lcom/example/Main;`.
fn descriptor(class: &str) -> String {
    format!("L{};", class.replace('.', "/"))
}

/// From `Lcom/example/Main;` to `com.example.Main`.
fn class_name(descriptor: &[u8]) -> String {
    let name = descriptor.strip_prefix(b"L").and_then(|name| name.strip_suffix(b";"));
    decode_mutf8(name.unwrap_or(descriptor)).replace('/', ".")
}
