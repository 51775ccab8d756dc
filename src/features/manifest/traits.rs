//! The table of traits. A stored model knows them by name, so a name never changes its meaning.

use super::{Declared, EntryPoint, names};

const ACCESSIBILITY: &[&str] = &["android.accessibilityservice.AccessibilityService"];
const DEVICE_ADMIN: &[&str] = &["android.app.action.DEVICE_ADMIN_ENABLED"];
const NOTIFICATIONS: &[&str] = &["android.service.notification.NotificationListenerService"];
/// The default SMS app's action counts like the other: taking that role neither accuses nor excuses.
const SMS: &[&str] =
    &["android.provider.Telephony.SMS_RECEIVED", "android.provider.Telephony.SMS_DELIVER"];
const SMS_REPLY: &[&str] = &["android.intent.action.RESPOND_VIA_MESSAGE"];
const BOOT: &[&str] = &["android.intent.action.BOOT_COMPLETED"];
const SCREEN: &[&str] = &[
    "android.intent.action.USER_PRESENT",
    "android.intent.action.SCREEN_ON",
    "android.intent.action.SCREEN_OFF",
];
const INSTALL: &[&str] = &["REQUEST_INSTALL_PACKAGES", "INSTALL_PACKAGES"];
/// The components whose names are judged: those that the system starts with access to something.
const PRIVILEGED: [&[&str]; 6] = [ACCESSIBILITY, DEVICE_ADMIN, NOTIFICATIONS, SMS, SMS_REPLY, BOOT];

/// One thing that an app can do, or one sign that its components were named to hide them.
#[derive(Debug)]
pub struct Trait {
    /// Its name in model files.
    pub name: &'static str,
    /// What it means, as a reason says it.
    meaning: &'static str,
    test: Test,
}

#[derive(Debug)]
enum Test {
    /// It requests one of these permissions under `android.permission.`.
    Requests(&'static [&'static str]),
    /// A component listens for one of these actions.
    Listens(&'static [&'static str]),
    /// A component in the app's main code does.
    MainCodeListens(&'static [&'static str]),
    /// It requests one of these permissions, and its main code has a random name.
    ObfuscatedWith(&'static [&'static str]),
    /// A privileged component has such a class name.
    Named(fn(&str) -> bool),
    /// A privileged component or a launcher activity has.
    NamedOrLauncher(fn(&str) -> bool),
    /// A launcher activity has another publisher's name than the app.
    ForeignLauncher,
}

use Test::{
    ForeignLauncher, Listens, MainCodeListens, Named, NamedOrLauncher, ObfuscatedWith, Requests,
};

const fn known(name: &'static str, meaning: &'static str, test: Test) -> Trait {
    Trait { name, meaning, test }
}

#[rustfmt::skip]
static ALL: &[Trait] = &[
    known("accessibility", "can read the screen and act for the user", Listens(ACCESSIBILITY)),
    known("main-accessibility", "is built around reading the screen and acting for the user", MainCodeListens(ACCESSIBILITY)),
    known("main-sms", "is built around intercepting incoming SMS", MainCodeListens(SMS)),
    known("notifications", "can read every notification, one-time codes too", Listens(NOTIFICATIONS)),
    known("main-notifications", "is built around reading other apps' notifications", MainCodeListens(NOTIFICATIONS)),
    known("device-admin", "can lock the device and resist removal", Listens(DEVICE_ADMIN)),
    known("main-boot", "starts its own code when the device boots", MainCodeListens(BOOT)),
    known("main-screen", "watches for the screen being turned on or unlocked", MainCodeListens(SCREEN)),
    known("read-sms", "can read stored SMS", Requests(&["READ_SMS"])),
    known("receive-sms", "can read incoming SMS", Requests(&["RECEIVE_SMS"])),
    known("send-sms", "can send SMS", Requests(&["SEND_SMS"])),
    known("call-log", "can see whom the user calls", Requests(&["READ_CALL_LOG", "WRITE_CALL_LOG", "PROCESS_OUTGOING_CALLS"])),
    known("call", "can place calls and dial USSD codes", Requests(&["CALL_PHONE"])),
    known("phone-number", "can read the phone's number", Requests(&["READ_PHONE_NUMBERS"])),
    known("contacts", "can read the contacts", Requests(&["READ_CONTACTS"])),
    known("microphone", "can record sound", Requests(&["RECORD_AUDIO"])),
    known("all-files", "can read all shared files", Requests(&["MANAGE_EXTERNAL_STORAGE"])),
    known("overlay", "can draw over other apps", Requests(&["SYSTEM_ALERT_WINDOW"])),
    known("install", "can install other apps", Requests(INSTALL)),
    known("uninstall", "can remove other apps", Requests(&["REQUEST_DELETE_PACKAGES", "DELETE_PACKAGES"])),
    known("list-apps", "can list all installed apps", Requests(&["QUERY_ALL_PACKAGES"])),
    known("usage", "can see which app is in use", Requests(&["PACKAGE_USAGE_STATS"])),
    known("stop-apps", "can stop other apps", Requests(&["KILL_BACKGROUND_PROCESSES"])),
    known("stay-awake", "can keep running despite battery saving", Requests(&["REQUEST_IGNORE_BATTERY_OPTIMIZATIONS"])),
    known("keyguard", "can dismiss the lock screen", Requests(&["DISABLE_KEYGUARD"])),
    known("settings", "can change system settings", Requests(&["WRITE_SETTINGS"])),
    known("silence", "can silence the phone", Requests(&["ACCESS_NOTIFICATION_POLICY"])),
    known("capture", "asks to capture the screen or calls unseen", Requests(&[
        "CAPTURE_AUDIO_OUTPUT", "CAPTURE_SECURE_VIDEO_OUTPUT", "CAPTURE_VIDEO_OUTPUT", "READ_FRAME_BUFFER",
    ])),
    known("system-only", "requests control that Android grants to no app", Requests(&[
        "ACCESSIBILITY_SERVICE", "ACTION_MANAGE_OVERLAY_PERMISSION", "BIND_ACCESSIBILITY_SERVICE",
        "BIND_DEVICE_ADMIN", "BIND_NOTIFICATION_LISTENER_SERVICE", "BROADCAST_SMS", "BROADCAST_WAP_PUSH",
    ])),
    known("obfuscated-installer", "can install other apps, and its own code has random names", ObfuscatedWith(INSTALL)),
    known("obfuscated-sms", "can read SMS, and its own code has random names", ObfuscatedWith(&["READ_SMS", "RECEIVE_SMS"])),
    known("meaningless-name", "hides a privileged component under a meaningless name", Named(names::is_meaningless)),
    known("lower-case-name", "has a privileged component with a tool-made name", Named(names::is_lower_case)),
    known("template-name", "has a privileged component that keeps a template's name", Named(names::is_from_template)),
    known("random-name", "has a component with a random name", NamedOrLauncher(names::has_random_name)),
    known("random-package", "keeps its code in a package with a random name", NamedOrLauncher(names::has_random_package)),
    known("renamed-package", "has a package name that is unrelated to its code, as a rebranded copy does", ForeignLauncher),
];

impl Trait {
    /// Every trait.
    pub fn all() -> &'static [Self] {
        ALL
    }

    /// The trait of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|known| known.name == name)
    }

    /// The permission or class by which an app has the trait, if it has.
    pub fn evidence<'a>(&self, app: &Declared<'a>) -> Option<&'a str> {
        let class = |has: &dyn Fn(&EntryPoint) -> bool| {
            app.components.iter().find(|component| has(component)).map(|component| component.class)
        };
        let is_privileged = |it: &EntryPoint| PRIVILEGED.iter().any(|role| it.listens_for(role));
        let requested = |names: &[&'static str]| {
            let is_requested = |name: &&str| {
                app.permissions.contains(["android.permission.", name].concat().as_str())
            };
            names.iter().copied().find(is_requested)
        };
        let is_random = |class| names::has_random_name(class) || names::has_random_package(class);
        match self.test {
            Requests(permissions) => requested(permissions),
            ObfuscatedWith(permissions) => requested(permissions).and_then(|_| {
                let mut classes = app.components.iter().map(|component| component.class);
                classes.find(|class| app.is_in_main_code(class) && is_random(*class))
            }),
            Listens(actions) => class(&|it| it.listens_for(actions)),
            MainCodeListens(actions) => {
                class(&|it| it.listens_for(actions) && app.is_in_main_code(it.class))
            }
            Named(fits) => class(&|it| is_privileged(it) && fits(it.class)),
            NamedOrLauncher(fits) => {
                class(&|it| (is_privileged(it) || it.is_launcher()) && fits(it.class))
            }
            ForeignLauncher => {
                class(&|it| it.is_launcher() && !names::have_one_publisher(it.class, app.package))
            }
        }
    }

    /// Whether it says what the app can do, and not how it is named.
    pub fn is_capability(&self) -> bool {
        !matches!(self.test, Named(_) | NamedOrLauncher(_) | ForeignLauncher)
    }

    /// Whether it is a role that Android guards, such as that of an accessibility service.
    pub fn is_guarded_role(&self) -> bool {
        matches!(self.test, Listens(_) | MainCodeListens(ACCESSIBILITY | NOTIFICATIONS))
    }

    /// Whether `other` says all that this one says, and more.
    pub fn is_implied_by(&self, other: &Self) -> bool {
        matches!((&self.test, &other.test), (Listens(a), MainCodeListens(b)) if a == b)
    }

    /// The trait as a reason, such as `can send SMS (SEND_SMS)`.
    pub fn reason(&self, evidence: &str) -> String {
        const MOST_CHARACTERS: usize = 120;
        let cut = evidence.char_indices().rev().nth(MOST_CHARACTERS);
        let shown =
            cut.map_or_else(|| evidence.to_owned(), |(at, _)| format!("…{}", &evidence[at..]));
        format!("{} ({shown})", self.meaning)
    }
}
