//! Finds code that switches off the app's own launcher icon.

use super::bytecode::{Use, Walker};
use super::{Code, class_name, descriptor};

impl Code {
    /// A class with a method that both switches a component and names the `launcher`.
    ///
    /// The switch alone says nothing: job schedulers use it on their receivers all the time.
    pub fn icon_remover(&self, launcher: &str, launcher_class: &str) -> Option<String> {
        let launcher_class = descriptor(launcher_class);
        let short_name = &launcher[launcher.rfind('.').unwrap_or(0)..];
        self.files.iter().find_map(|dex| {
            let switch = dex.find_string(b"setComponentEnabledSetting")?;
            let own_name = dex.find_string(b"getComponentName");
            let names = [launcher, short_name].map(|name| dex.find_string(name.as_bytes()));
            let launcher_type = dex.find_type(launcher_class.as_bytes());
            if launcher_type.is_none() && names == [None, None] {
                return None;
            }
            let mut walker = Walker::new(dex);
            let remover = dex.classes().find(|&class| {
                let is_launcher = launcher_type == Some(class.type_id);
                let (mut switches, mut aims, mut does_both) = (false, false, false);
                walker.class(class, &mut |used| match used {
                    Use::Call(id) => {
                        let name = dex.method(id).map(|method| method.name);
                        switches |= name == Some(switch);
                        aims |= is_launcher && name.is_some() && name == own_name;
                    }
                    Use::String(index) => aims |= names.contains(&Some(index)),
                    Use::Type(id) => aims |= launcher_type == Some(id.into()),
                    Use::End => {
                        does_both |= switches && aims;
                        (switches, aims) = (false, false);
                    }
                });
                does_both
            })?;
            Some(class_name(dex.descriptor(remover.type_id)))
        })
    }
}
