//! From binary XML to a [`Manifest`], after Android's `ParsingPackageUtils`.

use std::cell::Cell;

use super::{Component, ComponentKind, ComponentRole, Manifest, SdkLevel, is_launcher_category};
use crate::apk::ApkError;
use crate::apk::anomaly::{Anomalies, Tampering};
use crate::apk::resources::{Element, Value};
use crate::limits::Limit;

/// Resource ids of `android:` attributes.
mod attribute {
    pub const LABEL: u32 = 0x0101_0001;
    pub const NAME: u32 = 0x0101_0003;
    pub const PERMISSION: u32 = 0x0101_0006;
    pub const HAS_CODE: u32 = 0x0101_000c;
    pub const ENABLED: u32 = 0x0101_000e;
    pub const DEBUGGABLE: u32 = 0x0101_000f;
    pub const PRIORITY: u32 = 0x0101_001c;
    pub const RESOURCE: u32 = 0x0101_0025;
    pub const TARGET_ACTIVITY: u32 = 0x0101_0202;
    pub const MIN_SDK: u32 = 0x0101_020c;
    pub const VERSION_CODE: u32 = 0x0101_021b;
    pub const VERSION_NAME: u32 = 0x0101_021c;
    pub const TARGET_SDK: u32 = 0x0101_0270;
    pub const SPLIT_NAME: u32 = 0x0101_0549;
    pub const COMPILE_SDK: u32 = 0x0101_0572;
}

/// What an open element is to Android. Anything else is skipped with all its children.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Scope {
    Manifest,
    Queries,
    Application,
    Component,
    Filter,
}

/// Builds a [`Manifest`] from elements, counting each only where Android's package parser does.
pub(in crate::apk) struct Reader<'a> {
    pub manifest: Manifest,
    resolve: &'a dyn Fn(u32) -> Option<Value>,
    anomalies: &'a mut Anomalies,
    /// Android skips such an element, or refuses the app. No build tool writes one.
    pub has_nameless_element: bool,
    has_application: bool,
    application_permission: Option<String>,
    /// The label of the open component, which is looked up only if it turns out to have an icon.
    component_label: Option<Value>,
    /// The length of all text that was taken from the elements.
    text_bytes: Cell<u64>,
}

impl<'a> Reader<'a> {
    pub fn new(resolve: &'a dyn Fn(u32) -> Option<Value>, anomalies: &'a mut Anomalies) -> Self {
        Self {
            manifest: Manifest::default(),
            resolve,
            anomalies,
            has_nameless_element: false,
            has_application: false,
            application_permission: None,
            component_label: None,
            text_bytes: Cell::default(),
        }
    }

    /// Reads a document's elements. After an error, `manifest` holds what came before it.
    pub fn read<'e>(
        &mut self,
        elements: impl Iterator<Item = Result<Element<'e>, ApkError>>,
        text_limit: Limit,
    ) -> Result<(), ApkError> {
        let mut scopes = Vec::new();
        for element in elements {
            let element = element?;
            text_limit.check(self.text_bytes.get())?;
            if element.depth <= scopes.len() {
                self.has_nameless_element |= element.name.is_empty();
                scopes.truncate(element.depth);
                scopes.extend(self.element(scopes.last().copied(), &element));
            }
        }
        if self.manifest.label.is_none() {
            let label =
                self.manifest.with_role(ComponentRole::Launcher).find_map(|c| c.label.clone());
            self.manifest.label = label;
        }
        match self.manifest.package {
            Some(_) => Ok(()),
            None => Err(ApkError::NoPackage),
        }
    }

    fn element(&mut self, parent: Option<Scope>, element: &Element) -> Option<Scope> {
        match (parent, element.name.as_str()) {
            (None, "manifest") => {
                self.manifest.package = element.plain_text("package");
                self.manifest.split = element.plain_text("split").filter(|name| !name.is_empty());
                self.manifest.version_code =
                    self.number(element, attribute::VERSION_CODE).map(i64::from);
                self.manifest.version_name = self.text(element, attribute::VERSION_NAME);
                self.manifest.compile_sdk = self.number(element, attribute::COMPILE_SDK);
                return Some(Scope::Manifest);
            }
            (Some(Scope::Manifest), "uses-sdk") => {
                self.manifest.min_sdk = self.level(element, attribute::MIN_SDK);
                self.manifest.target_sdk = self.level(element, attribute::TARGET_SDK);
            }
            (
                Some(Scope::Manifest),
                "uses-permission" | "uses-permission-sdk-23" | "uses-permission-sdk-m",
            ) => self.manifest.permissions.extend(self.counted(literal_name(element))),
            (Some(Scope::Manifest), "uses-feature") => {
                self.manifest.features.extend(self.counted(literal_name(element)));
            }
            (Some(Scope::Manifest), "queries") => return Some(Scope::Queries),
            (Some(Scope::Queries), "package") => {
                self.manifest.queried_packages.extend(self.counted(literal_name(element)));
            }
            (Some(Scope::Manifest), "application") => return self.application(element),
            (Some(Scope::Application), "meta-data") => {
                self.manifest.meta_data.extend(self.counted(literal_name(element)));
            }
            (Some(Scope::Application), tag) => return self.component(tag, element),
            (Some(scope @ (Scope::Component | Scope::Filter)), _) => {
                return self.within_component(scope, element);
            }
            _ => {}
        }
        None
    }

    fn application(&mut self, element: &Element) -> Option<Scope> {
        if std::mem::replace(&mut self.has_application, true) {
            let detail = || "the manifest has a second <application>, which Android skips".into();
            self.anomalies.tampered(Tampering::DecoyElement, detail);
            return None;
        }
        self.manifest.label = self.text(element, attribute::LABEL);
        self.application_permission = self.text(element, attribute::PERMISSION);
        self.manifest.application_class = self.class(element, attribute::NAME);
        self.manifest.is_debuggable = self.flag(element, attribute::DEBUGGABLE) == Some(true);
        self.manifest.is_codeless = self.flag(element, attribute::HAS_CODE) == Some(false);
        Some(Scope::Application)
    }

    fn component(&mut self, tag: &str, element: &Element) -> Option<Scope> {
        let kind = ComponentKind::ALL.into_iter().find(|kind| kind.tag() == tag)?;
        let name = self.class(element, attribute::NAME);
        self.has_nameless_element |= name.is_none();
        self.component_label = element.value(attribute::LABEL);
        let inherited = || {
            let permission = self.application_permission.clone();
            self.counted(permission.filter(|_| kind != ComponentKind::ActivityAlias))
        };
        let permission = self.text(element, attribute::PERMISSION).or_else(inherited);
        let component = Component {
            kind,
            name: name?,
            target: self
                .class(element, attribute::TARGET_ACTIVITY)
                .filter(|_| tag == "activity-alias"),
            permission: permission.filter(|name| !name.is_empty()),
            label: None,
            split: self.text(element, attribute::SPLIT_NAME),
            actions: Vec::new(),
            categories: Vec::new(),
            priority: 0,
            is_enabled: self.flag(element, attribute::ENABLED) != Some(false),
            settings: Vec::new(),
        };
        self.manifest.components.push(component);
        Some(Scope::Component)
    }

    fn within_component(&mut self, parent: Scope, element: &Element) -> Option<Scope> {
        let priority = self.number(element, attribute::PRIORITY).unwrap_or(0).cast_signed();
        let name = self.counted(match parent {
            // The package parser looks these up by the attribute's name, unlike all others.
            Scope::Filter => element.android_text("name").or_else(|| literal_name(element)),
            _ => literal_name(element),
        });
        let component = self.manifest.components.last_mut()?;
        match (parent, element.name.as_str()) {
            (Scope::Component, "intent-filter") => {
                component.priority = component.priority.max(priority);
                return Some(Scope::Filter);
            }
            (Scope::Component, "meta-data") => {
                self.manifest.meta_data.extend(name);
                if let Some(Value::Reference(id)) = element.value(attribute::RESOURCE) {
                    component.settings.push(id);
                }
            }
            (Scope::Filter, "action") => {
                let action = name.filter(|name| !name.is_empty())?;
                self.manifest.actions.push(action.clone());
                component.actions.push(action);
            }
            (Scope::Filter, "category") => {
                let shows_icon = name.as_deref().is_some_and(is_launcher_category);
                component.categories.extend(name);
                if let Some(label) = self.component_label.take_if(|_| shows_icon) {
                    let label = label.resolved(self.resolve).and_then(Value::into_text);
                    self.manifest.components.last_mut()?.label = self.counted(label);
                }
            }
            _ => {}
        }
        None
    }

    fn counted(&self, text: Option<String>) -> Option<String> {
        text.inspect(|text| self.text_bytes.update(|bytes| bytes + text.len() as u64))
    }

    fn resolved(&self, element: &Element, id: u32) -> Option<Value> {
        element.value(id)?.resolved(self.resolve)
    }

    fn text(&self, element: &Element, id: u32) -> Option<String> {
        self.counted(self.resolved(element, id)?.into_text())
    }

    fn number(&self, element: &Element, id: u32) -> Option<u32> {
        self.resolved(element, id)?.into_number()
    }

    fn flag(&self, element: &Element, id: u32) -> Option<bool> {
        self.number(element, id).map(|number| number != 0)
    }

    fn level(&self, element: &Element, id: u32) -> Option<SdkLevel> {
        let text = self.text(element, id)?;
        Some(text.parse().map_or(SdkLevel::Codename(text), SdkLevel::Number))
    }

    fn class(&self, element: &Element, id: u32) -> Option<String> {
        let name = self.resolved(element, id)?.into_text().filter(|name| !name.is_empty())?;
        let package = self.manifest.package.as_deref().unwrap_or_default();
        self.counted(Some(match name.find('.') {
            Some(0) => format!("{package}{name}"),
            Some(_) => name,
            None => format!("{package}.{name}"),
        }))
    }
}

/// `android:name` where Android does not follow a reference.
pub(in crate::apk) fn literal_name(element: &Element) -> Option<String> {
    match element.value(attribute::NAME)? {
        Value::Text(name) if !name.is_empty() => Some(name),
        _ => None,
    }
}
