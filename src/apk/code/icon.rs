//! Finds code that disables one of the app's own launcher icons.

use foldhash::HashSet;

use super::bytecode::{Use, Walker};
use super::{Code, class_name, descriptor};
use crate::apk::manifest::Component;

impl Code {
    /// A class with a method that both switches a component and names one of the `icons`.
    ///
    /// The switch alone says nothing: job schedulers use it on their receivers all the time.
    pub fn icon_remover(&self, icons: &[&Component]) -> Option<String> {
        self.files.iter().find_map(|dex| {
            let switch = dex.find_string(b"setComponentEnabledSetting")?;
            let own_name = dex.find_string(b"getComponentName");
            let spellings = icons.iter().flat_map(|Component { name, .. }| {
                [name.as_str(), &name[name.rfind('.').unwrap_or(0)..]]
            });
            let names: HashSet<u32> =
                spellings.filter_map(|name| dex.find_string(name.as_bytes())).collect();
            let type_of = |icon: &&Component| dex.find_type(descriptor(icon.class()).as_bytes());
            let types: HashSet<u32> = icons.iter().filter_map(type_of).collect();
            if types.is_empty() && names.is_empty() {
                return None;
            }
            let mut walker = Walker::new(dex);
            let remover = dex.classes().find(|&class| {
                let is_icon = types.contains(&class.type_id);
                let (mut switches, mut aims, mut does_both) = (false, false, false);
                walker.class(class, &mut |used| match used {
                    Use::Call(id, _) => {
                        let name = dex.method(id).map(|method| method.name);
                        switches |= name == Some(switch);
                        aims |= is_icon && name.is_some() && name == own_name;
                    }
                    Use::String(index) => aims |= names.contains(&index),
                    Use::Type(id) => aims |= types.contains(&id.into()),
                    Use::End => {
                        does_both |= switches && aims;
                        (switches, aims) = (false, false);
                    }
                    Use::New(_) | Use::Static(_) => {}
                });
                does_both
            })?;
            Some(class_name(dex.descriptor(remover.type_id)))
        })
    }
}
