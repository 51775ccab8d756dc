//! The calls and string constants of a chosen part of an app's code, each with a class that uses it.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::bytecode::{Use, Walker};
use super::dex::Dex;
use super::libraries::{Ownership, TELLING_CALLS};
use super::{Code, class_name, descriptor, reference};

/// How many calls away from a component a class still counts as working for it.
const REACH: usize = 2;

/// Within one DEX file, the first class seen to use each method and each string.
#[derive(Debug, Default)]
struct Users {
    of_method: HashMap<u16, u32>,
    of_string: HashMap<u32, u32>,
}

impl Users {
    fn note(&mut self, used: Use, user: u32) {
        match used {
            Use::Call(method) => _ = self.of_method.entry(method).or_insert(user),
            Use::String(string) => _ = self.of_string.entry(string).or_insert(user),
            Use::Type(_) | Use::End => {}
        }
    }

    fn of_classes(dex: &Dex, is_wanted: impl Fn(&[u8]) -> bool) -> Self {
        let (mut users, mut walker) = (Self::default(), Walker::new(dex));
        for class in dex.classes().filter(|class| is_wanted(dex.descriptor(class.type_id))) {
            walker.class(class, &mut |used| users.note(used, class.type_id));
        }
        users
    }
}

/// Which classes of one DEX file have been walked.
#[derive(Debug, Default)]
struct FileUsage {
    chosen: OnceLock<Users>,
    /// The classes under a library's name, walked only for [`TELLING_CALLS`].
    others: OnceLock<Users>,
}

/// What one part of the code uses.
#[derive(Debug)]
pub(crate) struct Usage {
    files: Vec<FileUsage>,
    /// Present when the part is "the app's own code", whose files are walked only on demand.
    ownership: Option<Ownership>,
}

impl Usage {
    /// The app's own classes.
    pub(in crate::apk) fn own(code: &Code, ownership: Ownership) -> Self {
        let files = code.files.iter().map(|_| FileUsage::default()).collect();
        Self { files, ownership: Some(ownership) }
    }

    /// These classes, their ancestors, and the app's own classes within [`REACH`] calls of them.
    pub(in crate::apk) fn near<'a>(
        code: &Code,
        ownership: &Ownership,
        classes: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut files: Vec<_> =
            code.files.iter().map(|dex| (Walker::new(dex), Users::default())).collect();
        let roots: Vec<String> = classes.map(descriptor).collect();
        let mut wave: Vec<&[u8]> = roots.iter().map(String::as_bytes).collect();
        let mut seen = HashSet::default();
        for _ in 0..=REACH {
            let mut called = Vec::new();
            while let Some(name) = wave.pop() {
                let is_new = ownership.is_own(name) && seen.insert(name);
                let Some((file, class)) = is_new.then(|| code.definition(name)).flatten() else {
                    continue;
                };
                let (dex, (walker, users)) = (&code.files[file], &mut files[file]);
                wave.push(dex.descriptor(class.superclass));
                walker.class(class, &mut |used| {
                    if let Use::Call(id) = used
                        && !users.of_method.contains_key(&id)
                    {
                        called.extend(dex.method(id).map(|method| dex.descriptor(method.owner)));
                    }
                    users.note(used, class.type_id);
                });
            }
            wave = called;
        }
        let file =
            |(_, users): (_, Users)| FileUsage { chosen: users.into(), ..FileUsage::default() };
        Self { files: files.into_iter().map(file).collect(), ownership: None }
    }

    fn chosen(&self, code: &Code, file: usize) -> &Users {
        let is_own =
            |class: &[u8]| self.ownership.as_ref().is_some_and(|owner| owner.is_own(class));
        self.files[file].chosen.get_or_init(|| Users::of_classes(&code.files[file], is_own))
    }

    fn others(&self, code: &Code, file: usize) -> Option<&Users> {
        let ownership = self.ownership.as_ref()?;
        let walk = || Users::of_classes(&code.files[file], |class| !ownership.is_own(class));
        Some(self.files[file].others.get_or_init(walk))
    }

    /// A class that calls this `Lclass;->method`, directly or through a subclass.
    pub fn caller(&self, code: &Code, reference: &str) -> Option<String> {
        let is_telling = TELLING_CALLS.contains(&reference);
        // A file is walked only once its tables show that the call may be there.
        code.methods_for(reference).iter().find_map(|&(file, id)| {
            let file = usize::from(file);
            let own = self.chosen(code, file).of_method.get(&id);
            let other = || is_telling.then(|| self.others(code, file)?.of_method.get(&id))?;
            Some(class_name(code.files[file].descriptor(*own.or_else(other)?)))
        })
    }

    /// Passes on every call, under each owner that [`Usage::caller`] would find it by.
    pub fn calls(&self, code: &Code, visit: &mut dyn FnMut(&[u8])) {
        for (file, dex) in code.files.iter().enumerate() {
            let called = &self.chosen(code, file).of_method;
            for (method, _) in
                dex.methods().zip(0..=u16::MAX).filter(|(_, id)| called.contains_key(id))
            {
                for owner in code.owners(dex, method) {
                    visit(reference(owner, dex.name(method.name)).as_bytes());
                }
            }
        }
        let is_made = |call: &&&str| self.ownership.is_some() && self.caller(code, call).is_some();
        TELLING_CALLS.iter().filter(is_made).for_each(|call| visit(call.as_bytes()));
    }

    /// Every string constant with the descriptor of a class that loads it, in a fixed order.
    pub fn strings<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        code.files.iter().enumerate().flat_map(move |(file, dex)| {
            let mut loaded: Vec<_> = self.chosen(code, file).of_string.iter().collect();
            loaded.sort_unstable();
            loaded.into_iter().map(|(&index, &user)| (dex.string(index), dex.descriptor(user)))
        })
    }

    /// A class that loads exactly this string.
    pub fn loader(&self, code: &Code, text: &str) -> Option<String> {
        if !text.is_ascii() {
            let found = self.strings(code).find(|(string, _)| *string == text.as_bytes());
            return found.map(|(_, user)| class_name(user));
        }
        code.files.iter().enumerate().find_map(|(file, dex)| {
            let index = dex.find_string(text.as_bytes())?;
            Some(class_name(dex.descriptor(*self.chosen(code, file).of_string.get(&index)?)))
        })
    }
}
