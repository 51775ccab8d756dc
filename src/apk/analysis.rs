//! What an app's manifest and code say together. Each answer is worked out on first use.

use std::sync::OnceLock;

use super::code::{Ownership, Usage};
use super::manifest::{Component, ComponentRole};
use super::{ApkFacts, packers};

/// The roles that no bundled library fills.
const OWN_ROLES: [ComponentRole; 5] = [
    ComponentRole::Launcher,
    ComponentRole::SmsReceiver,
    ComponentRole::Accessibility,
    ComponentRole::NotificationListener,
    ComponentRole::CardEmulation,
];

/// A part of the code.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope {
    /// The app's own classes.
    Own,
    /// What the components with this role reach.
    ReachedBy(ComponentRole),
}

#[derive(Debug, Default)]
pub(super) struct Analysis {
    own_code: OnceLock<Usage>,
    by_role: [OnceLock<Usage>; ComponentRole::ALL.len()],
    icon_remover: OnceLock<Option<String>>,
    working_components: OnceLock<Vec<String>>,
}

impl ApkFacts {
    /// The calls and strings of one part of the code.
    pub(crate) fn usage(&self, scope: Scope) -> &Usage {
        match scope {
            Scope::Own => {
                self.analysis.own_code.get_or_init(|| Usage::own(&self.code, self.ownership()))
            }
            Scope::ReachedBy(role) => self.analysis.by_role[role as usize].get_or_init(|| {
                let classes = self.manifest.with_role(role).map(Component::class);
                Usage::near(&self.code, &self.ownership(), classes)
            }),
        }
    }

    fn ownership(&self) -> Ownership {
        let leading = OWN_ROLES.into_iter().flat_map(|role| self.manifest.with_role(role));
        Ownership::new(self.manifest.package.as_deref(), leading.map(Component::class))
    }

    /// A class that disables the app's icon. An app with several is taken to be switching between them.
    pub(crate) fn icon_remover(&self) -> &Option<String> {
        self.analysis.icon_remover.get_or_init(|| {
            let mut icons = self.manifest.components.iter().filter(|c| c.has_icon());
            let icon = icons.next().filter(|_| icons.next().is_none())?;
            self.code.icon_remover(&icon.name, icon.class())
        })
    }

    /// The classes of components that have code behind them, sorted.
    /// Where a packer or the system keeps the code, the manifest must be believed.
    pub(crate) fn working_components(&self) -> &[String] {
        self.analysis.working_components.get_or_init(|| {
            let declared = self.manifest.component_classes().into_iter();
            match self.packer.is_some() || self.code.file_count() == 0 {
                true => declared.map(String::from).collect(),
                false => self.code.working(declared),
            }
        })
    }

    /// The roles that are declared for a class that is in no DEX file, each with one such class.
    pub(crate) fn absent_roles(&self) -> Vec<(ComponentRole, &str)> {
        packers::absent_roles(&self.manifest, &self.code)
    }

    /// The names of all files in the base and its splits.
    pub(crate) fn file_names(&self) -> impl Iterator<Item = impl AsRef<str>> {
        self.parts.iter().flat_map(|part| &part.archive.entries).map(|entry| entry.display_name())
    }

    /// Passes on every string of the code and the resources.
    pub(crate) fn strings(&self, visit: &mut dyn FnMut(&[u8])) {
        self.code.strings().for_each(&mut *visit);
        let resources = self.parts.iter().flat_map(|part| part.resources().strings());
        resources.for_each(|string| visit(string.as_bytes()));
    }
}
