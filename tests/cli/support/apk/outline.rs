//! Apps from a short outline, in which the name of a class declares its component.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::App;

const PACKAGE: &str = "com.example.app";
/// Class, tag, superclass, `android:permission` and intent action.
#[rustfmt::skip]
const COMPONENTS: &[(&str, &str, &str, &str, &str)] = &[
    ("Main", "activity", "android.app.Activity", "", "android.intent.action.MAIN"),
    ("Screen", "activity", "android.app.Activity", "", ""),
    ("Work", "service", "android.app.Service", "", ""),
    ("Boot", "receiver", "android.content.BroadcastReceiver", "", "android.intent.action.BOOT_COMPLETED"),
    ("Sms", "receiver", "android.content.BroadcastReceiver", "", "android.provider.Telephony.SMS_RECEIVED"),
    ("SmsApp", "receiver", "android.content.BroadcastReceiver", "BROADCAST_SMS", "android.provider.Telephony.SMS_DELIVER"),
    ("Calls", "receiver", "android.content.BroadcastReceiver", "", "android.intent.action.PHONE_STATE"),
    ("Admin", "receiver", "android.app.admin.DeviceAdminReceiver", "BIND_DEVICE_ADMIN", ""),
    ("Helper", "service", "android.accessibilityservice.AccessibilityService", "BIND_ACCESSIBILITY_SERVICE", ""),
    ("Listener", "service", "android.service.notification.NotificationListenerService", "BIND_NOTIFICATION_LISTENER_SERVICE", ""),
    ("Card", "service", "android.nfc.cardemulation.HostApduService", "BIND_NFC_SERVICE", ""),
];

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outline {
    /// Rules that must be among the findings.
    pub findings: Vec<String>,
    /// For an honest tool, the findings that count as signs.
    pub signs: Vec<String>,
    pub label: Option<String>,
    /// Without `android.permission.`, between spaces. Every app has INTERNET.
    pub permissions: String,
    /// Attributes of `<manifest>`, elements in it, and elements in `<application>`.
    pub attributes: String,
    pub elements: String,
    pub components: String,
    pub code: String,
    /// The XML settings of each component, by class.
    pub settings: BTreeMap<String, String>,
    pub files: BTreeMap<String, String>,
    pub carries: BTreeMap<String, String>,
}

impl Outline {
    pub fn new(permissions: &str, code: &str) -> Self {
        Self { permissions: permissions.into(), code: code.into(), ..Self::default() }
    }

    pub fn app(&self) -> App {
        let (mut components, mut code) = (self.components.clone(), String::new());
        for line in self.code.lines().map(str::trim) {
            let known = COMPONENTS.iter().find(|row| line.strip_prefix("class ") == Some(row.0));
            let Some((name, tag, parent, guard, action)) = known else {
                code += &format!("{line}\n");
                continue;
            };
            code += &format!("class {PACKAGE}.{name} extends {parent}\n");
            let only_if =
                |is_wanted: bool, text: String| if is_wanted { text } else { String::new() };
            let guard = only_if(
                !guard.is_empty(),
                format!(r#"android:permission="android.permission.{guard}""#),
            );
            let icon = only_if(
                *name == "Main",
                r#"<category android:name="android.intent.category.LAUNCHER"/>"#.into(),
            );
            let filter = only_if(
                !action.is_empty(),
                format!(
                    r#"<intent-filter android:priority="999"><action android:name="{action}"/>{icon}</intent-filter>"#
                ),
            );
            let settings = only_if(
                self.settings.contains_key(*name),
                format!(r#"<meta-data android:name="settings" android:resource="@xml/{name}"/>"#),
            );
            components +=
                &format!(r#"<{tag} android:name=".{name}" {guard}>{filter}{settings}</{tag}>"#);
        }
        let request =
            |name| format!(r#"<uses-permission android:name="android.permission.{name}"/>"#);
        let requests: String =
            self.permissions.split_whitespace().chain(["INTERNET"]).map(request).collect();
        let Self { attributes, elements, .. } = self;
        let label = self.label.as_deref().unwrap_or("Example");
        let manifest = format!(
            r#"<manifest package="{PACKAGE}" {attributes}>{elements}{requests}
               <application android:label="{label}">{components}</application></manifest>"#
        );
        App {
            xml: self.settings.clone(),
            files: self.files.clone(),
            carries: self.carries.clone(),
            ..App::new(&manifest, &code)
        }
    }
}
