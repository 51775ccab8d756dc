//! Flows: what one component reaches together, such as incoming SMS and the network.
//!
//! The size of an app changes no flow, and calls in unrelated classes make none.

use self::Entry::{Any, Background};
use super::capabilities::*;
use crate::apk::{ApkFacts, Capability, ComponentKind, ComponentRole};

/// In edges of the call graph, where a callback takes two. Within a large app nearly everything is
/// connected in the end, so a capability counts for a component only this close to it.
const NEAR: u32 = 10;
/// For the flows that honest apps have at a greater distance, or that strong rules rest on.
const CLOSE: u32 = 5;
const ANYWHERE: u32 = u32::MAX;

/// The components that a flow may start from.
#[derive(Debug, Clone, Copy)]
enum Entry {
    Any,
    /// Services and receivers, which run without the user.
    Background,
    Role(ComponentRole),
}

#[derive(Debug)]
struct Flow {
    name: &'static str,
    entry: Entry,
    /// The network counts at any distance, since a library lies before it.
    within: u32,
    needs: &'static [&'static Capability],
}

const LAUNCHER: Entry = Entry::Role(ComponentRole::Launcher);
const CARD_EMULATION: Entry = Entry::Role(ComponentRole::CardEmulation);
const SMS_RECEIVER: Entry = Entry::Role(ComponentRole::SmsReceiver);
const ACCESSIBILITY: Entry = Entry::Role(ComponentRole::Accessibility);
const LISTENER: Entry = Entry::Role(ComponentRole::NotificationListener);

/// A row gives a flow's name, where it starts, how far it reaches and what it needs.
macro_rules! flows {
    ($($name:literal: $entry:expr, $within:expr, [$($need:ident),+];)*) => {
        static FLOWS: &[Flow] =
            &[$(Flow { name: $name, entry: $entry, within: $within, needs: &[$(&$need),+] }),*];
        pub(super) const NAMES: &[&str] = &[$($name),*];
    };
}

flows! {
    "incoming-sms-upload": Any, NEAR, [INCOMING_SMS, NETWORK];
    "incoming-sms-to-fixed-url": SMS_RECEIVER, CLOSE, [INCOMING_SMS, SERVER_URL, NETWORK];
    "incoming-sms-to-chat-bot": Any, NEAR, [INCOMING_SMS, CHAT_BOT];
    "incoming-sms-to-sms": SMS_RECEIVER, NEAR, [INCOMING_SMS, SEND_SMS];
    "incoming-sms-to-inbox": SMS_RECEIVER, ANYWHERE, [SMS_STORE, INSERT];
    "incoming-sms-deleted": SMS_RECEIVER, CLOSE, [SMS_STORE, DELETE_ROW];
    "sms-to-contacts": Background, NEAR, [SEND_SMS, CONTACTS, NETWORK];
    "sms-to-short-code": Any, CLOSE, [SEND_SMS, OPERATOR, SHORT_CODE];
    "sms-restore": Any, NEAR, [SMS_STORE, INSERT];
    "sms-calls-upload": Any, NEAR, [SMS_STORE, CALL_LOG, QUERY, NETWORK];
    "sms-contacts-upload": Any, NEAR, [SMS_STORE, CONTACTS, QUERY, NETWORK];
    "sms-calls-contacts-upload": Any, NEAR, [SMS_STORE, CALL_LOG, CONTACTS, QUERY, NETWORK];
    "sms-calls-apps-upload": Any, NEAR, [SMS_STORE, CALL_LOG, INSTALLED_APPS, QUERY, NETWORK];
    "sms-contacts-apps-upload": Any, CLOSE, [SMS_STORE, CONTACTS, INSTALLED_APPS, QUERY, NETWORK];
    "background-incoming-sms": Background, NEAR, [INCOMING_SMS];
    "background-sms": Background, NEAR, [SMS_STORE, QUERY];
    "background-calls": Background, NEAR, [CALL_LOG, QUERY];
    "background-location": Background, NEAR, [LOCATION];
    "background-camera": Background, NEAR, [CAMERA];
    "background-audio": Background, NEAR, [MICROPHONE];
    "background-recording": Background, CLOSE, [MICROPHONE];
    "sms-calls-location-upload": Background, CLOSE, [SMS_STORE, CALL_LOG, LOCATION, NETWORK];
    "background-audio-upload": Background, NEAR, [MICROPHONE, NETWORK];
    "notification-upload": LISTENER, NEAR, [NOTIFICATION_TEXT, NETWORK];
    "notification-upload-and-dismiss": LISTENER, CLOSE, [NOTIFICATION_TEXT, DISMISS_NOTIFICATION, NETWORK];
    "notification-to-chat-bot": LISTENER, NEAR, [NOTIFICATION_TEXT, CHAT_BOT];
    "typed-text-upload": ACCESSIBILITY, NEAR, [TYPED_TEXT, NETWORK];
    "play-protect-screen": ACCESSIBILITY, CLOSE, [PLAY_PROTECT_SCREEN];
    "screen-upload": Any, NEAR, [SCREEN, NETWORK];
    "web-overlay": Background, CLOSE, [FOREGROUND_APP, ADD_WINDOW, WEB_PAGE];
    "clipboard-swap": Any, CLOSE, [CLIPBOARD_WATCH, CLIPBOARD_WRITE];
    "card-to-socket": Any, CLOSE, [CARD, SOCKET];
    "emulated-card-upload": CARD_EMULATION, NEAR, [NETWORK];
    "page-script-on-mobile-data": Any, CLOSE, [OPERATOR, FORCE_MOBILE_DATA, PAGE_SCRIPT];
    "background-page-touch": Background, NEAR, [PAGE_TOUCH, FAKE_TOUCH];
    "background-proxy": Background, CLOSE, [SOCKS, SOCKET];
    "install-from-launcher": LAUNCHER, CLOSE, [INSTALL_SESSION];
    "emulator-check-and-install": Any, CLOSE, [INSTALL, EMULATOR_CHECK];
    "country-check-and-install": Any, CLOSE, [INSTALL, COUNTRY_CHECK];
    "emulator-check-and-load": Any, CLOSE, [LOAD_CODE, EMULATOR_CHECK];
    "country-check-and-load": Any, CLOSE, [LOAD_CODE, COUNTRY_CHECK];
    "file-encryption": Any, CLOSE, [FILE_LIST, ENCRYPT, DELETE_FILE];
}

impl Entry {
    fn classes(self, app: &ApkFacts) -> Vec<&str> {
        let fitting = app.manifest.components.iter().filter(|component| match self {
            Self::Any => true,
            Self::Background => {
                matches!(component.kind, ComponentKind::Service | ComponentKind::Receiver)
            }
            Self::Role(role) => component.has_role(role),
        });
        let application = app.manifest.application_class.as_deref();
        let application = application.filter(|_| matches!(self, Self::Any));
        fitting.map(|component| component.class()).chain(application).collect()
    }
}

impl Flow {
    /// The component that has the flow by the shortest paths.
    fn component<'a>(&self, app: &'a ApkFacts) -> Option<&'a str> {
        let mut classes = Vec::from_iter(self.entry.classes(app).into_iter().map(|it| (0, it)));
        // The graph is built only where the manifest and the references make the flow possible.
        if classes.is_empty() || !self.needs.iter().all(|need| need.may_be_in(&app.code)) {
            return None;
        }
        for &need in self.needs {
            let within = if std::ptr::eq(need, &NETWORK) { ANYWHERE } else { self.within };
            let (graph, routes) = (app.call_graph(), app.routes(need));
            classes.retain_mut(|(total, class)| {
                let steps = graph.steps(&routes, class).filter(|&steps| steps <= within);
                steps.inspect(|&steps| *total += u64::from(steps)).is_some()
            });
            classes.first()?;
        }
        classes.into_iter().min_by_key(|&(total, _)| total).map(|(_, class)| class)
    }
}

fn named(name: &str) -> Option<&'static Flow> {
    FLOWS.iter().find(|flow| flow.name == name)
}

/// Whether one of the app's components has the flow.
pub(super) fn has(app: &ApkFacts, name: &str) -> bool {
    named(name).and_then(|flow| flow.component(app)).is_some()
}

/// The path from such a component to each part of the flow.
pub(super) fn paths(app: &ApkFacts, name: &str) -> Option<String> {
    let flow = named(name)?;
    let class = flow.component(app)?;
    let path = |need| app.call_graph().path(&app.code, &app.routes(need), class);
    Some(flow.needs.iter().copied().map(path).collect::<Option<Vec<_>>>()?.join("; "))
}
