//! Whose call a call is.

use super::scan;
use crate::support::apk::outline::Outline;
use crate::support::apk::{App, dex};
use crate::support::finding_ids;

/// An app that runs a command as root, in this class.
fn root_command_in(class: &str) -> App {
    let code =
        format!("class Sms\nclass {class}\nstring su\nstring remount\ncall java.lang.Runtime.exec");
    Outline::new("", &code).app()
}

fn finds(app: &App, rule: &str) -> bool {
    finding_ids(&scan(app.build())).contains(&rule)
}

#[test]
fn a_finding_names_the_calling_class() {
    let findings = scan(root_command_in("o.a").build())["findings"].to_string();
    assert!(findings.contains("Runtime;->exec (o.a)"), "{findings}");
}

#[test]
fn a_call_by_a_bundled_library_is_not_the_apps_own() {
    assert!(!finds(&root_command_in("com.google.android.gms.ads.Banner"), "writes-to-system"));
}

#[test]
fn a_library_name_does_not_cover_the_apps_package_or_its_leading_classes() {
    let mut renamed = root_command_in("com.example.app.root.Shell");
    renamed.code = renamed.code.replace("com.example", "androidx.core");
    renamed.manifest = renamed.manifest.replace("com.example", "androidx.core");
    assert!(finds(&renamed, "writes-to-system"));

    let mut beside_receiver = root_command_in("androidx.work.Shell");
    beside_receiver.code = beside_receiver.code.replace("com.example.app.Sms", "androidx.work.Sms");
    beside_receiver.manifest =
        beside_receiver.manifest.replace(r#"".Sms"#, r#""androidx.work.Sms"#);
    assert!(finds(&beside_receiver, "writes-to-system"));
}

#[test]
fn a_library_name_does_not_excuse_a_call_that_no_library_makes() {
    let mut app = App::named("toll-fraud");
    app.code =
        app.code.replace("BroadcastReceiver", "BroadcastReceiver\nclass okhttp3.internal.Cache");
    let findings = scan(app.build())["findings"].to_string();
    assert!(findings.contains("getMessageBody (okhttp3.internal.Cache)"), "{findings}");
}

#[test]
fn an_inherited_method_is_traced_to_its_owner() {
    let with_base = |parent: &str| {
        let mut app = App::named("screen-driver");
        let code = app.code.replace("android.accessibilityservice.AccessibilityService", "o.Base");
        app.code = format!("class o.Base extends {parent}\n{code}");
        finds(&app, "screen-control")
    };
    assert!(with_base("android.accessibilityservice.AccessibilityService"));
    assert!(!with_base("java.lang.Object"));
    assert!(!with_base("com.example.assistant.Helper"), "a loop of parents ends");
}

#[test]
fn switching_a_component_hides_the_icon_only_when_aimed_at_it() {
    let aimed_by = |instruction| {
        let mut app = App::named("stalkerware");
        app.code = app.code.replace("type com.example.sync.Main", instruction);
        finds(&app, "removes-its-icon")
    };
    assert!(aimed_by("string com.example.sync.Main"));
    assert!(!aimed_by("type com.example.sync.Boot"));
}

#[test]
fn repeating_a_present_component_does_not_outweigh_absent_ones() {
    let mut app = App::named("hidden-code");
    let copies = r#"<service android:name=".Loader"/>"#.repeat(10);
    app.manifest = app.manifest.replace("</application>", &(copies + "</application>"));
    assert!(finds(&app, "hidden-accessibility-service"));
}

#[test]
fn ancestry_is_followed_across_files_by_the_first_definition() {
    let with_bases = |parents: [&str; 2]| {
        let mut app = App::named("screen-driver");
        app.code = app.code.replace("android.accessibilityservice.AccessibilityService", "o.Base");
        let [second, third] = parents.map(|p| dex::compile(&format!("class o.Base extends {p}")));
        let zip = app.zip().with("classes2.dex", second).with("classes3.dex", third);
        finding_ids(&scan(zip.build())).contains(&"screen-control")
    };
    let service = "android.accessibilityservice.AccessibilityService";
    assert!(with_bases([service, "java.lang.Object"]));
    assert!(!with_bases(["java.lang.Object", service]));
}

#[test]
fn strings_that_start_with_nul_do_not_hide_the_others() {
    let mut app = App::named("sms-stealer");
    app.code.extend((0..100).map(|number| format!("string \0{number}\n")));
    assert!(finds(&app, "sms-to-chat-bot"));
}

#[test]
fn a_class_with_a_very_long_name_is_still_followed() {
    let (mut app, name) = (App::named("screen-driver"), format!(".{}", "H".repeat(900)));
    app.code = app.code.replace(".Helper", &name);
    app.manifest = app.manifest.replace(".Helper", &name);
    assert!(finds(&app, "keylogging"));
}
