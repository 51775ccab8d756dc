//! What a manifest declares that malware has a use for.
//!
//! Every [`Trait`] says that something is there, so no permission or component that is added to an
//! app takes one away. Size, SDK levels and the signer are no traits, and no package name earns trust.

mod names;
mod traits;

use foldhash::HashSet;

pub use self::traits::Trait;
use crate::apk::{ApkFacts, ComponentKind};

const LAUNCHER: &str = "android.intent.category.LAUNCHER";

/// The part of a manifest that both an app and a row of training data give.
pub struct Declared<'a> {
    package: &'a str,
    permissions: HashSet<&'a str>,
    /// Only components that listen for something can have a trait.
    components: Vec<EntryPoint<'a>>,
    /// The Java packages that [`Declared::is_in_main_code`] accepts.
    main_packages: HashSet<&'a str>,
}

/// A component and its intent filters.
pub struct EntryPoint<'a> {
    /// The full name of the class.
    pub class: &'a str,
    /// The actions of its intent filters.
    pub actions: &'a [String],
    /// The categories of its intent filters.
    pub categories: &'a [String],
}

impl EntryPoint<'_> {
    fn listens_for(&self, actions: &[&str]) -> bool {
        self.actions.iter().any(|action| actions.contains(&action.as_str()))
    }

    fn is_launcher(&self) -> bool {
        self.categories.iter().any(|category| category == LAUNCHER)
    }
}

impl<'a> Declared<'a> {
    /// From the package name, the requested permissions and the components.
    pub fn new(
        package: &'a str,
        permissions: &'a [String],
        components: impl Iterator<Item = EntryPoint<'a>>,
    ) -> Self {
        let components: Vec<_> =
            components.filter(|it| !it.actions.is_empty() || it.is_launcher()).collect();
        let mut main_packages = HashSet::default();
        for launcher in components.iter().filter(|component| component.is_launcher()) {
            let package = names::parent(launcher.class);
            main_packages.insert(package);
            // `a.b.c.ui` belongs to `a.b.c`, but `a.b` would be a whole vendor.
            if package.matches('.').count() >= 3 {
                main_packages.insert(names::parent(package));
            }
        }
        Self {
            package,
            permissions: permissions.iter().map(String::as_str).collect(),
            components,
            main_packages,
        }
    }

    /// What an app declares, unless it has no manifest.
    pub fn by(app: &'a ApkFacts) -> Option<Self> {
        let manifest = &app.manifest;
        // Training data lists no aliases.
        let listed =
            manifest.components.iter().filter(|it| it.kind != ComponentKind::ActivityAlias);
        let components = listed.map(|component| EntryPoint {
            class: &component.name,
            actions: &component.actions,
            categories: &component.categories,
        });
        manifest
            .package
            .as_ref()
            .map(|package| Self::new(package, &manifest.permissions, components))
    }

    /// Whether it may use the network, without which it can neither take orders nor send out data.
    pub fn is_online(&self) -> bool {
        self.permissions.contains("android.permission.INTERNET")
    }

    /// The permissions and intent actions, some of them more than once.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let actions = self.components.iter().flat_map(|component| component.actions);
        self.permissions.iter().copied().chain(actions.map(String::as_str))
    }

    /// Whether a class lies beside a launcher activity, or in a `services` or `receivers` package
    /// there. A large app keeps its one use of SMS or accessibility in a module or a library.
    fn is_in_main_code(&self, class: &str) -> bool {
        let package = names::parent(class);
        self.main_packages.contains(package)
            || names::holds_components(package)
                && self.main_packages.contains(names::parent(package))
    }
}
