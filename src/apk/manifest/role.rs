//! The roles in which Android hands a component sensitive data or control.

use super::{Component, ComponentKind, Manifest};

const SMS_ACTIONS: [&str; 2] =
    ["android.provider.Telephony.SMS_RECEIVED", "android.provider.Telephony.SMS_DELIVER"];

/// What a component is to Android.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ComponentRole {
    /// An activity with an icon in the launcher.
    Launcher,
    /// A receiver of incoming SMS.
    SmsReceiver,
    /// An accessibility service.
    Accessibility,
    /// A notification listener.
    NotificationListener,
    /// A service that emulates an NFC card.
    CardEmulation,
    /// A device administrator.
    DeviceAdmin,
}

impl ComponentRole {
    /// Every role.
    pub const ALL: [Self; 6] = [
        Self::Launcher,
        Self::SmsReceiver,
        Self::Accessibility,
        Self::NotificationListener,
        Self::CardEmulation,
        Self::DeviceAdmin,
    ];

    /// The name of each role in [`ComponentRole::ALL`].
    pub const NAMES: [&str; 6] = [
        "launcher",
        "sms-receiver",
        "accessibility",
        "notification-listener",
        "card-emulation",
        "device-admin",
    ];

    /// The name in rules and reports.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Component {
    /// Whether the component is declared as Android requires for this role.
    pub fn has_role(&self, role: ComponentRole) -> bool {
        let is_bound = |kind, name| {
            let guard = self.permission.as_deref();
            self.kind == kind
                && guard.and_then(|guard| guard.strip_prefix("android.permission.")) == Some(name)
        };
        match role {
            ComponentRole::Launcher => self.is_enabled && self.has_icon(),
            ComponentRole::SmsReceiver => {
                self.actions.iter().any(|action| SMS_ACTIONS.contains(&action.as_str()))
            }
            ComponentRole::Accessibility => {
                is_bound(ComponentKind::Service, "BIND_ACCESSIBILITY_SERVICE")
            }
            ComponentRole::NotificationListener => {
                is_bound(ComponentKind::Service, "BIND_NOTIFICATION_LISTENER_SERVICE")
            }
            ComponentRole::CardEmulation => is_bound(ComponentKind::Service, "BIND_NFC_SERVICE"),
            ComponentRole::DeviceAdmin => is_bound(ComponentKind::Receiver, "BIND_DEVICE_ADMIN"),
        }
    }
}

impl Manifest {
    /// The components that have this role.
    pub fn with_role(&self, role: ComponentRole) -> impl Iterator<Item = &Component> {
        self.components.iter().filter(move |component| component.has_role(role))
    }
}
